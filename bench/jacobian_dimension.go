package main

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/exact"
	"github.com/tubular/tubular/diffusion/jacobian"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/dimension"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/models"
)

// benchJacobianDimension sets the dimension that a denoiser shows beside the true one. For single points it
// compares three estimators by their root mean square error over the scales of the plateau.
func benchJacobianDimension(ctx context.Context, args []string) error {
	if len(args) > 0 {
		printHeader("Model", "σ", "Dimension", "With the trace at the clean point", "And the squared score (FLIPD)")
		return eachJacobianSubject(ctx, args, compareEstimators)
	}
	printHeader("Subject", "Truth", "Found", "Interval", "A point's error", "With the trace at the clean point", "And the squared score (FLIPD)")
	return eachJacobianSubject(ctx, nil, func(lab lab, subject jacobianSubject) error {
		if subject.dimension == 0 {
			return nil
		}
		reading, err := subject.readDimension(lab)
		if err != nil {
			return err
		}
		reading.reader.Draws = models.RowDraws
		misses, err := reading.pointErrors(ctx, float64(subject.dimension))
		interval := fmt.Sprintf("%.3g to %.3g", reading.Interval[0], reading.Interval[1])
		printRow(subject.name(), subject.dimension, reading.Dimension, interval, misses[0], misses[1], misses[2])
		reading.close()
		return err
	})
}

// A dimensionReading is a curve, with the denoiser that gave it and some points in its units.
type dimensionReading struct {
	*dimension.Result
	reader jacobian.Reader
	clean  cloud.Cloud
	close  func()
}

func (s jacobianSubject) readDimension(lab lab) (dimensionReading, error) {
	const points, budget = 100, 120
	if s.spec != "" {
		known, err := shape.ParseIn(s.spec, s.ambient)
		if err != nil {
			return dimensionReading{}, err
		}
		reader, clean := jacobian.Reader{Denoiser: exact.OfShape(known), Unit: 1, Seed: 1}, known.Sample(points, diffusion.Stream(1, -1))
		result, err := reader.Curve(lab.ctx, clean, diffusion.LogLevels(0.01, 1.28, 8))
		return dimensionReading{result, reader, clean, func() {}}, err
	}
	model, split, err := s.train(lab)
	if err != nil {
		return dimensionReading{}, err
	}
	whole, err := models.NewDimensionReader(model, 1, budget, nil)
	if err != nil {
		return dimensionReading{}, err
	}
	result, err := whole.Measure(lab.ctx, split.heldOut)
	if err != nil {
		return dimensionReading{}, err
	}
	denoiser, err := model.(models.Flat).Denoiser()
	reader := jacobian.Reader{Denoiser: denoiser, Unit: model.Schema().Scale, Seed: 1}
	return dimensionReading{result, reader, model.Schema().FromData(split.heldOut.Head(points)), model.Close}, err
}

func (r dimensionReading) pointErrors(ctx context.Context, truth float64) (errors [3]float64, _ error) {
	var squares [3][]float64
	for _, scale := range r.Scales {
		if !scale.OnPlateau {
			continue
		}
		estimates, err := threeEstimates(ctx, r.reader, r.clean, scale.Scale/r.reader.Unit)
		if err != nil {
			return errors, err
		}
		for k, values := range estimates {
			for _, found := range values {
				squares[k] = append(squares[k], (found-truth)*(found-truth))
			}
		}
	}
	for k := range errors {
		errors[k] = math.Sqrt(stat.Mean(squares[k], nil))
	}
	return errors, nil
}

// threeEstimates gives each point's dimension as Tubular reads it, by the trace at the clean point, and by FLIPD.
func threeEstimates(ctx context.Context, reader jacobian.Reader, clean cloud.Cloud, sigma float64) (estimates [3][]float64, _ error) {
	noised, err := reader.Locals(ctx, clean, sigma)
	if err != nil {
		return estimates, err
	}
	j, err := jacobian.At(ctx, reader.Denoiser, clean, sigma)
	if err != nil {
		return estimates, err
	}
	traces, err := j.Trace(diffusion.Streams(1, 0, clean.Len()), jacobian.DefaultProducts)
	for i, trace := range traces {
		pull := floats.Distance(j.Denoised().At(i), clean.At(i), 2) / sigma
		for k, found := range []float64{noised[i].Value, trace.Value, trace.Value + pull*pull} {
			estimates[k] = append(estimates[k], found)
		}
	}
	return estimates, err
}

// compareEstimators prints the estimators' means at a few samples of a model whose true dimension is unknown.
func compareEstimators(lab lab, subject jacobianSubject) error {
	const points = 10
	model, err := subject.open(lab)
	if err != nil {
		return err
	}
	defer model.Close()
	flat, err := models.FlatOf(model)
	if err != nil {
		return err
	}
	sampler, err := flat.NewSampler(models.Request{})
	if err != nil {
		return err
	}
	samples, err := sampler.Sample(lab.ctx, 1, points)
	if err != nil {
		return err
	}
	reader := jacobian.Reader{Products: jacobian.LeastProducts, Seed: 2}
	reader.Denoiser, err = flat.Denoiser()
	if err != nil {
		return err
	}
	for _, sigma := range flat.NoiseSchedule().Snap(diffusion.LogLevels(2.56, 0.01, 5)) {
		found, err := threeEstimates(lab.ctx, reader, flat.Schema().FromData(samples), sigma)
		if err != nil {
			return err
		}
		printRow(subject.name(), sigma, stat.Mean(found[0], nil), stat.Mean(found[1], nil), stat.Mean(found[2], nil))
	}
	return nil
}
