package holdout

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// mostTwins is the size from which a group may be a cluster of independent draws: it is the
	// fewest rows that a model summarises as a Gaussian.
	mostTwins = 20
	// A group is tight if its spread is under tightShare of the data's. The slabs that a column of
	// whole numbers cuts are not.
	tightShare = 0.25
	// Groups of any size and shape are twins below pointlikeShare of the data's spread, which is
	// a kilometre on the globe.
	pointlikeShare = 2e-4
	// A group is a line if its second axis is under thinShare of its first.
	thinShare = 0.12
	// chainLumpiness lies between that of elliptical clusters, within 0.025 of 0, and that of random
	// walks of 40 steps in a plane, about 0.1. Longer tracks have more, up to about mostLumpiness.
	chainLumpiness, mostLumpiness = 0.04, 0.3
	// So many groups are looked at, through so many points each.
	judgedGroups, judgedPoints = 64, 256
)

// judged gives the groups their reason, or none if they are clusters of independent draws.
// whole is the spread of all the data.
func (g Groups) judged(points cloud.Cloud, whole float64, chains bool) Groups {
	g.Reason = ""
	if g.crowded() || g.Count == len(g.Of) {
		return g
	}
	random := rand.New(rand.NewPCG(1, 3))
	var sizes, spreads []float64
	var large []cloud.Cloud
	for _, members := range g.typical(random) {
		group := points.Pick(members)
		sizes, spreads = append(sizes, float64(len(members))), append(spreads, spread(group))
		if len(members) >= mostTwins {
			large = append(large, group.Subset(judgedPoints, random))
		}
	}
	switch typicalSpread := median(spreads); {
	case typicalSpread > tightShare*whole:
	case median(sizes) < mostTwins || typicalSpread < pointlikeShare*whole:
		g.Reason = Twins
	case chains && areChains(large, random):
		g.Reason = Chains
	}
	return g
}

// typical lists the members of some groups of several rows, drawn in proportion to their sizes.
func (g Groups) typical(random *rand.Rand) [][]int {
	sizes, places := g.sizes(), map[int]int{}
	for _, row := range random.Perm(len(g.Of)) {
		group := g.Of[row]
		if _, drawn := places[group]; !drawn && sizes[group] > 1 && len(places) < judgedGroups {
			places[group] = len(places)
		}
	}
	members := make([][]int, len(places))
	for row, group := range g.Of {
		if place, drawn := places[group]; drawn {
			members[place] = append(members[place], row)
		}
	}
	return members
}

func areChains(groups []cloud.Cloud, random *rand.Rand) bool {
	lumpy := make([]float64, len(groups))
	for k, group := range groups {
		lumpy[k] = lumpiness(group, random)
	}
	mean, deviation := stat.MeanStdDev(lumpy, nil)
	const errors = 3
	return median(lumpy) > chainLumpiness && mean > errors*deviation/math.Sqrt(float64(len(lumpy)))
}

// lumpiness tells a track from a cluster. Whitened, a cluster looks the same when each point is
// turned at random about the centre, whatever its tails, and a track falls apart. It is the mean
// logarithm of the factor by which neighbours' distances then grow, in the plane of the first two axes.
func lumpiness(group cloud.Cloud, random *rand.Rand) float64 {
	const turns = 4
	axes, err := group.PrincipalAxes()
	if err != nil || group.Dim < 2 {
		return 0
	}
	if axes.Spread[1] < thinShare*axes.Spread[0] {
		return mostLumpiness
	}
	whitened, offset := cloud.New(group.Len(), 2), make([]float64, group.Dim)
	for i := range group.Len() {
		floats.SubTo(offset, group.At(i), axes.Mean)
		for k := range 2 {
			whitened.At(i)[k] = kernel.Dot(offset, axes.Directions.At(k)) / axes.Spread[k]
		}
	}
	growth := -meanLogGap(whitened)
	for range turns {
		for _, point := range whitened.Rows() {
			length := math.Hypot(point[0], point[1])
			sine, cosine := math.Sincos(2 * math.Pi * random.Float64())
			point[0], point[1] = length*cosine, length*sine
		}
		growth += meanLogGap(whitened) / turns
	}
	return min(growth, mostLumpiness)
}

// meanLogGap takes the third neighbour, which is steadier than the first.
func meanLogGap(points cloud.Cloud) float64 {
	searcher, sum := neighbours.New(points).NewSearcher(), 0.0
	for _, point := range points.Rows() {
		sum += math.Log(max(searcher.Nearest(point, 4)[3].Distance, finestRadius))
	}
	return sum / float64(points.Len())
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
