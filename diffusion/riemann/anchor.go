package riemann

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

const (
	// estimateExcess is about how far Bogacki and Shampine's estimate, which is of the second order, overstates
	// the error of their step.
	estimateExcess = 5
	// A path that gains less than usualGain nats in a unit of λ gets slack in proportion, up to mostSlack.
	// Its strides may grow from anchoredStride as the cube root of that.
	usualGain, mostSlack, anchoredStride = 0.5, 20, 1.2
	mostAnchoredDims                     = 2
	// anchorMargin is exactMargin for the sums along a path, whose ends have their own.
	anchorMargin = 10
)

// anchored is the flow that integrates only the log of the model's density over its mixture's, whose own part has
// a closed form. What is left is small, and so is the harm of a slip in a path's place, so a method of low order
// will do. It will not for a fine tolerance, beyond surfaces, or on lines, where paths run off exponentially.
func (f flow) anchored() flow {
	hasLines := slices.ContainsFunc(f.process.blocks, func(b *space.Block) bool { return math.IsInf(b.FadeFrom, 1) })
	if f.tolerance < Tolerance || hasLines || f.process.Dim() > mostAnchoredDims {
		return f
	}
	f.anchor, f.correction = f.parts()
	if f.anchor != nil {
		f.method, f.tolerance = bogackiShampine, f.tolerance*estimateExcess
	}
	return f
}

// leeway says by how much a path's place may exceed the tolerance, and how long its next stride may be.
// Both grow as its gains in the last step shrink, since a slip in place costs only a share of those.
func (f flow) leeway(path *flowPath) (slack, longest float64) {
	if f.anchor == nil {
		return 1, longestStride
	}
	var steepest float64
	for stage := range f.method.times {
		steepest = max(steepest, math.Abs(path.slopes.At(stage)[path.slopes.Dim-1]))
	}
	slack = min(max(usualGain/steepest, 1), mostSlack)
	return slack, anchoredStride * math.Cbrt(slack)
}

// slopes writes the score, and −2 times the rate at which a path gains. That is the divergence, or with an
// anchor q and a correction c, div c + ⟨c, grad log q⟩ less twice the defect of q.
func (f flow) slopes(score cloud.Cloud, loss []float64, x cloud.Cloud, times []float64) error {
	if f.anchor == nil {
		return f.score(score, loss, x, times)
	}
	if f.correction != nil {
		if err := f.correction.Score(score, loss, x, times); err != nil {
			return err
		}
	}
	own := cloud.New(x.Len(), x.Dim)
	f.anchor.each(x.Len(), func(e *evaluator, i int) {
		e.score(own.At(i), x.At(i), times[i], anchorMargin, true)
		loss[i] += floats.Dot(score.At(i), own.At(i)) - 2*e.defect
	})
	floats.Add(score.Coords, own.Coords)
	if !isFinite(floats.Sum(score.Coords) + floats.Sum(loss)) {
		return errNotFinite
	}
	return nil
}

// addAnchor adds the fall in the anchor's log-density along each path, from x to its end.
func (f flow) addAnchor(logDensity []float64, x cloud.Cloud, paths []*flowPath) {
	if f.anchor == nil {
		return
	}
	f.anchor.each(len(paths), func(e *evaluator, i int) {
		unused := make([]float64, x.Dim)
		first, _ := e.score(unused, x.At(i), 0, exactMargin, false)
		last, _ := e.score(unused, paths[i].place(), f.clock.time(f.until), exactMargin, false)
		logDensity[i] += first - last
	})
}
