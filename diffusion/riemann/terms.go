package riemann

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// A Term is one of the densities that a Mixture adds up.
type Term struct {
	Weight float64
	Mean   []float64
	// Axes are tangent at the mean. The term is close to the law of Exp(Mean, Σₖ zₖ·Axes[k]), for standard normal zₖ.
	Axes [][]float64

	atom *atom
}

// Terms lists those of the joint components, without the vague one.
func (m *Mixture) Terms() (terms []Term) {
	for i := range m.narrow {
		if m.envelopes[i].component >= m.joint {
			continue
		}
		a := &m.narrow[i]
		term := Term{Weight: m.weights[i], Mean: a.mean, atom: a}
		add := func(axis []float64, variance float64) {
			term.Axes = append(term.Axes, floats.ScaleTo(make([]float64, len(axis)), math.Sqrt(variance), axis))
		}
		for j, variance := range a.variances {
			add(a.axis(j), variance)
		}
		for j, b := range a.heated {
			for axis := range slices.Chunk(tangentBasis(b, a.mean), len(a.mean)) {
				add(axis, a.times[j])
			}
		}
		terms = append(terms, term)
	}
	return terms
}

// TermDensity returns a function, for one goroutine, that gives the log of a term of this mixture at x, weight included.
func (m *Mixture) TermDensity() func(term *Term, x []float64) float64 {
	e := newEvaluator(m)
	return func(term *Term, x []float64) float64 {
		e.moveTo(x, 0)
		return term.atom.logDensity(&e.scratch, x, 0, math.Inf(-1))
	}
}

// Apart returns a mixture for each factor, or none, and the weight that their product has beside the Terms.
func (m *Mixture) Apart() (mixtures []*Mixture, weight float64) {
	for _, factor := range m.factors {
		mixtures = append(mixtures, factor.Mixture)
	}
	return mixtures, m.productWeight
}

// Mixture is the one that the start draws from.
func (s Start) Mixture() *Mixture { return s.mixture }

// StartSigma is the deviation of the noise at the start.
func (m Model) StartSigma(s Start) float64 { return math.Sqrt(m.Finest * math.Expm1(2*s.span)) }

// Noise moves each point of the standard space by Brownian motion for the time.
func (c Chart) Noise(x cloud.Cloud, time float64, streams []*rand.Rand) {
	newProcess(c.Standard()).noise(x, time, streams)
}

// Descend takes points of the standard space down the field's probability flow, through falling deviations
// of the noise. It calls the field at all but the last, and its steps are of the second order.
func (c Chart) Descend(ctx context.Context, field Field, x cloud.Cloud, sigmas []float64) (cloud.Cloud, error) {
	return Model{Chart: plainChart(c.Standard()), Field: field}.descend(ctx, x, sigmas, odeOrder-1)
}

// Above roughTolerance, three stages a step are cheaper than six.
const roughTolerance = 0.005

// LogRatios is, at points of the standard space, the log of the model's density over its mixture's. It follows
// the flow only up to the start, as the default sampler does, with the tolerance of LogLikelihood.
func (m Model) LogRatios(ctx context.Context, s Start, x cloud.Cloud, tolerance float64) ([]float64, error) {
	logRatios := make([]float64, x.Len())
	if s.Steps == 0 {
		return logRatios, nil
	}
	f := m.flow(tolerance)
	f.until = 2 * s.span
	if tolerance > roughTolerance {
		f.method = bogackiShampine
	}
	paths := make([]*flowPath, x.Len())
	for i := range paths {
		paths[i] = newFlowPath(x.At(i))
		paths[i].stride = longestStride
	}
	if err := f.follow(ctx, paths); err != nil {
		return nil, err
	}
	s.mixture.each(x.Len(), func(e *evaluator, i int) {
		noised, _ := e.score(make([]float64, x.Dim), paths[i].place(), f.clock.time(f.until), exactMargin, false)
		logRatios[i] = noised + paths[i].gain() - e.logDensity(x.At(i))
	})
	return logRatios, nil
}
