package reach

import (
	"context"
	"math"

	"github.com/tubular/tubular/geometry/reach/internal/atlas"
	"github.com/tubular/tubular/geometry/reach/internal/patch"
)

// fewestSlices is the least number of close pieces that are taken for the rows of one shape.
const fewestSlices = 16

// sliced reports many pieces that run side by side, nearer to each other than they bend. Those are
// the rows of a grid or the lines of a scan, and the gap between them is no bottleneck of the shape.
func (r *Result) sliced() bool {
	v := r.fit.survey
	return v != nil && r.Components >= fewestSlices && v.Dim < min(v.Points.Dim-1, patch.MaxDim) &&
		v.limits.bottleneck.value > v.limits.curvature.value && v.typicalRadius*v.limits.bottleneck.value < singularContrast
}

// joinSlices measures the shape, one dimension up, that the pieces of a sliced result are rows of.
func joinSlices(ctx context.Context, rows *Result, options Options) (*Result, error) {
	f, v := &fit{sample: rows.fit.sample, index: rows.fit.index}, rows.fit.survey
	// A ball this wide holds parts of three rows.
	across := 3 * v.typicalRadius
	seen := atlas.Sighting{Dim: v.Dim + 1, Neighbours: len(f.index.NewSearcher().Within(f.points.At(0), across))}
	r, err := measureAs(ctx, f, seen, options)
	if err != nil || r.Verdict == Resolved || r.Verdict == Flat {
		return r, err
	}
	r = &Result{Method: "none", Dimension: seen.Dim, Interval: Interval{High: looseBound}}
	r.refuseSparse(f.points.Len(), math.Max(across/v.TypicalSpacing/4, 2), "the points lie in rows too far apart to fix the shape between them")
	return f.withoutModel(r), nil
}
