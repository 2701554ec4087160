package tube

import (
	"context"

	"github.com/tubular/tubular/diffusion"
)

// Calibrate builds the schedule for a denoiser of the data. progress may be nil.
func Calibrate(_ context.Context, _ diffusion.Denoiser, data Data, _ uint64, _ func(stage string, done float64)) (*Schedule, error) {
	axes, err := data.Points.PrincipalAxes()
	if err != nil {
		return nil, err
	}
	plan := diffusion.DPMSolver(diffusion.LogLevels(2*axes.Spread[0], data.Finest(), 12))
	return &Schedule{Calls: len(plan), Finest: data.Finest(), Start: diffusion.GaussianStart(axes), Rungs: []Rung{{Plan: plan}}}, nil
}
