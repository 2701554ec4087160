package main

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/holdout"
	"github.com/tubular/tubular/geometry/principal"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/transport"
)

// A start is safe while it adds less than this share of the data's spread to the samples' sliced W1.
const safeHarm = 0.05

// startFindings are noise levels in model units, in the order of benchJacobian's columns. NaN is none.
type startFindings struct {
	peakShare       float64
	predicted, safe []float64
}

func studyStarts(ctx context.Context, c *phase.Case) (startFindings, error) {
	survey, err := phase.Survey(ctx, c.Subject, c.Options)
	if err != nil {
		return startFindings{}, err
	}
	trial, err := newStartTrial(ctx, c.Subject)
	if err != nil {
		return startFindings{}, err
	}
	twins, err := holdout.Find(ctx, trial.fitted, false)
	if err != nil {
		return startFindings{}, err
	}
	cells, err := diffusion.CellStart(trial.fitted, twins.Firsts(), trial.axes, diffusion.Stream(1, 1))
	if err != nil {
		return startFindings{}, err
	}
	sigmaOf := func(at *phase.Level) float64 {
		if at == nil {
			return math.NaN()
		}
		return at.Sigma / c.Subject.Scale
	}
	found := startFindings{predicted: []float64{math.NaN(), sigmaOf(survey.Ridges.Onset), trial.axes.Spread[0], 1.5 * cells.CellWidth()}}
	for _, point := range survey.Ridges.Curve {
		found.peakShare = max(found.peakShare, point.Share)
	}
	if len(survey.Tubes) > 0 {
		for _, crossing := range survey.Tubes[0].Crossings {
			if crossing.Share == 0.5 {
				found.predicted[0] = sigmaOf(crossing.Forward)
			}
		}
	}
	for _, start := range []diffusion.Start{diffusion.StandardStart(trial.fitted.Dim), diffusion.GaussianStart(trial.axes), cells} {
		safe, err := trial.latestSafe(start)
		if err != nil {
			return found, err
		}
		found.safe = append(found.safe, safe)
	}
	return found, nil
}

// A startTrial fits starts to some points of the data, and judges their samples on as many others.
type startTrial struct {
	ctx             context.Context
	denoiser        diffusion.Denoiser
	fitted, heldOut cloud.Cloud
	axes            cloud.Axes
	// floor is the sliced W1 between the two sets, and spread the root mean square along any direction.
	floor, spread float64
}

func newStartTrial(ctx context.Context, subject phase.Subject) (*startTrial, error) {
	const drawn = 10_000
	points := subject.Sample
	if points.Len() == 0 {
		points = subject.Draw(drawn, diffusion.Stream(1, 0))
	}
	points = schema.Units{Center: subject.Center, Scale: subject.Scale}.FromData(points)
	half := points.Len() / 2
	t := &startTrial{ctx: ctx, denoiser: subject.Denoiser, fitted: points.Head(half), heldOut: points.Slice(half, 2*half)}
	var err error
	t.axes, err = principal.Leading(ctx, t.fitted, points.Dim)
	if err != nil {
		return nil, err
	}
	t.spread = floats.Norm(t.axes.Spread, 2) / math.Sqrt(float64(points.Dim))
	t.floor, err = t.sliced(t.fitted)
	return t, err
}

func (t *startTrial) sliced(samples cloud.Cloud) (float64, error) {
	const directions = 48
	return transport.Sliced(t.ctx, samples, t.heldOut, directions, 1)
}

// harm is the sliced W1 of DPM-Solver++'s samples from a start at sigma, over the floor and as a share of the spread.
func (t *startTrial) harm(start diffusion.Start, sigma float64) (float64, error) {
	const strideRatio = 1.5
	low := diffusion.SigmaAt(1)
	calls := 1 + int(math.Ceil(math.Log(sigma/low)/math.Log(strideRatio)))
	sampler := diffusion.Sampler{Start: start, Plan: diffusion.DPMSolver(diffusion.LogLevels(sigma, low, calls))}
	samples, err := sampler.Sample(t.ctx, t.denoiser, 7, 0, t.heldOut.Len())
	if err != nil {
		return 0, err
	}
	sliced, err := t.sliced(samples)
	return math.Sqrt(max(sliced*sliced-t.floor*t.floor, 0)) / t.spread, err
}

// latestSafe halves or doubles σ until the harm crosses safeHarm, and interpolates. It is NaN where
// a start is safe, or harmful, at every level.
func (t *startTrial) latestSafe(start diffusion.Start) (float64, error) {
	sigma := t.axes.Spread[0] / 2
	harm, err := t.harm(start, sigma)
	if err != nil {
		return 0, err
	}
	factor := 0.5
	if harm > safeHarm {
		factor = 2
	}
	for next := sigma * factor; next > diffusion.SigmaAt(1) && next < diffusion.SigmaAt(diffusion.Steps); next *= factor {
		nextHarm, err := t.harm(start, next)
		if err != nil {
			return 0, err
		}
		if (nextHarm > safeHarm) != (harm > safeHarm) {
			return sigma * math.Pow(factor, (safeHarm-harm)/(nextHarm-harm)), nil
		}
		sigma, harm = next, nextHarm
	}
	return math.NaN(), nil
}
