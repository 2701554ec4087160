package models

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/jacobian"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/dimension"
	"github.com/tubular/tubular/geometry/principal"
)

const (
	// A curve takes from leastCurvePoints to mostCurvePoints, by its budget, at about usualScales.
	leastCurvePoints, mostCurvePoints, usualScales = 8, 1000, 10
	// With fewer points than this, their own differences outweigh the error of the roughest traces.
	fewCurvePoints = 200
	// More than those hardly move the mean, and so get only spareShare of the budget.
	spareShare = 0.1
	// A network whose call costs more than this gets the roughest traces for each row too.
	slowCall Cost = 1e-4
)

// RowDraws is the number of noise vectors behind a row's dimension, whose spread gives its error.
const RowDraws = 4

// LocalColumns name the columns of DimensionReader.PerRow.
var LocalColumns = []string{dimension.LocalColumn, "stderr"}

// A DimensionReader reads the dimension of a model's data from its denoiser. For an autoencoder it reads
// that of the latents.
type DimensionReader struct {
	model Model
	flat  Flat
	// rows reads each row's dimension, and curve the mean of curvePoints.
	rows, curve jacobian.Reader
	curvePoints int
}

// NewDimensionReader makes a reader whose Measure costs about the budget at most. progress may be nil.
func NewDimensionReader(m Model, seed uint64, budget Cost, progress func(stage string, done float64)) (*DimensionReader, error) {
	flat, err := FlatOf(m)
	if err != nil {
		return nil, err
	}
	denoiser, err := flat.Denoiser()
	if err != nil {
		return nil, err
	}
	reader := jacobian.Reader{Denoiser: denoiser, Unit: flat.Schema().Scale, Seed: seed, Progress: progress}
	r := &DimensionReader{model: m, flat: flat, rows: reader, curve: reader}
	r.rows.Draws = RowDraws
	if flat.CallCost() > slowCall {
		r.rows.Products = jacobian.LeastProducts
	}
	if budget < fewCurvePoints*r.curvePointCost() {
		r.curve.Products = jacobian.LeastProducts
	}
	afforded := budget / r.curvePointCost()
	useful := max(fewCurvePoints, spareShare*afforded)
	r.curvePoints = int(min(max(min(afforded, useful), leastCurvePoints), mostCurvePoints))
	return r, nil
}

func (r *DimensionReader) curvePointCost() Cost {
	return Cost(usualScales*r.curve.Calls()) * r.flat.CallCost()
}

// MeasureCost is that of Measure.
func (r *DimensionReader) MeasureCost() Cost { return Cost(r.curvePoints) * r.curvePointCost() }

// CurvePoints is the most points that Measure uses.
func (r *DimensionReader) CurvePoints() int { return r.curvePoints }

// RowCost is that of one row of PerRow.
func (r *DimensionReader) RowCost() Cost { return Cost(r.rows.Calls()) * r.flat.CallCost() }

// OwnPoints draws as many samples of BodyOf the model as Measure uses.
func (r *DimensionReader) OwnPoints(ctx context.Context) (cloud.Cloud, error) {
	sampler, err := BodyOf(r.model).NewSampler(Request{})
	if err != nil {
		return cloud.Cloud{}, err
	}
	// Another seed keeps them independent of the noise that is added to them.
	return sampler.Sample(ctx, r.rows.Seed+1, r.curvePoints)
}

// clean takes points of BodyOf the model to the denoiser's coordinates.
func (r *DimensionReader) clean(ctx context.Context, points cloud.Cloud) (cloud.Cloud, error) {
	if coder, ok := r.model.(Coder); ok {
		latents, err := DrawLatents(ctx, coder, points, r.rows.Seed)
		if err != nil {
			return cloud.Cloud{}, err
		}
		points = coder.Design().Embed(latents, r.flat.Info().Dimension)
	}
	return r.flat.Schema().FromData(points), nil
}

// Measure gives the mean dimension at some of the points, at noise levels that double from the model's finest
// up to the points' widest spread.
func (r *DimensionReader) Measure(ctx context.Context, points cloud.Cloud) (*dimension.Result, error) {
	clean, err := r.clean(ctx, points.Subset(r.curvePoints, diffusion.Stream(r.curve.Seed, -1)))
	if err != nil {
		return nil, err
	}
	const soughtAxes = 8
	axes, err := principal.Leading(ctx, clean, soughtAxes)
	if err != nil {
		return nil, err
	}
	low, high := r.flat.NoiseRange()
	// A model's data spreads about 1 or more in its own units, however close together these points are.
	top := min(max(axes.Spread[0], 1), high/r.curve.Unit)
	levels := []float64{r.snap(low / r.curve.Unit)}
	for sigma := 2 * levels[0]; sigma <= top; sigma *= 2 {
		levels = append(levels, r.snap(sigma))
	}
	return r.curve.Curve(ctx, clean, slices.Compact(levels))
}

// snap moves a level to the nearest step, since some networks know no others. Those with finer levels
// than their first step know them all.
func (r *DimensionReader) snap(sigma float64) float64 {
	steps := r.flat.NoiseSchedule()
	if low, _ := r.flat.NoiseRange(); low < r.curve.Unit*steps.SigmaAt(1) {
		return sigma
	}
	return steps.SigmaAt(steps.StepOf(sigma))
}

// CheckScale reports whether the model has learned a noise level, which is in the data's units.
func (r *DimensionReader) CheckScale(sigma float64) error {
	// A scale is printed to three digits, and may be given back so.
	const rounding = 1.01
	if low, high := r.flat.NoiseRange(); !(sigma*rounding >= low && sigma <= high*rounding) {
		return BadRequest("scale", "must be from %.3g to %.3g, the noise levels that the model has learned", low, high)
	}
	return nil
}

// RowScale is the scale that PerRow would use for the one asked for, or for the result's steadiest if that is 0.
func (r *DimensionReader) RowScale(result *dimension.Result, asked float64) float64 {
	return r.rows.Unit * r.snap(cmp.Or(asked, result.SteadiestScale())/r.rows.Unit)
}

// PerRow gives the dimension at each point, at a scale in the data's units, and its standard error.
func (r *DimensionReader) PerRow(ctx context.Context, points cloud.Cloud, sigma float64) (cloud.Cloud, error) {
	if err := r.CheckScale(sigma); err != nil {
		return cloud.Cloud{}, err
	}
	clean, err := r.clean(ctx, points)
	if err != nil {
		return cloud.Cloud{}, err
	}
	locals, err := r.rows.Locals(ctx, clean, r.snap(sigma/r.rows.Unit))
	rows := cloud.Cloud{Dim: len(LocalColumns)}
	for _, local := range locals {
		rows.Coords = append(rows.Coords, local.Value, local.Error)
	}
	return rows, err
}

// WithLocals sets the answers of PerRow after the model's points, and names the columns.
func WithLocals(m Model, points, locals cloud.Cloud) (rows cloud.Cloud, names []string) {
	names = slices.Clone(BodyOf(m).Schema().Columns)
	for j := len(names); j < points.Dim; j++ {
		names = append(names, fmt.Sprintf("x%d", j+1))
	}
	rows.Dim = points.Dim + locals.Dim
	for i := range points.Len() {
		rows.Coords = append(append(rows.Coords, points.At(i)...), locals.At(i)...)
	}
	return rows, append(names, LocalColumns...)
}
