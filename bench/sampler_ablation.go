package main

import (
	"context"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/models"
)

// benchAblation takes the tube sampler apart, on the network of the ready-trained doughnut.
func benchAblation(ctx context.Context, _ []string) error {
	const calls, peerCalls = 4, 20
	model, err := models.OpenReady("doughnut")
	if err != nil {
		return err
	}
	defer model.Close()
	denoiser, err := model.(models.Flat).Denoiser()
	if err != nil {
		return err
	}
	torus, err := shape.Parse(model.Info().Geometry.Shape)
	if err != nil {
		return err
	}
	split, units := drawnSplit(torus), model.Schema().Units
	whole := tube.Data{Points: units.FromData(split.training), Shape: units.ShapeFromData(torus), Radius: torus.Radius() / units.Scale}
	if whole.Axes, err = whole.Points.PrincipalAxes(); err != nil {
		return err
	}
	oneGaussian, shapeless, inflated := whole, whole, whole
	oneGaussian.Distinct = []int{0}
	shapeless.Shape, shapeless.Radius = nil, 0
	inflated.Radius *= 100
	var fitted []diffusion.Sampler
	for _, data := range []tube.Data{whole, oneGaussian, shapeless, inflated} {
		schedule, err := tube.Calibrate(ctx, denoiser, data, 1, nil)
		if err != nil {
			return err
		}
		fitted = append(fitted, schedule.Sampler(min(calls, schedule.Calls)))
	}
	start, top, noise := fitted[0].Start, fitted[0].Plan[0].Sigma, diffusion.SigmaAt(diffusion.Steps)
	printHeader("Sampler", "Calls", "Sliced W1", "Off the shape")
	for _, row := range []struct {
		name string
		diffusion.Sampler
	}{
		{"DPM-Solver++ from pure noise", diffusion.Sampler{Start: diffusion.StandardStart(3), Plan: diffusion.DPMSolver(diffusion.KarrasLevels(noise, whole.Finest(), peerCalls))}},
		{"The mixture start alone", diffusion.Sampler{Start: start}},
		{"The mixture start, and plain DPM-Solver++", diffusion.Sampler{Start: start, Plan: diffusion.DPMSolver(diffusion.LogLevels(top, whole.Finest(), calls))}},
		{"One Gaussian as the start, and a fitted plan", fitted[1]},
		{"The mixture start, and a plan fitted without the shape", fitted[2]},
		{"The default, with the radius multiplied by 100", fitted[3]},
		{"The default", fitted[0]},
	} {
		found, err := split.score(ctx, func(seed int) (cloud.Cloud, error) {
			if row.Plan == nil {
				return units.ToData(row.Start.Draw(diffusion.Streams(uint64(100+seed), 0, qualitySamples), 0)), nil
			}
			samples, err := row.Sample(ctx, denoiser, uint64(100+seed), 0, qualitySamples)
			return units.ToData(samples), err
		})
		if err != nil {
			return err
		}
		printRow(row.name, len(row.Plan), found.sliced, found.off)
	}
	return nil
}
