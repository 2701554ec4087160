package riemann

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// The usual numbers of steps, each of which calls the field once.
const (
	ODESteps = 20
	SDESteps = 1000
)

func (p process) drawPrior(streams []*rand.Rand) cloud.Cloud {
	x := cloud.New(len(streams), p.Width())
	for i, stream := range streams {
		p.SamplePrior(x.At(i), p.priorDeviation(), stream)
	}
	return x
}

// SampleSDE returns the n samples from number first on, by a geodesic random walk along the
// generative SDE, dX = a·dt + P∘dB. A sample depends on the seed and its number only.
func (m Model) SampleSDE(ctx context.Context, steps int, seed uint64, first, n int) (cloud.Cloud, error) {
	p, clock := m.process()
	streams := diffusion.Streams(seed, first, n)
	x, score, move := p.drawPrior(streams), cloud.New(n, p.Width()), make([]float64, p.Width())
	at := func(step int) float64 { return clock.time(clock.end * float64(step) / float64(steps)) }
	for step := steps; step > 0; step-- {
		if err := ctx.Err(); err != nil {
			return cloud.Cloud{}, err
		}
		m.show(steps-step, at(step), x)
		if err := m.scoreAt(score, nil, x, at(step)); err != nil {
			return cloud.Cloud{}, err
		}
		// The noise is that of the step's posterior, which is exact for a point of the finest width.
		h := at(step) - at(step-1)
		noise := h * (at(step-1) + m.Finest) / (at(step) + m.Finest)
		for i, stream := range streams {
			p.step(move, x.At(i), noise, stream)
			floats.AddScaled(move, h, score.At(i))
			p.Exp(x.At(i), x.At(i), move)
		}
	}
	return m.Chart.FromStandard(x), nil
}

// odeOrder is the number of denoised points that a step of SampleODE extrapolates.
const odeOrder = 3

// SampleODE is SampleSDE along the probability flow. From the prior it needs hundreds of steps to
// reach a small region, so it serves as a reference for SampleFrom.
func (m Model) SampleODE(ctx context.Context, steps int, seed uint64, first, n int) (cloud.Cloud, error) {
	p, _ := m.process()
	x := p.drawPrior(diffusion.Streams(seed, first, n))
	return m.descend(ctx, x, odeLevels(m.Finest, p.horizon, steps), odeOrder)
}

// descend moves x down the levels along dx/dρ = −ρ·a, with ρ² = s + Finest, and calls the field at all but
// the last. Each step extrapolates the denoised point x + ρ²·a in log ρ, and the next call corrects it, at no
// cost. That point stands still near a tight cluster, so errors shrink with ρ; those of velocities do not.
func (m Model) descend(ctx context.Context, x cloud.Cloud, levels []float64, order int) (cloud.Cloud, error) {
	p, _ := m.process()
	var offsets []cloud.Cloud // from x to the denoised points, newest last
	var predicted []float64
	for step, level := range levels[:len(levels)-1] {
		if err := ctx.Err(); err != nil {
			return cloud.Cloud{}, err
		}
		time := max(0, level*level-m.Finest)
		m.show(step, time, x)
		offset := cloud.New(x.Len(), x.Dim)
		if err := m.scoreAt(offset, nil, x, time); err != nil {
			return cloud.Cloud{}, err
		}
		floats.Scale(level*level, offset.Coords)
		offsets = append(offsets[max(0, len(offsets)-order):], offset)
		known := levels[step+1-len(offsets) : step+1]
		weights := make([]float64, len(known))
		if step > 0 {
			weights = adamsWeights(known, levels[step-1], level)
			floats.Sub(weights[:len(predicted)], predicted)
			floats.Scale(levels[step+1]/level, weights)
		}
		recent := max(0, len(known)-order)
		predicted = adamsWeights(known[recent:], level, levels[step+1])
		floats.Add(weights[recent:], predicted)
		p.advance(x, offsets, weights)
	}
	return m.Chart.FromStandard(x), nil
}

// odeLevels falls from the horizon's ρ to the finest, evenly in a root of ρ.
func odeLevels(finest, horizon float64, steps int) []float64 {
	const root = 7
	levels := floats.Span(make([]float64, steps+1), math.Pow(horizon+finest, 0.5/root), math.Pow(finest, 0.5/root))
	for i, level := range levels {
		levels[i] = math.Pow(level, root)
	}
	return levels
}

// adamsWeights integrates to/ρ² times the Lagrange polynomials in log ρ of the known levels, from one level to another.
func adamsWeights(known []float64, from, to float64) []float64 {
	weights := make([]float64, len(known))
	for j := range known {
		weights[j] = quad.Fixed(func(logLevel float64) float64 {
			level := math.Exp(logLevel)
			value := to / level
			for k := range known {
				if k != j {
					value *= math.Log(level/known[k]) / math.Log(known[j]/known[k])
				}
			}
			return value
		}, math.Log(to), math.Log(from), 12, nil, 0)
	}
	return weights
}

// advance moves each point along its weighted sum of the offsets, and carries what is left of them
// along by parallel transport.
func (p process) advance(x cloud.Cloud, offsets []cloud.Cloud, weights []float64) {
	move, next := make([]float64, x.Dim), make([]float64, x.Dim)
	for i := range x.Len() {
		clear(move)
		for j, offset := range offsets {
			floats.AddScaled(move, weights[j], offset.At(i))
		}
		p.Exp(next, x.At(i), move)
		for _, offset := range offsets {
			floats.Sub(offset.At(i), move)
			p.Transport(offset.At(i), x.At(i), next, offset.At(i))
		}
		copy(x.At(i), next)
	}
}
