package reach

import (
	"context"
	"errors"

	"github.com/tubular/tubular/geometry/implicit"
	"github.com/tubular/tubular/geometry/internal/unionfind"
	"github.com/tubular/tubular/geometry/neighbours"
)

// narrowEnough is an interval's width, as a share of the radius, that leaves an equation nothing to add.
const narrowEnough = 0.006

// Where the interval's ends are within a factor of goodEnough, an equation is first tried on screeningPoints.
const goodEnough, screeningPoints = 1.13, 1800

const (
	// An equation whose radius is over contradiction times the patches' bound has smoothed over a feature.
	contradiction = 1.02
	// Under noise a quartic can pass for a shape that it is only close to, and bend up to quarticMisfit off.
	quarticMisfit = 0.06
	// Without charts, up to linkedPoints, or linkedValues coordinates, are each joined to linkedNeighbours.
	// Random points of one piece leave no gap as wide.
	linkedPoints, linkedValues, linkedNeighbours = 5000, 200_000, 16
)

// tryEquation returns a better result than the local one if one equation explains the whole cloud,
// and the local one otherwise. An equation pools all the points, so it needs far fewer than patches do.
func tryEquation(ctx context.Context, local *Result) (*Result, error) {
	width := local.Interval.High - local.Interval.Low
	if local.Verdict == Flat || local.Verdict == Resolved && width < narrowEnough**local.Radius {
		return local, nil
	}
	equation, err := fitEquation(ctx, local)
	if errors.Is(err, implicit.ErrNoFit) {
		return local, nil
	} else if err != nil {
		return nil, err
	}
	low, high := equation.Interval[0]*(1-leastError), equation.Interval[1]*(1+leastError)
	contradicted := low > contradiction*local.Interval.High && local.fit.survey != nil && local.Dimension == equation.Dimension
	if contradicted || local.Verdict == Resolved && high-low > width {
		return local, nil
	}
	// A coil satisfies the equation of its cylinder.
	if equation.Dimension > local.Dimension && local.standsApart() || local.ambiguous {
		return local, nil
	}
	if local.Verdict == Singular && stopsShortOfTip(equation, local.fit.survey.TypicalSpacing) {
		return local, nil
	}
	radius := equation.Radius()
	if local.Verdict == Resolved && local.Noise > leastError*radius && equation.Model == "quartic" && equation.R1 == radius {
		towards := min(max(*local.Radius, (1-quarticMisfit)*radius), (1+quarticMisfit)*radius)
		low, high = min(low, towards), max(high, towards)
	}
	// An exact equation ends at the last points, and the shape may bend more just beyond them.
	if local.Verdict == Resolved && local.Edges && local.Noise == 0 {
		low = min(low, local.Interval.Low)
	}
	r := &Result{
		Method:    "one equation (" + equation.Model + ")",
		Dimension: equation.Dimension, Edges: equation.Edges, Outliers: equation.Strays,
		fit: local.fit,
	}
	r.SetNoise(equation.Noise)
	r.SetRadii(equation.Radii, Interval{low, high})
	if local.Verdict == Resolved && local.Dimension == r.Dimension {
		r.Components, r.Edges, r.EdgeGap = local.Components, local.Edges, local.EdgeGap
	} else {
		r.fit.survey = nil
		r.fit.components, r.Components = r.fit.linkedComponents()
		if r.Edges {
			r.EdgeGap = local.EdgeGap
		}
	}
	r.fit.equation = equation
	r.fit.describer = func() describer {
		return func(point int) Local {
			curvature, radius := equation.Local(r.fit.points.At(point))
			return Local{Radius: radius, Curvature: curvature, Dimension: equation.Dimension}
		}
	}
	return r, nil
}

// stopsShortOfTip reports an equation whose radius is only how near the points come to a singular
// point: one that lies between them, or that it left out as a stray.
func stopsShortOfTip(equation *implicit.Fit, spacing float64) bool {
	return equation.Strays > 0 && equation.Radius() < 2*spacing || equation.Dimension > 1 && equation.R1 < spacing/4
}

// fitEquation fits the whole cloud. Where patches have a good answer already it tries a part first,
// since most shapes have no equation, and a part shows that far sooner.
func fitEquation(ctx context.Context, local *Result) (*implicit.Fit, error) {
	points := local.fit.points
	if local.Verdict == Resolved && local.Interval.High < goodEnough*local.Interval.Low && points.Len() > 2*screeningPoints {
		if _, err := implicit.FitCloud(ctx, points.Slice(0, screeningPoints)); err != nil {
			return nil, err
		}
	}
	return implicit.FitCloud(ctx, points)
}

// linkedComponents joins each of the first points to its nearest few, where there are no charts to join.
func (f *fit) linkedComponents() (component func(point int) int, count int) {
	linked := f.points.Slice(0, min(f.points.Len(), linkedPoints, linkedValues/f.points.Dim))
	index := neighbours.New(linked)
	pieces, search := unionfind.New(linked.Len()), index.NewSearcher()
	for i := range linked.Len() {
		for _, neighbour := range search.Nearest(linked.At(i), linkedNeighbours) {
			pieces.Join(i, neighbour.Index)
		}
	}
	numbers := pieces.Number(func(int) bool { return true })
	return func(point int) int {
		return numbers[pieces[index.NewSearcher().Nearest(f.points.At(point), 1)[0].Index]]
	}, len(numbers)
}
