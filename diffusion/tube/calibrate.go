package tube

import (
	"context"
	"fmt"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

const (
	referenceCalls, fineCalls = 32, 16
	mostDataPoints            = 50_000
	// smoothCells is the start's least noise level, in cell widths w. Along a line, equal cells
	// under noise σ leave a ripple in the density of 2·exp(−π²(1 + σ²/w²)/6), which is then 1%.
	smoothCells = 1.5
)

var ladder = []int{1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 16, 20, 25}

type calibration struct {
	denoiser diffusion.Denoiser
	judge    *judge
	seed     uint64
	// n is the number of samples behind each measurement.
	n     int
	start diffusion.Start
	// The window runs from top down to finest at most.
	top, finest float64
	// fine is the fine-grained solution across the window, from the same particles as every plan.
	fine cloud.Cloud
	// pilotOffShape is the distance from the shape that a pilot run aims for.
	pilotOffShape float64
}

// Calibrate builds the schedule for a denoiser of the data. progress may be nil.
func Calibrate(ctx context.Context, denoiser diffusion.Denoiser, data Data, seed uint64, progress func(stage string, done float64)) (*Schedule, error) {
	if progress == nil {
		progress = func(string, float64) {}
	}
	progress("calibrating the sampler", 0)
	random := diffusion.Stream(seed, -1)
	order := random.Perm(data.Points.Len())
	c := &calibration{denoiser: denoiser, seed: seed, finest: data.Finest()}
	var err error
	if c.start, err = diffusion.CellStart(data.Points, data.Axes, random); err != nil {
		return nil, err
	}
	data.Points = data.Points.Pick(order[:min(len(order), mostDataPoints)])
	c.judge = newJudge(data)
	c.n = max(4*pilotSize, min(20_000, 8*len(order), 1_280_000/data.Points.Dim))

	fromNoise := diffusion.DPMSolver(diffusion.KarrasLevels(diffusion.SigmaAt(diffusion.Steps), c.finest, referenceCalls))
	_, reference, err := c.measure(ctx, fromNoise)
	if err != nil {
		return nil, err
	}
	wanted, err := c.openWindow(ctx, reference)
	if err != nil {
		return nil, err
	}
	schedule := &Schedule{Finest: c.finest, Reference: reference, Start: c.start}
	for i, calls := range ladder {
		progress(fmt.Sprintf("calibrating the sampler: %d calls", calls), 0.4+0.6*float64(i)/float64(i+2))
		plan, err := c.fit(ctx, calls)
		if err != nil {
			return nil, err
		}
		samples, quality, err := c.measure(ctx, plan)
		if err != nil {
			return nil, err
		}
		schedule.Rungs = append(schedule.Rungs, Rung{Quality: quality, Plan: plan})
		if wanted.keptBy(quality, samples) {
			schedule.Calls = calls
			return schedule, nil
		}
	}
	schedule.Calls, schedule.Rungs = referenceCalls, append(schedule.Rungs, Rung{Quality: reference, Plan: fromNoise})
	return schedule, nil
}

// openWindow finds the lowest start from which a fine-grained solution is as near the data as the
// reference, and returns the standard that the two set.
func (c *calibration) openWindow(ctx context.Context, reference Quality) (standard, error) {
	floor, err := c.judge.samplingFloor(ctx, c.n)
	if err != nil {
		return standard{}, err
	}
	// Two runs of perfect samplers differ by up to about half the floor.
	allowed := max(reference.SlicedW1, floor) + floor/2
	var quality Quality
	for c.top = max(smoothCells*c.start.CellWidth(), 4*c.finest); ; c.top *= 2 {
		if c.fine, quality, err = c.measure(ctx, diffusion.DPMSolver(diffusion.LogLevels(c.top, c.finest, fineCalls))); err != nil {
			return standard{}, err
		}
		if quality.SlicedW1 <= allowed || c.top > 8*c.judge.data.spread() {
			break
		}
	}
	wanted := newStandard(c.judge, reference, quality, c.fine)
	c.pilotOffShape = c.judge.offShape(c.fine.Head(pilotSize), 1)
	if wanted.leastOffShape < quality.OffShape/2 {
		// The data lies on its shape, so nearer is always better.
		c.pilotOffShape = 0
	}
	return wanted, nil
}

func (c *calibration) sample(ctx context.Context, plan diffusion.Plan, n int) (cloud.Cloud, error) {
	return diffusion.Sampler{Start: c.start, Plan: plan}.Sample(ctx, c.denoiser, c.seed, 0, n)
}

func (c *calibration) measure(ctx context.Context, plan diffusion.Plan) (cloud.Cloud, Quality, error) {
	samples, err := c.sample(ctx, plan, c.n)
	if err != nil {
		return samples, Quality{}, err
	}
	quality, err := c.judge.quality(ctx, samples)
	return samples, quality, err
}
