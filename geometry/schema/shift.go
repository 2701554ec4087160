package schema

import "math/rand/v2"

// Shift writes an image moved by up to most pixels along each axis, at random. Its edges are mirrored inwards.
func (i Image) Shift(dst, row []float64, most int, random *rand.Rand) {
	down, right := random.IntN(2*most+1)-most, random.IntN(2*most+1)-most
	for y := range i.Height {
		line := mirror(y-down, i.Height) * i.Width
		for x := range i.Width {
			from, to := (line+mirror(x-right, i.Width))*i.Channels, (y*i.Width+x)*i.Channels
			copy(dst[to:to+i.Channels], row[from:])
		}
	}
}

// mirror folds a place that is at most length outside [0, length) back in.
func mirror(place, length int) int {
	return min(max(place, -1-place), 2*length-1-place)
}
