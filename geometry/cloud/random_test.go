package cloud

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestASubsetRepeatsNoPoint(t *testing.T) {
	points, random := Cloud{Dim: 1, Coords: []float64{0, 1, 2, 3, 4}}, rand.New(rand.NewPCG(1, 1))
	for n := range 8 {
		subset := points.Subset(n, random).Coords
		if distinct := slices.Compact(slices.Sorted(slices.Values(subset))); len(subset) != min(n, 5) || len(distinct) != len(subset) {
			t.Errorf("a subset of %d is %v", n, subset)
		}
	}
}

func TestResamplingDrawsEveryPointAlike(t *testing.T) {
	var counts [4]int
	for _, point := range (Cloud{Dim: 1, Coords: []float64{0, 1, 2, 3}}).Resample(4000, rand.New(rand.NewPCG(1, 1))).Coords {
		counts[int(point)]++
	}
	if slices.Min(counts[:]) < 900 || slices.Max(counts[:]) > 1100 {
		t.Errorf("the four points were drawn %v times", counts)
	}
}
