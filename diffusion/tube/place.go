package tube

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
)

const (
	pilotSize = 1024
	// mostPlaced is the most calls whose levels are placed one by one; more are spread evenly.
	mostPlaced = 8
	// leastRatio keeps two levels far enough apart to extrapolate from.
	leastRatio = 1.2
)

// place chooses the levels of so many calls. The first is the window's top. The others start
// evenly spaced in log σ down to a tenth of the radius, and then each moves in turn for as long as
// that brings a pilot run nearer to the fine-grained solution.
func (c *calibration) place(ctx context.Context, calls int) (diffusion.Plan, error) {
	if calls > mostPlaced {
		return diffusion.DPMSolver(diffusion.LogLevels(c.top, c.finest, calls)), nil
	}
	low := max(c.finest, min(c.judge.data.Radius/10, c.top/math.Pow(3, float64(calls-1))))
	levels := diffusion.LogLevels(c.top, low, calls)
	best, err := c.pilotMiss(ctx, levels)
	if err != nil {
		return nil, err
	}
	for _, factor := range []float64{1.7, 1.3} {
		for i := calls - 1; i > 0; i-- {
			for _, move := range []float64{1 / factor, factor} {
				for trial := c.moved(levels, i, move); trial != nil; trial = c.moved(levels, i, move) {
					miss, err := c.pilotMiss(ctx, trial)
					if err != nil {
						return nil, err
					}
					if miss >= best {
						break
					}
					levels, best = trial, miss
				}
			}
		}
	}
	return diffusion.DPMSolver(levels), nil
}

// moved returns the levels with level i multiplied by factor, or nil where it cannot move.
func (c *calibration) moved(levels []float64, i int, factor float64) []float64 {
	trial := slices.Clone(levels)
	trial[i] = max(c.finest, factor*levels[i])
	if trial[i] == levels[i] || leastRatio*trial[i] > levels[i-1] || (i+1 < len(levels) && trial[i] < leastRatio*levels[i+1]) {
		return nil
	}
	return trial
}

// pilotMiss says how far a few particles end from where the fine-grained solution takes them.
// A miss along the shape mostly swaps one good sample for another, so counts for less than one across it.
func (c *calibration) pilotMiss(ctx context.Context, levels []float64) (float64, error) {
	const alongWeight = 0.1
	samples, err := c.sample(ctx, diffusion.DPMSolver(levels), pilotSize)
	if err != nil {
		return 0, err
	}
	along := 0.0
	for i := range pilotSize {
		along += floats.Distance(samples.At(i), c.fine.At(i), 2) / pilotSize
	}
	return math.Abs(c.judge.offShape(samples, 1)-c.pilotOffShape) + alongWeight*along, nil
}
