package sectional

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/metric"
	"github.com/tubular/tubular/geometry/neighbours"
)

const (
	// The graph's largest piece must hold this share of the points.
	connectedShare = 0.9
	// An even subset keeps its points as far apart as neighbours of this rank usually are, and so about a quarter of them.
	evenRank = 4
	// A step is the usual distance to the eighth neighbour, as a share of a triangle's side.
	longestStep = 0.27
	// On flat clouds a fifth of the triangles show a curvature of about scatterPerStep steps.
	scatterPerStep = 35
)

// OfCloud estimates the intrinsic curvature of the shape that a cloud samples, measuring distances
// along its neighbour graph: a rolled-up sheet is flat. The seed picks the triangles.
func OfCloud(ctx context.Context, points cloud.Cloud, seed uint64) (Result, error) {
	if floats.HasNaN(points.Coords) || math.IsInf(floats.Norm(points.Coords, math.Inf(1)), 0) {
		return Result{}, errors.New("the cloud has a coordinate that is not finite")
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	points, nearest := withoutRepeats(distinctSample(points, rng))
	r, err := alongNeighbours(ctx, nearest, rng)
	if err != nil || r.Triangles == 0 || r.Verdict == Flat || r.Verdict == Positive {
		return r, err
	}
	// Paths bend round the holes between loose bunches, which looks negative or mixed. An even subset
	// has smaller holes for its edges, and is believed if one curvature explains all its distances.
	even, err := alongNeighbours(ctx, nearestLists(points.Pick(nearest.apart(nearest.usualDistance(evenRank)))), rng)
	if even.fitted && (even.Verdict == Flat || even.Verdict == Positive) {
		return even, nil
	}
	return r, err
}

// alongNeighbours judges a cloud by the lists of its points' nearest neighbours.
func alongNeighbours(ctx context.Context, nearest graph, rng *rand.Rand) (Result, error) {
	n := len(nearest)
	if n < metric.MinCloudPoints {
		return unclear(n, "tracing a shape takes at least %d distinct points, and the cloud has %d", metric.MinCloudPoints, n), nil
	}
	base, members := metric.Connect(metric.Graph(nearest), n*99/100)
	if float64(len(members)) < connectedShare*float64(n) {
		return inPieces("cloud", len(members), n), nil
	}
	count := min(metric.Shortcuts, n/5)
	fine, err := chartAlong(ctx, base.WithShortcuts(metric.Graph(nearest), count), members)
	if err != nil {
		return Result{}, err
	}
	step := nearest.usualDistance(8) / fine.scale
	if step > longestStep {
		return unclear(n, "the points are too sparse for their dimension: a few steps between neighbours cross the whole cloud; more points would help"), nil
	}
	coarse, err := chartAlong(ctx, base.WithShortcuts(metric.Graph(nearest), count/2), members)
	if err != nil {
		return Result{}, err
	}
	e := estimateOn(fine, fine.triangles(rng), false)
	// Longer edges zig-zag less and cut more corners. Halving their number changes the distances by
	// about twice the error that is left.
	e.widen(sensitivity / 2 * (coarse.meanDistance()/fine.meanDistance() - 1))
	// A path also strays sideways by part of a step, which scatters the triangles without moving their median.
	e.lowest, e.highest = e.lowest+scatterPerStep*step, e.highest-scatterPerStep*step
	return e.judge(false), nil
}

// distinctSample draws up to maxPoints different points, in random order.
func distinctSample(points cloud.Cloud, rng *rand.Rand) cloud.Cloud {
	var picked []int
	compare := func(i, j int) int { return slices.Compare(points.At(i), points.At(j)) }
	for _, i := range rng.Perm(points.Len()) {
		if at, repeated := slices.BinarySearchFunc(picked, i, compare); !repeated {
			picked = slices.Insert(picked, at, i)
		}
		if len(picked) == maxPoints {
			break
		}
	}
	rng.Shuffle(len(picked), func(i, j int) { picked[i], picked[j] = picked[j], picked[i] })
	return points.Pick(picked)
}

// graph lists each point's nearest neighbours.
type graph metric.Graph

func nearestLists(points cloud.Cloud) graph {
	searcher, nearest := neighbours.New(points).NewSearcher(), make(graph, points.Len())
	for i := range nearest {
		nearest[i] = slices.Clone(searcher.Nearest(points.At(i), metric.Shortcuts+1)[1:])
	}
	return nearest
}

// usualDistance is the median distance to the neighbour of a rank, counted from 1.
func (g graph) usualDistance(rank int) float64 {
	steps := make([]float64, len(g))
	for i, list := range g {
		steps[i] = list[rank-1].Distance
	}
	slices.Sort(steps)
	return quantile(steps, 0.5)
}

func chartAlong(ctx context.Context, g metric.Graph, members []int) (chart, error) {
	c, err := newChart(ctx, len(members), func(dst []float64, landmark int) {
		distances := make([]float64, len(g))
		g.From(distances, members[landmark])
		for k, i := range members {
			dst[k] = distances[i]
		}
	})
	if err != nil {
		return chart{}, err
	}
	return c, checkScale(c.scale)
}
