package reach

import (
	"context"
	"math"

	"github.com/tubular/tubular/geometry/equation"
	"github.com/tubular/tubular/geometry/implicit"
)

// equationPrecision is the relative error allowed for the iterations that find an equation's radius.
const equationPrecision = 1e-8

// federerRange is the largest value of Federer's formula, in widths of the box, that cannot be rounding error.
const federerRange = 1e3

// MeasureEquations measures the set on which all the equations hold, within the box whose coordinates run from low
// to high. See package equation for their syntax. An empty set is an error. The result has no points, and so
// no Pieces or PerPoint; sample the zero set instead.
func MeasureEquations(ctx context.Context, equations []string, low, high float64, options Options) (*Result, *implicit.ZeroSet, error) {
	system, err := equation.Parse(equations...)
	if err != nil {
		return nil, nil, err
	}
	set, err := system.Search(ctx, implicit.Box{Low: low, High: high}, options.Progress)
	if err != nil {
		return nil, nil, err
	}
	result := judgeZeroSet(set, high-low)
	result.zeroSet, result.Variables = set, system.Variables()
	return result, set, nil
}

func judgeZeroSet(set *implicit.ZeroSet, width float64) *Result {
	result := &Result{Method: "a search of the whole box", Dimension: set.Dimension, Witness: [][]float64{}}
	if set.Singular != nil {
		result.Verdict, result.Witness = Singular, set.Singular
		result.Reason = "the zero set has a corner, cusp, crossing or lone point, or the equations' gradients vanish, coincide or do not exist on it"
		return result
	}
	result.Components, result.PointsUsed, result.Edges, result.EdgeGap = set.Components, set.Seeds, set.Edges, Finite(set.EdgeGap)
	if !set.Complete {
		result.Method = "a search that could only sample parts of the box"
	}
	switch radius := set.Radius(); {
	case set.Federer < 0.99*min(radius, federerRange*width):
		result.Verdict, result.Interval = Sparse, Interval{High: set.Federer}
		result.Reason = "two parts of the zero set cross, or come closer than any bottleneck that was found; search a smaller box"
		if set.Edges {
			result.Reason = "two parts of the zero set are still closing in where it ends; widen the box to take in the bottleneck or bend between them"
		}
	case math.IsInf(radius, 1):
		result.Verdict, result.Reason = Flat, "the zero set neither bends nor faces itself within the box"
		result.Interval = Interval{Low: width, High: radius}
	default:
		margin := equationPrecision*radius + set.Blur
		result.SetRadii(set.Radii, Interval{max(radius-margin, 0), radius + margin})
	}
	return result
}

// SetRadii makes the result Resolved, with the radii of a zero set.
func (r *Result) SetRadii(radii implicit.Radii, interval Interval) {
	r.Verdict, r.Reason, r.PointsNeeded, r.Interval = Resolved, "", 0, interval
	r.Radius, r.R1, r.R2 = Finite(radii.Radius()), Finite(radii.R1), Finite(radii.R2)
	r.LimitedBy, r.Witness = Curvature, radii.Witness()
	if radii.Bottleneck() {
		r.LimitedBy = Bottleneck
	}
}
