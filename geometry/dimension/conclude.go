package dimension

import (
	"context"
	"math"
	"slices"
)

const (
	// From a clarity of ampleClarity, a gap needs no second opinion.
	ampleClarity = 2
	// Below a growth of leastUnbent, neighbourhoods are small enough to show any gap by themselves.
	leastUnbent = 3
	// Unequal axes narrow the spread of a filled space by up to a factor of mostUnequal.
	mostUnequal = 2.2
	// A gap is in doubt if it comes after more directions than the spread, and than doubtfulGrowth times the growth.
	doubtfulGrowth = 1.25
)

// conclude weighs what the whole cloud shows: clear tangent planes first, then those that show once the
// curvature is taken out, and then the flat space that holds the points.
func (v *survey) conclude(ctx context.Context, readings []reading) (finding, error) {
	fine := finest(readings)
	planes, seen := tangentPlateau(readings)
	doubtful := seen && fine.doubts(planes.dimension)
	if seen && (!doubtful && planes.clarity > ampleClarity || planes.dimension < leastUnbent) {
		return planes, nil
	}
	span := v.rank
	if doubtful && endsTheSpan(readings, planes, v.rank) {
		span, seen = int(planes.dimension), false
	}
	unbent, err := v.unbentGap(ctx, fine, span)
	if err != nil {
		return finding{}, err
	}
	// Curvature adds directions, and so taking it out can only lower their count.
	lowers := unbent.dim < int(planes.dimension) && (doubtful || unbent.clarity > planes.clarity)
	switch {
	case unbent.dim > 0 && (!seen || lowers):
		return anchored(readings, ByUnbending, unbent.dim, unbent.interval(), v.rank), nil
	case seen && (!doubtful || planes.clarity > ampleClarity || unbent.dim == int(planes.dimension)):
		return planes, nil
	}
	return v.concludeWithin(ctx, readings, span)
}

// concludeWithin is for points without tangent planes, in a flat space of about the given dimension.
// Equations may cut them out of it, or they may fill it. Otherwise the calibrated estimate stands.
func (v *survey) concludeWithin(ctx context.Context, readings []reading, span int) (finding, error) {
	fine := finest(readings)
	filled := fine.fillsEvenly(span)
	if v.canWhiten(span) && float64(span) < mostUnequal*fine.spread {
		white, err := whitened(ctx, v.held.Head(sampleRows), span, v.rank)
		if err != nil {
			return finding{}, err
		}
		span = white.Dim
		cut := gap{dim: span - equations(white), clarity: math.Inf(1)}
		if cut.dim < span && fine.explains(cut.dim) && fine.fillsEvenly(cut.dim) {
			return anchored(readings, ByEquations, cut.dim, cut.interval(), v.rank), nil
		}
		filled, err = fills(ctx, white)
		if err != nil {
			return finding{}, err
		}
	}
	if filled {
		return anchored(readings, BySpan, span, spanInterval(span), span), nil
	}
	for i := range readings {
		readings[i].tangent = gap{}
	}
	return calibratedPlateau(readings, v.rank), nil
}

// finest is the finest reading with enough neighbours to be steady.
func finest(readings []reading) reading { return readings[min(1, len(readings)-1)] }

func (r *reading) doubts(dim float64) bool { return dim > max(r.spread, doubtfulGrowth*r.growth) }

// concludeLocally is conclude for a few anchors, from their readings alone.
func (v *survey) concludeLocally(readings []reading) finding {
	fine := finest(readings)
	if planes, seen := tangentPlateau(readings); seen {
		return planes
	}
	if fine.fillsEvenly(v.rank) {
		return finding{method: BySpan, dimension: float64(v.rank)}
	}
	return calibratedPlateau(readings, v.rank)
}

// endsTheSpan reports whether a gap is as deep in half of the cloud as nearby, with level variances after it.
// It then parts the flat space that holds the manifold from the noise.
func endsTheSpan(readings []reading, planes finding, rank int) bool {
	const blur = 0.05
	dim, margin := int(planes.dimension), 1+int(blur*planes.dimension)
	depthAt := func(r reading) float64 {
		drops := profile(r.spectra)
		if len(drops) < dim {
			return 0
		}
		return slices.Max(drops[max(0, dim-1-margin):min(len(drops), dim+margin)])
	}
	near, far := readings[planes.last-1], readings[len(readings)-1]
	return depthAt(far) > depthAt(readings[planes.first])/2 && (dim+margin >= rank || near.levelBeyond(dim+margin))
}

func (r *reading) fillsEvenly(span int) bool { return r.spread > fillingSpread*float64(span) }

// spanInterval allows for a solid's surface, which few points cannot tell from the solid in many dimensions.
func spanInterval(span int) Interval {
	const leastHidden = 6
	if span < leastHidden {
		return Interval{float64(span) - leastMargin, float64(span)}
	}
	return Interval{math.Floor(0.95 * float64(span)), float64(span)}
}

// anchored is the finding of a dimension that is known by other means. That calibrates the curve better than any
// simulation, so the estimates are scaled to meet it.
func anchored(readings []reading, method string, dim int, interval Interval, rank int) finding {
	found := calibratedPlateau(readings, rank)
	for i := range readings {
		r := &readings[i]
		r.estimate, r.tangent = min(float64(rank), r.estimate*float64(dim)/found.dimension), gap{}
	}
	found.method, found.dimension, found.interval, found.plateau = method, float64(dim), interval, true
	return found
}
