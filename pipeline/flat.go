package pipeline

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/exporter"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/tubemetrics"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
	"github.com/tubular/tubular/trainer"
)

// Flat is the recipe of a diffusion in flat space, the kind ddpm.
type Flat struct {
	// Network is mlp, or unet for the 1-D U-Net of "The Geometry of Phase Transitions in Diffusion Models".
	Network string
	// Raw trains in the data's own units, neither centred nor scaled.
	Raw bool
}

func (f Flat) complete() (Recipe, error) {
	err := choose("network", &f.Network, "mlp", "unet")
	return f, err
}

func (Flat) read(*dataset) error { return nil }

// learn measures the data, trains a denoiser, exports it and calibrates its sampler.
func (f Flat) learn(ctx context.Context, r *run, source dataset) (*trained, error) {
	r.Progress("finding the principal axes", 0)
	data, units, err := inModelUnits(ctx, source.Table, networkAxes(source.Points.Dim), f.Raw)
	if err != nil {
		return nil, err
	}
	geometry, err := r.measure(ctx, source, &data, units)
	if err != nil {
		return nil, err
	}
	if data.Radius > 0 {
		r.closing.tube = &tubemetrics.Tube{Shape: data.Shape, Verdict: reach.Resolved, Radius: new(data.Radius)}
		r.closing.units = units
	}
	training, heldOut, err := r.split(ctx, source, data.Points, data.Shape == nil)
	if err != nil {
		return nil, err
	}
	data.Distinct = r.groups.Firsts()
	if r.checkpoint.Finest == 0 {
		r.checkpoint.Finest = data.Finest()
	}
	denoising := trainer.NewUNet(data.Points.Dim)
	if f.Network == "mlp" {
		denoising = trainer.NewCorrector(data.Points.Pick(data.Distinct), data.Axes, r.checkpoint.Finest, trainer.Layout{Grid: source.grid})
	}
	weights, err := r.fit(ctx, denoising.Job(training, heldOut))
	if err != nil {
		return nil, err
	}
	network, difference, err := exporter.Export(exporter.Spec{
		Network:   denoising.Network,
		Weights:   weights,
		Signature: flat.DenoiserSignature(data.Points.Dim),
		Examples:  denoiserExamples(data, r.checkpoint.Finest),
		Metadata:  map[string]string{"center": fmt.Sprint(units.Center), "scale": fmt.Sprint(units.Scale)},
	})
	if err != nil {
		return nil, err
	}
	var schedule *tube.Schedule
	if source.grid != nil {
		schedule, err = r.distil(ctx, network, data.Points.Dim, 0, r.checkpoint.Step*denoising.BatchSize)
	} else {
		schedule, err = r.calibrate(ctx, network, data)
	}
	if err != nil {
		return nil, err
	}
	record := models.Training{Network: denoiserName(f.Network, source.grid), ExportError: difference}
	manifest, err := r.describe(flat.Kind, source, r.checkpoint, record, flat.Details{Units: units, Sampler: schedule})
	manifest.Geometry = geometry
	return &trained{manifest: manifest, files: map[string][]byte{flat.DenoiserFile: network}}, err
}

// denoiserName is that of the network that a recipe's becomes, on a grid of latents or on none.
func denoiserName(network string, grid *latent.Grid) string {
	if grid != nil && network == "mlp" {
		return models.GridDenoiser
	}
	return network
}

// networkAxes is the number of principal axes along which the network corrects the data's Gaussian.
// Finding all of them takes seconds at mostExactAxes, and minutes at four times that.
func networkAxes(dim int) int {
	const mostExactAxes, leadingAxes = 1024, 256
	if dim <= mostExactAxes {
		return dim
	}
	return leadingAxes
}

// measure fills in the data's shape and radius, and returns the record of them, or nil.
func (r *run) measure(ctx context.Context, source dataset, data *tube.Data, units schema.Units) (*models.Geometry, error) {
	if known := source.shape; known != nil {
		radius := known.Radius()
		data.Shape, data.Radius = units.ShapeFromData(known), radius/units.Scale
		return &models.Geometry{
			Shape: known.String(), Verdict: string(reach.Resolved),
			Radius: &radius, Dimension: known.IntrinsicDim(),
		}, nil
	}
	if source.grid != nil {
		// Hundreds of latents, each with its posterior's noise, lie on no thin shape.
		return nil, nil
	}
	limited, stop := r.stage.forMeasuring(ctx)
	defer stop()
	r.Progress("measuring", 0)
	measured, err := reach.Measure(limited, data.Points, reach.Options{Progress: r.Progress, UnlikeUnits: source.HasUnlikeUnits()})
	if err != nil {
		if ctx.Err() == nil && limited.Err() != nil {
			r.Note("there was no time to measure the data's radius; 'tubular radius' does, as would a larger budget")
		}
		// Data that cannot be measured can still be learned.
		return nil, ctx.Err()
	}
	geometry := &models.Geometry{Verdict: string(measured.Verdict), Dimension: measured.Dimension}
	if measured.Radius != nil {
		data.Shape, data.Radius, data.Noise = measured.Shape(), *measured.Radius, measured.Noise
		geometry.Radius = new(units.Scale * data.Radius)
	}
	return geometry, nil
}

// denoiserExamples draws noised points and their levels, from the finest to well above the spread.
func denoiserExamples(data tube.Data, finest float64) func(*rand.Rand, int) []cloud.Cloud {
	return func(random *rand.Rand, n int) []cloud.Cloud {
		x, sigma := cloud.New(n, data.Points.Dim), cloud.New(n, 1)
		for i := range n {
			sigma.Coords[i] = finest * math.Pow(5*data.Axes.Spread[0]/finest, random.Float64())
			for j, v := range data.Points.At(random.IntN(data.Points.Len())) {
				x.At(i)[j] = v + sigma.Coords[i]*random.NormFloat64()
			}
		}
		return []cloud.Cloud{x, sigma}
	}
}
