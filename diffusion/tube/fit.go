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
	// mostFitted is the most calls whose plan is fitted; more are spread evenly.
	mostFitted = 7
)

// fit returns a plan of so many calls. It begins as DPM-Solver++, evenly spaced in log σ from the
// window's top to a tenth of the radius or less. Each setting then moves in turn, for as long as
// that brings a pilot run nearer to the fine-grained solution.
func (c *calibration) fit(ctx context.Context, calls int) (diffusion.Plan, error) {
	if calls > mostFitted {
		return diffusion.DPMSolver(diffusion.LogLevels(c.top, c.finest, calls)), nil
	}
	low := max(c.finest, min(c.judge.data.Radius/10, c.top/math.Pow(2, float64(calls-1))))
	plan := diffusion.DPMSolver(diffusion.LogLevels(c.top, low, calls))
	best, err := c.pilotMiss(ctx, plan)
	if err != nil {
		return nil, err
	}
	for _, stride := range []float64{1, 1, 0.5} {
		for i := calls - 1; i > 0; i-- {
			for _, adjust := range []adjustment{c.moveLevel, contract, extrapolate} {
				for _, step := range []float64{-stride, stride} {
					moves := 0
					for ; moves < 4; moves++ {
						trial := clonePlan(plan)
						if !adjust(trial, i, step) {
							break
						}
						miss, err := c.pilotMiss(ctx, trial)
						if err != nil {
							return nil, err
						}
						if miss > 0.998*best {
							break
						}
						plan, best = trial, miss
					}
					if moves > 0 {
						break
					}
				}
			}
		}
	}
	return plan, nil
}

// An adjustment changes call i, or the update that leads to it, by a step of about 1, and reports
// whether it could. The weights of an update always sum to 1, so a plan commutes with shifts.
type adjustment func(plan diffusion.Plan, i int, step float64) bool

// moveLevel changes the level of call i, and the noise that the updates on either side leave.
func (c *calibration) moveLevel(plan diffusion.Plan, i int, step float64) bool {
	level := min(c.top, max(c.finest, plan[i].Sigma*math.Exp(0.35*step)))
	ratio := level / plan[i].Sigma
	plan[i].Sigma = level
	scaleKeep(&plan[i-1], ratio)
	scaleKeep(&plan[i], 1/ratio)
	return ratio != 1
}

// contract leaves more or less noise than the next call is told of.
func contract(plan diffusion.Plan, i int, step float64) bool {
	scaleKeep(&plan[i-1], math.Exp(0.35*step))
	return true
}

func extrapolate(plan diffusion.Plan, i int, step float64) bool {
	weights := plan[i-1].Weights
	if len(weights) < 2 {
		return false
	}
	weights[0], weights[1] = weights[0]+0.15*step, weights[1]-0.15*step
	return true
}

func scaleKeep(update *diffusion.Update, factor float64) {
	update.Weights[0] += update.Keep * (1 - factor)
	update.Keep *= factor
}

func clonePlan(plan diffusion.Plan) diffusion.Plan {
	clone := slices.Clone(plan)
	for i := range clone {
		clone[i].Weights = slices.Clone(clone[i].Weights)
	}
	return clone
}

// pilotMiss says how far a few particles end from where the fine-grained solution takes them.
// A miss along the shape mostly swaps one good sample for another, so counts for less than one across it.
func (c *calibration) pilotMiss(ctx context.Context, plan diffusion.Plan) (float64, error) {
	const alongWeight = 0.1
	samples, err := c.sample(ctx, plan, pilotSize)
	if err != nil {
		return 0, err
	}
	along := 0.0
	for i := range pilotSize {
		along += floats.Distance(samples.At(i), c.fine.At(i), 2) / pilotSize
	}
	return math.Abs(c.judge.offShape(samples, 1)-c.pilotOffShape) + alongWeight*along, nil
}
