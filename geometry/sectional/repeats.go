package sectional

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/internal/unionfind"
	"github.com/tubular/tubular/geometry/metric"
	"github.com/tubular/tubular/geometry/neighbours"
)

const (
	// bunchShare of a cloud's spacing is the furthest that two records of one place are taken to lie apart.
	bunchShare = 0.5
	// Of a random sample of a surface, about 0.72 are left once such bunches are merged. Fewer than
	// settledShare are a sign of repeats.
	settledShare = 0.66
	// Random points on a curve bunch by themselves. There the last neighbour is about 11 spacings
	// away, and on a surface 5.
	curveReach = 8
)

// withoutRepeats keeps one of each bunch of points at nearly the same place, with its neighbours. The rest
// would use up each other's edges, and leave the neighbour graph full of holes. It merges the tightest
// first, and stops as soon as it can, since every point lost lengthens the edges.
func withoutRepeats(points cloud.Cloud) (cloud.Cloud, graph) {
	for _, share := range []float64{bunchShare / 8, bunchShare / 3, bunchShare, bunchShare} {
		nearest := nearestLists(points)
		if len(nearest) < metric.MinCloudPoints {
			return points, nearest
		}
		usual := spacing(nearest)
		isSettled := float64(len(nearest.apart(bunchShare*usual))) > settledShare*float64(len(nearest))
		if isSettled || nearest.usualDistance(metric.Shortcuts) > curveReach*usual {
			return points, nearest
		}
		points = points.Pick(nearest.apart(share * usual))
	}
	return points, nearestLists(points)
}

// apart lists the points that have no earlier one of the list within the radius.
func (g graph) apart(radius float64) (kept []int) {
	isKept := make([]bool, len(g))
	for i, list := range g {
		isKept[i] = !slices.ContainsFunc(list, func(to neighbours.Neighbour) bool { return to.Distance < radius && isKept[to.Index] })
		if isKept[i] {
			kept = append(kept, i)
		}
	}
	return kept
}

// spacing is the length beyond which edges make up a quarter of the shortest spanning forest's length. The
// edges between repeats add little to that, however many they are.
func spacing(nearest graph) float64 {
	type edge struct {
		from int
		neighbours.Neighbour
	}
	var edges []edge
	for i, list := range nearest {
		for _, to := range list {
			edges = append(edges, edge{i, to})
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.Distance, b.Distance) })
	var lengths []float64
	pieces := unionfind.New(len(nearest))
	for _, e := range edges {
		if !pieces.Joined(e.from, e.Index) {
			pieces.Join(e.from, e.Index)
			lengths = append(lengths, e.Distance)
		}
	}
	// The longest lead to outliers, which could outweigh the rest.
	lengths = lengths[:len(lengths)-len(lengths)/100]
	return stat.Quantile(0.75, stat.Empirical, lengths, lengths)
}
