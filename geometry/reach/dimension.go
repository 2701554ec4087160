package reach

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/dimension"
	"github.com/tubular/tubular/geometry/reach/internal/atlas"
)

const (
	// From fewestUnlike columns on, a cloud may be a table of unlike units, and not a shape in space.
	fewestUnlike = 4
	// growthPoints fix a cloud's growth to about 2%.
	growthPoints = 4000
)

// withIntrinsicDimension gives a cloud without a shape the dimension of package dimension. It also overrules a
// shape where that package sees none: one wide column makes any table look like a line, and a copied one like a plane.
func withIntrinsicDimension(ctx context.Context, r *Result, points cloud.Cloud, unlikeUnits bool) (*Result, error) {
	if r.Radius != nil || points.Dim < fewestUnlike && !unlikeUnits {
		return r, nil
	}
	intrinsic, err := dimension.Measure(ctx, dimension.InMemory(points), dimension.Options{})
	if errors.Is(err, dimension.ErrTooFewPoints) {
		return r, nil
	}
	if err != nil {
		return nil, err
	}
	dim, own := max(1, int(math.Round(intrinsic.Dimension))), float64(r.Dimension)
	outside := own < math.Floor(intrinsic.Interval[0]) || own > math.Ceil(intrinsic.Interval[1])
	planeless := intrinsic.Method == dimension.ByCalibration || intrinsic.Method == dimension.BySpan && dim > fewestUnlike
	switch {
	case unlikeUnits && (r.Verdict != Flat || r.Dimension != intrinsic.Span):
		// Only a cloud that is exactly flat is so in any units.
		return newFit(r.fit.sample).judgeUnlikeUnits(dim, intrinsic.Span), nil
	case r.Method == "none" && r.Verdict == Noisy:
		r.Dimension = dim
	case r.Method == "none" && r.Components == 0, planeless && outside:
		return newFit(r.fit.sample).judgePlaneless(dim), nil
	}
	return r, nil
}

// judgePlaneless is the verdict on a cloud of the given dimension that is too sparse to show its tangent planes.
func (f *fit) judgePlaneless(dim int) *Result {
	r := &Result{Method: "none", Dimension: dim, Interval: Interval{High: looseBound}}
	r.refuseSparse(f.points.Len(), math.Pow(4, float64(dim)), "no neighbourhood of the points looks like a plane")
	return f.withoutModel(r)
}

// judgeUnlikeUnits is the verdict on a table of the given dimension and span, whose distances show only its widest columns.
func (f *fit) judgeUnlikeUnits(dim, span int) *Result {
	r := &Result{Verdict: Sparse, Method: "none", Dimension: dim, Interval: Interval{High: looseBound}, UnlikeUnits: true}
	if dim >= span {
		r.Verdict = Noisy
	}
	r.Reason = "the columns seem to be in unlike units, so a distance sees little but the widest of them"
	return f.withoutModel(r)
}

// growths gives the exponent with which the cloud's balls fill up, and that for the same coordinates shuffled
// among the points, which have no shape left.
func (f *fit) growths(ctx context.Context) (own, shapeless float64, err error) {
	points := atlas.BoundedHead(f.points, growthPoints)
	shuffled, random := points.Clone(), rand.New(rand.NewPCG(1, 1))
	for j := range points.Dim {
		random.Shuffle(points.Len(), func(a, b int) {
			shuffled.At(a)[j], shuffled.At(b)[j] = shuffled.At(b)[j], shuffled.At(a)[j]
		})
	}
	own, err = dimension.Growth(ctx, points)
	if err == nil {
		shapeless, err = dimension.Growth(ctx, shuffled)
	}
	// Points that are nearly all twins show no growth at all.
	if errors.Is(err, dimension.ErrTooFewPoints) {
		return 0, 0, nil
	}
	return own, shapeless, err
}
