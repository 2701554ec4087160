package tube

import (
	"context"
	"math"
	"time"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// A Network is a denoiser that was trained elsewhere, on data that need not be known.
type Network struct {
	Dim int
	// Classes counts the values of its class input, or is 0.
	Classes int
	// Denoiser takes the class of each row that it will be given, or nil if there are no classes.
	Denoiser func(labels []int) diffusion.Denoiser
	// Steps are the levels at which it may be called.
	Steps diffusion.NoiseSchedule
	// Low and High, if they differ, are what its samples will be clamped to, as an image's pixels are. Errors
	// beyond them are not counted, or the few samples that overshoot by far would decide every fit.
	Low, High float64
}

func (n Network) clamp(samples cloud.Cloud) {
	if n.Low == n.High {
		return
	}
	for k, v := range samples.Coords {
		samples.Coords[k] = min(max(v, n.Low), n.High)
	}
}

// labels deals the classes out evenly to the n samples from number first on.
func (n Network) labels(first, count int) []int {
	if n.Classes == 0 {
		return nil
	}
	// A few samples of many classes should not all come from the first.
	order := diffusion.Stream(0, -1).Perm(n.Classes)
	labels := make([]int, count)
	for i := range labels {
		labels[i] = order[(first+i)%n.Classes]
	}
	return labels
}

// FinePlan solves the flow from a level down to the first step, in so many calls or as many as there are steps.
func FinePlan(steps diffusion.NoiseSchedule, top float64, calls int) diffusion.Plan {
	return solveFinely(steps.Snap(diffusion.LogLevels(top, steps.SigmaAt(1), min(calls, steps.StepOf(top)))))
}

// solveFinely takes the highest order that is stable on so many levels.
func solveFinely(levels []float64) diffusion.Plan {
	const leastForThirdOrder = 16
	if len(levels) < leastForThirdOrder {
		return diffusion.DPMSolver(levels)
	}
	return diffusion.Adams(levels, 3)
}

func standardNoise(seed uint64, first, n, dim int) cloud.Cloud {
	noise := cloud.New(n, dim)
	for i, stream := range diffusion.Streams(seed, first, n) {
		for j := range dim {
			noise.At(i)[j] = stream.NormFloat64()
		}
	}
	return noise
}

// A Budget is so many network calls, each on one row, or else the time until a deadline.
type Budget struct {
	Calls    int
	Deadline time.Time
}

// A meter counts what has been spent of a budget.
type meter struct {
	Budget
	began time.Time
	spent int
}

// left is the number of calls that remain, at the pace so far.
func (m *meter) left() float64 {
	if m.Calls > 0 {
		return float64(m.Calls - m.spent)
	}
	return float64(m.spent) * time.Until(m.Deadline).Seconds() / math.Max(time.Since(m.began).Seconds(), 1e-9)
}

// A metered denoiser charges its calls to a meter, and stops with its context.
type metered struct {
	diffusion.Denoiser
	meter *meter
	ctx   context.Context
}

func (m metered) Denoise(dst, x cloud.Cloud, sigma float64) error {
	if err := m.ctx.Err(); err != nil {
		return err
	}
	m.meter.spent += x.Len()
	return m.Denoiser.Denoise(dst, x, sigma)
}
