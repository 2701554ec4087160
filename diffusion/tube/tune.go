package tube

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/diffusion"
)

const (
	// tunedAnswers is the number of the latest answers that a tuned update mixes.
	tunedAnswers = 3
	// Slopes are taken across these changes, in a level's logarithm and in a coefficient.
	levelProbe, coefficientProbe = 0.1, 0.02
	// A tuning ends after mostRounds, or once a round saves less than leastSaving of the loss.
	mostRounds, leastSaving = 6, 0.02
	// firstDamping is Levenberg and Marquardt's, as a share of the loss for a unit change in a setting.
	firstDamping = 0.3
	// windowTrials bounds the runs that look for a first guess.
	windowTrials = 8
)

// A family of plans has some levels and, if it is free, the coefficients of each update as settings.
type family struct {
	calls int
	// solver makes the plan that the coefficients depart from.
	solver func(levels []float64) diffusion.Plan
	free   bool
	// pinned keeps the first level where the first guess has it.
	pinned bool
}

// settings choose a plan of a family.
type settings struct{ levels, coefficients []float64 }

func (f family) settingsAt(levels []float64) settings {
	count := 0
	for i := 0; f.free && i < f.calls; i++ {
		count += 1 + min(i+1, tunedAnswers)
	}
	return settings{levels, make([]float64, count)}
}

// plan departs from the solver's. An update's coefficients move weight from the latest answer to the particle,
// add to that answer's, and move weight from it to each earlier one.
func (f family) plan(s settings) diffusion.Plan {
	// leastKeep is the unit of the first coefficient in an update that keeps little or nothing.
	const leastKeep = 0.1
	plan, rest := f.solver(s.levels), s.coefficients
	for i := 0; f.free && i < f.calls; i++ {
		weights := make([]float64, min(i+1, tunedAnswers))
		copy(weights, plan[i].Weights)
		kept := rest[0] * max(plan[i].Keep, leastKeep)
		weights[0] += rest[1] - kept
		for age := 1; age < len(weights); age++ {
			weights[age] += rest[1+age]
			weights[0] -= rest[1+age]
		}
		plan[i].Keep, plan[i].Weights, rest = plan[i].Keep+kept, weights, rest[1+len(weights):]
	}
	return plan
}

// roundCalls bounds what one round of tuning costs for each pilot.
func (f family) roundCalls() float64 {
	count := f.calls + len(f.settingsAt(nil).coefficients)
	return float64(count*f.calls)/2 + float64(2*f.calls)
}

// A tuning holds the best settings of a family so far.
type tuning struct {
	family
	pilots  pilots
	steps   diffusion.NoiseSchedule
	best    settings
	flight  flight
	damping float64
	settled bool
}

// try keeps the settings if they are better, and reports whether they were.
func (t *tuning) try(ctx context.Context, s settings) (bool, error) {
	next, err := t.pilots.fly(ctx, t.plan(s), t.flight)
	if errors.Is(err, diffusion.ErrNotFinite) {
		return false, nil
	}
	if err != nil || t.flight.calls != nil && next.loss >= t.flight.loss {
		return false, err
	}
	t.best, t.flight = s, next
	return true, nil
}

func (t *tuning) window(high, low float64) settings {
	high = min(high, t.steps.Top())
	return t.settingsAt(t.steps.Snap(diffusion.LogLevels(high, max(min(low, high), t.steps.SigmaAt(1)), t.calls)))
}

// guess spreads the calls evenly in log σ, and moves each end of their window by octaves while that helps.
func (t *tuning) guess(ctx context.Context, high, low float64) error {
	t.best, t.damping = t.window(high, low), firstDamping
	if _, err := t.try(ctx, t.best); err != nil {
		return err
	}
	if t.flight.calls == nil {
		return diffusion.ErrNotFinite
	}
	moves := [][2]float64{{1, 0.5}, {1, 2}, {2, 1}, {0.5, 1}}
	if t.pinned {
		moves = moves[:2]
	}
	for trial := 1; trial < windowTrials && len(moves) > 0; trial++ {
		better, err := t.try(ctx, t.window(high*moves[0][0], low*moves[0][1]))
		if err != nil {
			return err
		}
		if better {
			high, low = high*moves[0][0], low*moves[0][1]
		} else {
			moves = moves[1:]
		}
	}
	return nil
}

// moved adds a change, in the logarithms of the levels and then in the coefficients, to the best settings.
func (t *tuning) moved(change []float64) settings {
	levels := slices.Clone(t.best.levels)
	for i := range levels {
		levels[i] = min(levels[i]*math.Exp(change[i]), t.steps.Top())
	}
	coefficients := slices.Clone(t.best.coefficients)
	floats.Add(coefficients, change[t.calls:])
	return settings{t.steps.Snap(levels), coefficients}
}

// slopes writes the derivatives of the residuals by setting k. It leaves them at zero for a level that cannot move.
func (t *tuning) slopes(ctx context.Context, dst []float64, k int) error {
	change := make([]float64, t.calls+len(t.best.coefficients))
	change[k] = coefficientProbe
	probe, moved := t.moved(change), coefficientProbe
	if k < t.calls {
		level := t.best.levels[k]
		step := min(t.steps.StepOf(level*math.Exp(-levelProbe)), t.steps.StepOf(level)-1)
		if k+1 < t.calls && t.steps.SigmaAt(step) <= t.best.levels[k+1] || step == 0 || t.pinned && k == 0 {
			return nil
		}
		probe = settings{slices.Clone(t.best.levels), t.best.coefficients}
		probe.levels[k] = t.steps.SigmaAt(step)
		moved = math.Log(probe.levels[k] / level)
	}
	probed, err := t.pilots.fly(ctx, t.plan(probe), t.flight)
	if err != nil {
		return err
	}
	floats.Scale(1/moved, floats.SubTo(dst, probed.residuals, t.flight.residuals))
	return nil
}

// round takes one step of Levenberg and Marquardt's method, and notes whether another is worth its calls.
func (t *tuning) round(ctx context.Context) error {
	const attempts, dampingFactor = 4, 5
	count, before := t.calls+len(t.best.coefficients), t.flight.loss
	jacobian := mat.NewDense(count, len(t.flight.residuals), nil)
	for k := range count {
		if err := t.slopes(ctx, jacobian.RawRowView(k), k); err != nil {
			return err
		}
	}
	var normal mat.SymDense
	var gradient mat.VecDense
	normal.SymOuterK(1, jacobian)
	gradient.MulVec(jacobian, mat.NewVecDense(len(t.flight.residuals), t.flight.residuals))
	for range attempts {
		change, solved := dampedStep(&normal, &gradient, t.damping*before)
		if !solved {
			break
		}
		better, err := t.try(ctx, t.moved(change))
		if err != nil {
			return err
		}
		if better {
			t.damping /= dampingFactor
			break
		}
		t.damping *= dampingFactor
	}
	t.settled = t.flight.loss >= (1-leastSaving)*before
	return nil
}

// dampedStep solves (JᵀJ + damping·I)·change = −Jᵀr.
func dampedStep(normal *mat.SymDense, gradient *mat.VecDense, damping float64) (change []float64, solved bool) {
	damped := mat.NewSymDense(gradient.Len(), nil)
	damped.CopySym(normal)
	for k := range gradient.Len() {
		damped.SetSym(k, k, normal.At(k, k)+damping)
	}
	var factors mat.Cholesky
	var step mat.VecDense
	if !factors.Factorize(damped) || factors.SolveVecTo(&step, gradient) != nil {
		return nil, false
	}
	step.ScaleVec(-1, &step)
	return step.RawVector().Data, true
}
