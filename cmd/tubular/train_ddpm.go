package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/exporter"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/trainer"
)

// trainDDPM measures the data, trains a denoiser, exports it and calibrates its sampler.
func trainDDPM(run *trainingRun) (*trainedModel, error) {
	if !slices.Contains([]string{"mlp", "unet"}, run.options.network) {
		return nil, fmt.Errorf("there is no network %q; use mlp or unet", run.options.network)
	}
	units, axes, err := chooseUnits(run.table.Points, run.options.raw)
	if err != nil {
		return nil, err
	}
	data := tube.Data{Points: units.FromData(run.table.Points), Axes: axes}
	if err := checkOneScaleFits(run.table, data, units); err != nil {
		return nil, err
	}
	geometry, err := measureGeometry(run, &data, units)
	if err != nil {
		return nil, err
	}
	denoising := trainer.NewUNet(data.Points.Dim)
	if run.options.network == "mlp" {
		denoising = trainer.NewMLP(data.Points, axes, data.Finest())
	}
	weights, err := run.fit(denoising.Job(run.split(data.Points)))
	if err != nil {
		return nil, err
	}
	onnx, difference, err := exporter.Export(exporter.Spec{
		Network:   denoising.Network,
		Weights:   weights,
		Signature: models.DenoiserSignature(data.Points.Dim),
		Examples:  denoiserExamples(data),
		Metadata:  map[string]string{"center": fmt.Sprint(units.Center), "scale": fmt.Sprint(units.Scale)},
	})
	if err != nil {
		return nil, err
	}
	schedule, err := calibrate(run, onnx, data, units)
	if err != nil {
		return nil, err
	}
	record := models.Training{Network: run.options.network, ExportError: difference}
	return &trainedModel{
		manifest: models.Manifest{Units: units, Geometry: geometry, Sampler: schedule, Training: record},
		files:    map[string][]byte{models.DenoiserFile: onnx},
	}, nil
}

// chooseUnits returns the model's units, and the points' principal axes in them.
func chooseUnits(points cloud.Cloud, raw bool) (models.Units, cloud.Axes, error) {
	axes, err := points.PrincipalAxes()
	if err != nil {
		return models.Units{}, axes, err
	}
	widest := axes.Spread[0]
	if widest == 0 {
		return models.Units{}, axes, errOnePoint
	}
	if raw {
		// The DDPM schedule runs from σ = 0.01 to 157, and the network computes in float32.
		if offset := max(slices.Max(axes.Mean), -slices.Min(axes.Mean)); widest < 0.02 || widest > 50 || offset > 50 {
			return models.Units{}, axes, fmt.Errorf("--raw needs data of about unit size near the origin, and this spreads %.3g at %.3g from it; leave out --raw", widest, offset)
		}
		return models.Units{Center: make([]float64, points.Dim), Scale: 1}, axes, nil
	}
	units := models.Units{Center: axes.Mean, Scale: widest}
	axes.Mean = make([]float64, points.Dim)
	for k := range axes.Spread {
		axes.Spread[k] /= widest
	}
	return units, axes, nil
}

// measureGeometry fills in the data's shape and radius, and returns the record of them.
func measureGeometry(run *trainingRun, data *tube.Data, units models.Units) (*models.Geometry, error) {
	if known := run.shape; known != nil {
		radius := known.Radius()
		data.Shape, data.Radius = units.ShapeFromData(known), radius/units.Scale
		return &models.Geometry{Shape: known.String(), Verdict: string(reach.Resolved), Radius: &radius, Dimension: known.IntrinsicDim()}, nil
	}
	measured, err := reach.Measure(run.cmd.Context(), data.Points, reach.Options{Progress: run.progress.update})
	if err != nil {
		// Data that cannot be measured can still be learned.
		return nil, run.cmd.Context().Err()
	}
	geometry := &models.Geometry{Verdict: string(measured.Verdict), Dimension: measured.Dimension}
	if measured.Radius != nil {
		data.Shape, data.Radius, data.Noise = measured.Shape(), *measured.Radius, measured.Noise
		geometry.Radius = new(units.Scale * data.Radius)
	}
	return geometry, nil
}

// denoiserExamples draws noised points and their levels, from the finest to well above the spread.
func denoiserExamples(data tube.Data) func(*rand.Rand, int) []cloud.Cloud {
	finest := data.Finest()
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

func calibrate(run *trainingRun, onnx []byte, data tube.Data, units models.Units) (*tube.Schedule, error) {
	session, err := models.CPU.NewSession(onnx, models.DenoiserSignature(data.Points.Dim))
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if run.table == run.drawn {
		// The start copies its points' chance unevenness, and a shape can give many more than were trained on.
		more := run.shape.Sample(max(shapePoints, min(500_000, 12_000_000/data.Points.Dim)), diffusion.Stream(run.seed(), shapeStream))
		data.Points = units.FromData(more)
	}
	return tube.Calibrate(run.cmd.Context(), models.NewDenoiser(session, data.Points.Dim), data, run.seed(), run.progress.update)
}
