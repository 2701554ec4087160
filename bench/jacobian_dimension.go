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
func benchJacobianDimension(ctx context.Context, _ []string) error {
	printHeader("Subject", "Truth", "Found", "Interval", "A point's error", "With the trace at the clean point", "And the squared score (FLIPD)")
	return eachJacobianSubject(ctx, nil, func(lab lab, subject jacobianSubject) error {
		if subject.dimension == 0 {
			return nil
		}
		reading, err := subject.readDimension(lab)
		if err != nil {
			return err
		}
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
	const points, budget = 200, 120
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
		sigma := scale.Scale / r.reader.Unit
		noised, err := r.reader.Locals(ctx, r.clean, sigma)
		if err != nil {
			return errors, err
		}
		j, err := jacobian.At(ctx, r.reader.Denoiser, r.clean, sigma)
		if err != nil {
			return errors, err
		}
		traces, err := j.Trace(diffusion.Streams(1, 0, r.clean.Len()), jacobian.DefaultProducts)
		if err != nil {
			return errors, err
		}
		for i, trace := range traces {
			pull := floats.Distance(j.Denoised().At(i), r.clean.At(i), 2) / sigma
			for k, found := range []float64{noised[i].Value, trace.Value, trace.Value + pull*pull} {
				squares[k] = append(squares[k], (found-truth)*(found-truth))
			}
		}
	}
	for k := range errors {
		errors[k] = math.Sqrt(stat.Mean(squares[k], nil))
	}
	return errors, nil
}
