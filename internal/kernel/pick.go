package kernel

import "math/rand/v2"

// Pick draws an index with the given chances. The last takes all that the others leave of 1.
func Pick(chances []float64, random *rand.Rand) int {
	left := random.Float64()
	for i, chance := range chances {
		left -= chance
		if left < 0 {
			return i
		}
	}
	return len(chances) - 1
}
