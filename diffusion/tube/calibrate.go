package tube

import (
	"context"
	"fmt"
	"time"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/holdout"
)

const (
	// The reference runs from pure noise, and the fine solution from the start. Twice as many calls
	// change neither by more than the noise in their measurement.
	referenceCalls, fineCalls = 32, 16
	// mostDataPoints puts the data's own sampling error below that of the samples set against it.
	mostDataPoints = 50_000
	// smoothCells is the start's least noise level, in cell widths w. Along a line, equal cells
	// under noise σ leave a ripple in the density of 2·exp(−π²(1 + σ²/w²)/6), which is then 1%.
	smoothCells = 1.5
	// The window spans at least a factor of narrowestWindow. It need not begin above highestStart
	// spreads, where the data is a Gaussian.
	narrowestWindow, highestStart = 4, 8
)

// ladder lists the numbers of calls that are tried.
var ladder = []int{1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 16, 20, 25}

type calibration struct {
	effort
	denoiser diffusion.Denoiser
	judge    *judge
	seed     uint64
	start    diffusion.Start
	// The window runs from top down to finest at most.
	top, finest float64
	// fine is the fine-grained solution across the window, from the same particles as every plan.
	fine cloud.Cloud
	// pilotOffShape is the distance from the shape that a pilot run aims for.
	pilotOffShape float64
}

// Calibrate builds the schedule for a denoiser of the data. progress may be nil.
func Calibrate(ctx context.Context, denoiser diffusion.Denoiser, data Data, seed uint64, progress func(stage string, done float64)) (*Schedule, error) {
	return CalibrateBy(ctx, time.Time{}, denoiser, data, seed, progress)
}

// CalibrateBy is Calibrate that ends at about a deadline, unless that is zero. Short of time, it
// measures on fewer samples, and then settles for a plan of more calls.
func CalibrateBy(ctx context.Context, deadline time.Time, denoiser diffusion.Denoiser, data Data, seed uint64, progress func(stage string, done float64)) (*Schedule, error) {
	if progress == nil {
		progress = func(string, float64) {}
	}
	progress("calibrating the sampler", 0)
	c, err := newCalibration(ctx, denoiser, data, seed)
	if err != nil {
		return nil, err
	}
	if err := c.pace(ctx, deadline); err != nil {
		return nil, err
	}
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
		if c.overdue() && calls != fineCalls {
			continue
		}
		progress(fmt.Sprint("calibrating the sampler: ", diffusion.Calls(calls)), float64(i+1)/float64(i+3))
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
	schedule.Calls = referenceCalls
	schedule.Rungs = append(schedule.Rungs, Rung{Quality: reference, Plan: fromNoise})
	return schedule, nil
}

func newCalibration(ctx context.Context, denoiser diffusion.Denoiser, data Data, seed uint64) (*calibration, error) {
	if data.Distinct == nil {
		twins, err := holdout.Find(ctx, data.Points, false)
		if err != nil {
			return nil, err
		}
		data.Distinct = twins.Firsts()
	}
	random := diffusion.Stream(seed, -1)
	order := random.Perm(data.Points.Len())
	start, err := diffusion.CellStart(data.Points, data.Distinct, data.Axes, random)
	if err != nil {
		return nil, err
	}
	c := &calibration{effort: fullEffort(data.Points), denoiser: denoiser, seed: seed, start: start, finest: data.Finest()}
	data.Points = data.Points.Pick(order[:min(len(order), mostDataPoints, mostDataNumbers/data.Points.Dim)])
	c.judge = newJudge(data)
	return c, nil
}

// openWindow finds the lowest start from which a fine-grained solution is as near the data as the
// reference, and returns the standard that the two set.
func (c *calibration) openWindow(ctx context.Context, reference Quality) (standard, error) {
	floor, err := c.judge.samplingFloor(ctx, c.samples)
	if err != nil {
		return standard{}, err
	}
	// Two runs of perfect samplers differ by up to about half the floor.
	allowed := max(reference.SlicedW1, floor) + floor/2
	highest := highestStart * c.judge.data.spread()
	var quality Quality
	for c.top = max(smoothCells*c.start.CellWidth(), narrowestWindow*c.finest); ; c.top *= 2 {
		c.fine, quality, err = c.measure(ctx, diffusion.DPMSolver(diffusion.LogLevels(c.top, c.finest, fineCalls)))
		if err != nil {
			return standard{}, err
		}
		if quality.SlicedW1 <= allowed || c.top > highest {
			break
		}
		if c.overdue() {
			c.top = highest
		}
	}
	wanted := newStandard(c.judge, reference, quality, c.fine)
	c.pilotOffShape = c.judge.offShape(c.fine.Head(c.pilots), 1)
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
	samples, err := c.sample(ctx, plan, c.samples)
	if err != nil {
		return samples, Quality{}, err
	}
	quality, err := c.judge.quality(ctx, samples)
	return samples, quality, err
}
