package reach

import (
	"context"
	"math"

	"github.com/tubular/tubular/geometry/reach/internal/atlas"
	"github.com/tubular/tubular/geometry/reach/internal/patch"
)

const (
	// fewestSlices is the least number of close pieces that are taken for the rows of one shape. Under
	// fewestRows are separate, and any number between may be either.
	fewestSlices, fewestRows = 16, 6
	// Rows converge if a tenth of the gaps between them are under convergingGap of the median. Meridians give 0.5.
	convergingGap = 0.7
)

// chooseReading measures the cloud in the dimension that it shows from closest by. Another, from further
// off, is taken only if that reading does not fit the points, or shows the rows of a scan.
func chooseReading(ctx context.Context, f *fit, sightings []atlas.Sighting, options Options) (*Result, error) {
	scan, err := measureScan(ctx, f, sightings[0], options)
	if scan != nil || err != nil {
		return scan, err
	}
	fine, err := measureAs(ctx, f, sightings[0], options)
	if err != nil {
		return nil, err
	}
	switch {
	case len(sightings) > 1 && sightings[1].Dim > sightings[0].Dim:
		return strandsOrSheet(ctx, f, fine, sightings[1], options)
	case fine.sliced():
		return joinSlices(ctx, f, fine, options)
	case len(sightings) == 1 || fine.Verdict == Flat || fine.Verdict == Resolved && !fine.Edges:
		return fine, nil
	}
	return ribbonOrCurve(ctx, f, fine, sightings[1], options)
}

// ribbonOrCurve takes a lower dimension if the width that it gives up looks like noise. Noise along one
// direction makes a ribbon of a curve, and a slab of a surface.
func ribbonOrCurve(ctx context.Context, f *fit, ribbon *Result, seen atlas.Sighting, options Options) (*Result, error) {
	curve, err := measureAs(ctx, f, seen, options)
	if err != nil {
		return nil, err
	}
	if curve.fit.survey == nil || curve.Verdict != Resolved && curve.Verdict != Noisy {
		return ribbon, nil
	}
	bell, err := curve.fit.survey.BellShaped(ctx)
	if bell {
		return curve, err
	}
	return ribbon, err
}

// strandsOrSheet chooses between the strands that the points lie on and the sheet that the strands lie on.
func strandsOrSheet(ctx context.Context, f *fit, strands *Result, seen atlas.Sighting, options Options) (*Result, error) {
	apart := strands.standsApart()
	// Noise near the gap lets charts step from row to row, and so join them.
	resolved := strands.Verdict == Resolved && strands.Noise < loudestNoise**strands.Radius
	if apart && resolved && strands.Components < fewestRows {
		return strands, nil
	}
	seen.Rows = true
	sheet, err := measureAs(ctx, f, seen, options)
	if err != nil {
		return nil, err
	}
	fits := sheet.Verdict == Resolved || sheet.Verdict == Flat
	switch {
	case !fits && resolved && (!strands.sideBySide() || strands.Components < fewestSlices && !strands.fit.survey.Coiled()):
		return strands, nil
	case strands.blurredCoil() && sheet.Edges:
	case !apart && (sheet.Components > 0 || strands.Verdict == Resolved):
		return sheet, nil
	case strands.Verdict == Resolved || fits && strands.Verdict != Noisy:
		strands.dropRadius()
		strands.refuseSparse(f.points.Len(), fewestSlices/fewestRows, "the points lie in rows that may be curves, or the lines of a scan")
	}
	// The bound must hold whichever reading is right.
	strands.Interval.Low, strands.ambiguous = 0, true
	if sheet.Verdict != Flat {
		strands.Interval.High = max(strands.Interval.High, sheet.Interval.High)
	}
	return strands, nil
}

// refuseFilledBand takes back a radius whose loud noise is spread evenly across a band. That is no noise round a
// shape, but a solid one, or turns that lie too close together to be told apart.
func (r *Result) refuseFilledBand(ctx context.Context) error {
	if r.Verdict != Resolved || r.fit.survey == nil || r.Noise < loudestNoise/2**r.Radius {
		return nil
	}
	bell, err := r.fit.survey.BellShaped(ctx)
	if bell || err != nil {
		return err
	}
	r.dropRadius()
	r.Verdict, r.Reason = Noisy, "the points fill a band evenly, as those of a solid shape or of closely wound turns do"
	r.Interval.Low, r.ambiguous = 0, true
	return nil
}

func (r *Result) dropRadius() { r.Radius, r.R1, r.R2, r.LimitedBy, r.Witness = nil, nil, nil, "", nil }

// standsApart reports charts that hold the points in a few pieces, or in pieces that wind beside themselves,
// as the rows of a scan do not. Rows that converge, as meridians do, only seem to be one piece.
func (r *Result) standsApart() bool {
	v := r.fit.survey
	if v == nil {
		return false
	}
	if r.Verdict != Resolved {
		gaps := v.StrandGaps()
		if len(gaps) > 0 && gaps[len(gaps)/10] < convergingGap*gaps[len(gaps)/2] {
			return false
		}
	}
	return v.Coiled() || v.Components < fewestSlices && 4*v.uncovered < v.Points.Len()
}

// blurredCoil reports a few strands that wind beside themselves under loud noise. Their charts then step across
// some turns, so that the gaps seem to converge as those of meridians do, though the band that they fill has no pole.
func (r *Result) blurredCoil() bool {
	v := r.fit.survey
	return v != nil && r.Verdict == Noisy && r.Components < fewestRows && v.Coiled()
}

// sideBySide reports pieces that are, nearly everywhere, nearer to each other than they bend.
func (r *Result) sideBySide() bool {
	v := r.fit.survey
	neck := v.limits.bottleneck.value
	return neck > v.limits.curvature.value && v.typicalRadius*neck < singularContrast
}

// sliced reports many pieces side by side. Those are the rows of a grid or the lines of a scan, and
// the gap between them is no bottleneck of the shape.
func (r *Result) sliced() bool {
	v := r.fit.survey
	return v != nil && r.Components >= fewestSlices && v.Dim < min(v.Points.Dim-1, patch.MaxDim) && r.sideBySide()
}

// joinSlices measures the shape, one dimension up, that the pieces of a sliced result are rows of.
func joinSlices(ctx context.Context, f *fit, rows *Result, options Options) (*Result, error) {
	v := rows.fit.survey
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
