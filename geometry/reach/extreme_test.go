package reach

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLargestIsUnbiasedOnAPlateauAndAtAPeak(t *testing.T) {
	const trials, deviation = 200, 0.03
	random := rand.New(rand.NewPCG(1, 1))
	for _, atTop := range []int{1, 300} {
		var values []float64
		held := 0
		for range trials {
			readings := make([]reading, 300)
			for i := range readings {
				readings[i] = reading{value: 0.5 + deviation*random.NormFloat64(), deviation: deviation, independent: 1}
				if i < atTop {
					readings[i].value += 0.5
				}
			}
			top := largest(readings)
			if values = append(values, top.value); top.low <= 1 && 1 <= top.high {
				held++
			}
		}
		if slices.Sort(values); math.Abs(values[trials/2]-1) > deviation/4 || held < trials*93/100 {
			t.Errorf("%d at the top: median %g, and %d of %d intervals hold 1", atTop, values[trials/2], held, trials)
		}
	}
}
