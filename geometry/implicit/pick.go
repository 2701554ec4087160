package implicit

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// shuffled returns at most count distinct points, in a scrambled order that depends only on their distances
// from the mean: moving, turning or reordering the cloud picks the same points.
func shuffled(points cloud.Cloud, count int) cloud.Cloud {
	type ranked struct {
		distance float64
		index    int
	}
	mean, order := points.Mean(), make([]ranked, points.Len())
	for i := range order {
		order[i] = ranked{floats.Distance(points.At(i), mean, 2), i}
	}
	compare := func(a, b ranked) int {
		if a.distance != b.distance {
			return cmp.Compare(a.distance, b.distance)
		}
		return slices.Compare(points.At(a.index), points.At(b.index))
	}
	slices.SortFunc(order, compare)
	order = slices.CompactFunc(order, func(a, b ranked) bool { return compare(a, b) == 0 })
	random, picks := rand.New(rand.NewPCG(1, 1)), make([]int, min(count, len(order)))
	for i := range picks {
		j := i + random.IntN(len(order)-i)
		order[i], order[j] = order[j], order[i]
		picks[i] = order[i].index
	}
	return points.Pick(picks)
}

// atMost copies the points whose score is at most limit.
func atMost(points cloud.Cloud, scores []float64, limit float64) cloud.Cloud {
	kept := cloud.Cloud{Dim: points.Dim, Coords: make([]float64, 0, len(points.Coords))}
	for i, score := range scores {
		if score <= limit {
			kept.Coords = append(kept.Coords, points.At(i)...)
		}
	}
	return kept
}

// withoutFarPoints drops points well outside the bulk, which would outweigh all others in a fit.
func withoutFarPoints(points cloud.Cloud) cloud.Cloud {
	for range 2 {
		mean, distances := points.Mean(), vector(points.Len())
		for i := range distances {
			distances[i] = floats.Distance(points.At(i), mean, 2)
		}
		points = atMost(points, distances, 1.2*quantile(distances, 0.97))
	}
	return points
}
