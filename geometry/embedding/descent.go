package embedding

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/kernel"
)

const (
	// history is the number of steps that L-BFGS remembers.
	history = 8
	// A step must gain this share of what its slope promises (Armijo's rule), and is cut at most mostCuts times.
	sufficientGain, mostCuts = 1e-4, 12
	// exact is the distortion that is only rounding.
	exact = 1e-7
)

// A stage is a run of L-BFGS. Its softness is a share of the distortion at its start, so that the loss
// sharpens towards the absolute error as the layout improves.
type stage struct {
	softness float64
	steps    int
}

// fit improves the layout, and calls done after every step.
func (l *layout) fit(ctx context.Context, p pairs, stages []stage, done func()) error {
	l.keepInside()
	d := descent{objective: newObjective(p, l.factors), done: done, x: l.argument()}
	d.gradient, d.trial, d.trialGradient, d.direction = d.vector(), d.vector(), d.vector(), d.vector()
	d.softness = 1
	loss, err := d.evaluate(ctx, d.gradient, d.x)
	if err != nil || !(loss < math.Inf(1)) {
		// A start that cannot be measured loses its race.
		l.distortion = math.Inf(1)
		return err
	}
	l.distortion = d.distortion
	for _, s := range stages {
		if l.distortion < exact {
			break
		}
		d.softness = s.softness * l.distortion
		distortion, err := d.run(ctx, s.steps)
		if err != nil {
			return err
		}
		l.distortion = distortion
	}
	for f, p := range d.parts {
		copy(l.blocks[f].Coords, d.x[p.from:])
		l.factors[f].curvature, _ = p.at(d.parameters(d.x)[f])
	}
	return nil
}

// argument is the layout as an objective takes it.
func (l *layout) argument() (x []float64) {
	for _, block := range l.blocks {
		x = append(x, block.Coords...)
	}
	for _, f := range l.factors {
		x = append(x, f.parameter())
	}
	return x
}

// descent is L-BFGS, preconditioned by the objective's stiffness. gonum's takes no preconditioner.
type descent struct {
	*objective
	done                                         func()
	x, gradient, trial, trialGradient, direction []float64
	// moves holds the remembered steps, oldest first, and spare those whose memory can be used again.
	moves, spare []move
}

// A move is a step, the change of gradient along it, and their product.
type move struct {
	step, change []float64
	product      float64
}

func (d *descent) vector() []float64 { return make([]float64, len(d.x)) }

// run takes up to so many steps, and returns the distortion where they end.
func (d *descent) run(ctx context.Context, steps int) (distortion float64, err error) {
	loss, err := d.evaluate(ctx, d.gradient, d.x)
	if err != nil {
		return 0, err
	}
	distortion = d.distortion
	if err := d.measureStiffness(ctx); err != nil {
		return 0, err
	}
	if err := d.measureBending(ctx, d.x, d.gradient, d.trial, d.trialGradient); err != nil {
		return 0, err
	}
	d.moves, d.spare = nil, append(d.spare, d.moves...)
	for range steps {
		d.aim()
		next, err := d.search(ctx, loss)
		if err != nil || !(next < loss) {
			return distortion, err
		}
		d.remember()
		d.x, d.trial, d.gradient, d.trialGradient = d.trial, d.x, d.trialGradient, d.gradient
		loss, distortion = next, d.distortion
		d.done()
	}
	return distortion, nil
}

// aim sets the direction of steepest ascent in the remembered metric, by the two-loop recursion.
func (d *descent) aim() {
	// Every node moves at once, and each would make up a pair's whole error.
	scale := 0.5
	var shares [history]float64
	copy(d.direction, d.gradient)
	for k, m := range slices.Backward(d.moves) {
		shares[k] = kernel.Dot(m.step, d.direction) / m.product
		kernel.Axpy(d.direction, -shares[k], m.change)
	}
	if len(d.moves) > 0 {
		last := d.moves[len(d.moves)-1]
		d.precondition(d.trial, last.change, d.x)
		scale = last.product / kernel.Dot(last.change, d.trial)
	}
	d.precondition(d.direction, d.direction, d.x)
	floats.Scale(scale, d.direction)
	for k, m := range d.moves {
		kernel.Axpy(d.direction, shares[k]-kernel.Dot(m.change, d.direction)/m.product, m.step)
	}
}

// search leaves a better argument in trial, and returns its loss, or an infinite one if it finds none.
func (d *descent) search(ctx context.Context, loss float64) (float64, error) {
	slope, length := kernel.Dot(d.gradient, d.direction), 1.0
	for range mostCuts {
		floats.AddScaledTo(d.trial, d.x, -length, d.direction)
		next, err := d.evaluate(ctx, d.trialGradient, d.trial)
		if err != nil || next <= loss-sufficientGain*length*slope {
			return next, err
		}
		// The least of the parabola through what is known, within reason.
		cut := length * slope / (2 * (next - loss + length*slope))
		if !(cut > 0.1) {
			cut = 0.1
		}
		length *= min(cut, 0.5)
	}
	return math.Inf(1), nil
}

// remember keeps the step to trial, if the loss curves upwards along it.
func (d *descent) remember() {
	if len(d.spare) == 0 {
		d.spare = append(d.spare, move{step: d.vector(), change: d.vector()})
	}
	m := d.spare[0]
	floats.SubTo(m.step, d.trial, d.x)
	floats.SubTo(m.change, d.trialGradient, d.gradient)
	m.product = kernel.Dot(m.step, m.change)
	if !(m.product > 0) {
		return
	}
	d.moves, d.spare = append(d.moves, m), d.spare[1:]
	if len(d.moves) > history {
		d.moves, d.spare = d.moves[1:], append(d.spare, d.moves[0])
	}
}
