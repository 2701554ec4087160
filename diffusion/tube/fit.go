package tube

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
)

const (
	// mostFitted is the most calls whose plan is fitted. More gain little, and are spread evenly.
	mostFitted = 7
	// A step of 1 scales a noise level by exp(levelStep), which is about √2, or moves weightStep
	// of an update from one answer to another. Either changes a pilot run by a few percent.
	levelStep, weightStep = 0.35, 0.15
	// mostMoves bounds one setting's moves in a sweep, so that the others can follow it.
	mostMoves = 4
	// leastGain is the share of the miss that a move must save, as smaller gains fit only the pilots' chance.
	leastGain = 0.002
	// alongWeight discounts a miss along the shape, which mostly swaps one good sample for another.
	alongWeight = 0.1
)

// sweeps holds the step of each pass over the settings. The last one refines.
var sweeps = []float64{1, 1, 0.5}

// A trial is a plan and its pilot run's miss.
type trial struct {
	plan diffusion.Plan
	miss float64
}

// fit returns a plan of so many calls. It begins as DPM-Solver++, evenly spaced in log σ from the
// window's top. Each setting then moves in turn, for as long as that brings a pilot run nearer to
// the fine-grained solution.
func (c *calibration) fit(ctx context.Context, calls int) (diffusion.Plan, error) {
	if calls > mostFitted {
		return diffusion.DPMSolver(diffusion.LogLevels(c.top, c.finest, calls)), nil
	}
	// The first guess at the last level is deep inside the tube, and at least an octave down for each call.
	low := max(c.finest, min(insideTube*c.judge.data.Radius, c.top/math.Exp2(float64(calls-1))))
	best, err := c.try(ctx, diffusion.DPMSolver(diffusion.LogLevels(c.top, low, calls)))
	if err != nil {
		return nil, err
	}
	for _, step := range sweeps {
		for call := calls - 1; call > 0; call-- {
			if best, err = c.tuneCall(ctx, best, call, step); err != nil {
				return nil, err
			}
		}
	}
	return best.plan, nil
}

// tuneCall moves each setting of one call down or, if that does not help, up.
func (c *calibration) tuneCall(ctx context.Context, best trial, call int, step float64) (trial, error) {
	for _, adjust := range []adjustment{c.moveLevel, contract, extrapolate} {
		moved, err := c.descend(ctx, best, adjust, call, -step)
		if err == nil && moved.miss == best.miss {
			moved, err = c.descend(ctx, best, adjust, call, step)
		}
		if err != nil {
			return best, err
		}
		best = moved
	}
	return best, nil
}

// descend repeats one move for as long as it helps.
func (c *calibration) descend(ctx context.Context, best trial, adjust adjustment, call int, step float64) (trial, error) {
	for range mostMoves {
		plan := clonePlan(best.plan)
		if c.overdue() || !adjust(plan, call, step) {
			break
		}
		next, err := c.try(ctx, plan)
		if err != nil || next.miss > (1-leastGain)*best.miss {
			return best, err
		}
		best = next
	}
	return best, nil
}

// An adjustment changes call i, or the update that leads to it, by a step of about 1, and reports
// whether it could. The weights of an update always sum to 1, so a plan commutes with shifts.
type adjustment func(plan diffusion.Plan, i int, step float64) bool

// moveLevel changes the level of call i, and the noise that the updates on either side leave.
func (c *calibration) moveLevel(plan diffusion.Plan, i int, step float64) bool {
	level := min(c.top, max(c.finest, plan[i].Sigma*math.Exp(levelStep*step)))
	ratio := level / plan[i].Sigma
	plan[i].Sigma = level
	scaleKeep(&plan[i-1], ratio)
	scaleKeep(&plan[i], 1/ratio)
	return ratio != 1
}

// contract leaves more or less noise than the next call is told of.
func contract(plan diffusion.Plan, i int, step float64) bool {
	scaleKeep(&plan[i-1], math.Exp(levelStep*step))
	return true
}

func extrapolate(plan diffusion.Plan, i int, step float64) bool {
	weights := plan[i-1].Weights
	if len(weights) < 2 {
		return false
	}
	weights[0], weights[1] = weights[0]+weightStep*step, weights[1]-weightStep*step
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

// try finds how far a few particles end from where the fine-grained solution takes them.
func (c *calibration) try(ctx context.Context, plan diffusion.Plan) (trial, error) {
	samples, err := c.sample(ctx, plan, c.pilots)
	if err != nil {
		return trial{}, err
	}
	along := 0.0
	for i := range c.pilots {
		along += floats.Distance(samples.At(i), c.fine.At(i), 2) / float64(c.pilots)
	}
	across := math.Abs(c.judge.offShape(samples, 1) - c.pilotOffShape)
	return trial{plan, across + alongWeight*along}, nil
}
