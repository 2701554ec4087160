package embedding

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/metric"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/memory"
)

// MaxDimension is the most that a model on a curved space takes.
const MaxDimension = 128

const (
	// The race runs on raceNodes, or on nodesPerDimension for each dimension, and its final on finalShare times as many.
	raceNodes, nodesPerDimension, finalShare = 96, 3, 3
	// There are as many landmarks as give mostPairs, but at least leastLandmarks, and nodesPerDimension for each dimension.
	mostPairs, leastLandmarks = 2_000_000, 128
	// nearCount is the number of neighbours that each node is also fitted to.
	nearCount = 8
	// The last fit takes the steps of polish up to polishPairs, and beyond that fewer, down to leastPolish of them.
	polishPairs, leastPolish = 300_000, 0.4
	// twinDistance is the share of the mean distance within which two points take one place.
	twinDistance = 1e-7
	// Beyond this mean distance, or its inverse, a curvature leaves the range that a space takes.
	largestUnit = 1e12
)

var polish = []stage{{1, 40}, {0.5, 80}, {0.3, 120}, {0.2, 120}, {0.1, 140}}

// Options say which space is wanted, by one of Dimension and Manifold.
type Options struct {
	// Dimension leaves the signature to be found.
	Dimension int
	// Manifold is a signature, as space.Parse reads it. A curvature that is written stays, and the others are fitted.
	Manifold string
	// Seed settles the result, whatever the number of cores.
	Seed uint64
	// Progress, unless nil, is told the share of each stage that is done.
	Progress func(stage string, done float64)
}

// Result is an embedding. Its distances are in the metric's own units.
type Result struct {
	Manifold space.Space
	// Points has the metric's points, in order.
	Points cloud.Cloud
	Accuracy
}

// Accuracy says how well an embedding keeps the distances.
type Accuracy struct {
	// Distortion is the mean of |embedded distance / true distance − 1| over Pairs, whose true distance is above 0.
	Distortion float64 `json:"distortion"`
	Pairs      int     `json:"pairs"`
	// Sampled says that the Pairs are a random sample, drawn apart from those of the fit, and not all of them.
	Sampled bool `json:"sampled"`
	// StandardError is that of a sampled distortion, and else nil.
	StandardError *float64 `json:"stderr"`
}

// Check reports what is wrong with the options, and otherwise the dimension that they ask for.
func (o Options) Check() (dim int, err error) {
	_, dim, err = o.signature()
	return dim, err
}

func (o Options) signature() (s signature, dim int, err error) {
	if (o.Dimension == 0) == (o.Manifold == "") {
		return s, 0, errors.New("give either a dimension, such as 10, to have the signature found, or a manifold, such as s2,h2")
	}
	if o.Manifold != "" {
		s, err = parseSignature(o.Manifold)
		if err != nil {
			return s, 0, err
		}
	}
	dim = o.Dimension
	for _, f := range s.asked {
		dim += f.Dim
	}
	if dim < 1 || dim > MaxDimension {
		return s, 0, fmt.Errorf("the dimension must be from 1 to %d, not %d", MaxDimension, dim)
	}
	return s, dim, nil
}

// Embed places the points of a metric, all of whose distances are finite.
func Embed(ctx context.Context, m metric.Metric, options Options) (*Result, error) {
	wanted, dim, err := options.signature()
	if err != nil {
		return nil, err
	}
	_, bytes := Needs(m.Len(), dim)
	if err := memory.Check(fmt.Sprintf("embedding %d points in %d dimensions", m.Len(), dim), bytes); err != nil {
		return nil, err
	}
	e := embedder{Metric: m, signature: wanted, dim: dim, random: rand.New(rand.NewPCG(options.Seed, 0)), tell: options.Progress}
	if err := e.chooseNodes(ctx); err != nil {
		return nil, err
	}
	l, err := e.choose(ctx)
	if err != nil {
		return nil, err
	}
	if err := e.finish(ctx, l); err != nil {
		return nil, err
	}
	if wanted.asked == nil {
		l = l.tidy()
	}
	result := &Result{}
	result.Manifold, err = wanted.spaceOf(l, e.unit)
	if err != nil {
		return nil, err
	}
	result.Points = l.pointsOn(result.Manifold, e.unit, e.nodeOf)
	if err := result.measure(ctx, m, e.random, e.progress("measuring the distortion")); err != nil {
		return nil, err
	}
	return result, nil
}

func landmarksFor(nodes, dim int) int {
	return min(nodes, max(mostPairs/max(nodes, 1), leastLandmarks, nodesPerDimension*dim))
}

// Needs is roughly the seconds of one core, apart from finding shortest paths, and the bytes that Embed takes.
func Needs(points, dim int) (seconds float64, bytes int64) {
	// A visit to a pair costs as much as overhead further coordinates would. The search makes about searchVisits.
	const perCoordinate, overhead, searchVisits, nearVisits = 1.5e-9, 12, 7e7, 90
	// Beside its distances from the landmarks, a point has coordinates in every vector of a fit, and lists of neighbours.
	const vectors, perPoint = 2*history + 16, 120
	landmarks := landmarksFor(points, dim)
	count := pairs{nodes: points, landmarks: landmarks}.count()
	visits := searchVisits*square(float64(raceSize(dim))/raceNodes) + float64(count)*float64(stepsOf(polishFor(count)))
	// A pair of neighbours is gathered from afar, and costs as much as several with a landmark.
	if landmarks < points {
		visits *= 1 + nearVisits/float64(landmarks)
	}
	return perCoordinate * float64(dim+overhead) * visits, 8 * int64(points) * int64(landmarks+vectors*dim+perPoint)
}

func raceSize(dim int) int { return max(raceNodes, nodesPerDimension*dim) }

func polishFor(pairs int) []stage {
	stages := slices.Clone(polish)
	for k := range stages {
		stages[k].steps = int(float64(stages[k].steps) * min(max(polishPairs/float64(pairs), leastPolish), 1))
	}
	return stages
}

func stepsOf(stages []stage) (steps int) {
	for _, s := range stages {
		steps += s.steps
	}
	return steps
}

func checkUnit(unit float64) error {
	switch {
	case unit == 0:
		return errors.New("there is nothing to embed: it takes two points that lie apart")
	case math.IsInf(unit, 0) || math.IsNaN(unit):
		return errors.New("some distances are not finite; embed each connected piece by itself")
	case unit > largestUnit || unit < 1/largestUnit:
		return errOutOfRange(unit)
	}
	return nil
}
