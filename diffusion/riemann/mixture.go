package riemann

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

// layerScales multiply a component's covariance, to give it a sharp core and heavy tails.
var layerScales = [...]float64{0.25, 1, 4}

const layers = len(layerScales)

// A Component is one bump of a mixture on a standard space: one mean and one shape, at three scales.
// At each scale it is jointly normal on the lines and on those circles and spheres where it is narrow,
// and a heat kernel on each of the others.
type Component struct {
	// Weights are those of the core, the body and the tails.
	Weights [layers]float64 `json:"weights"`
	Mean    []float64       `json:"mean"`
	// Covariance is the body's, with a row and a column for each coordinate.
	Covariance []float64 `json:"covariance"`
	// Times holds, for each line, circle and sphere, the time of the heat kernel that is as wide as the body.
	Times []float64 `json:"times"`
	// Factor, counted from 1, says that the component lies on that factor alone. Each factor's weights sum to 1,
	// and the product of these mixtures has the weight that the joint components, of Factor 0, leave.
	Factor int `json:"factor,omitempty"`
}

// A Mixture is a density whose noised score has a closed form. It is a Field.
//
// Noise adds to a component's covariance until it starts to feel its way round a circle or a
// sphere; the component then fades into the product of its heat kernels. This follows Brownian
// motion exactly on lines and for wide components, and closely for the others.
type Mixture struct {
	process
	// components lists all, and joint counts those that are not on one factor.
	components []Component
	joint      int
	// centres holds each component's mean, unrolled.
	centres kernel.Block
	// narrow and round hold an atom for each layer that has weight, before and after its fade.
	narrow, round []atom
	weights       []float64
	envelopes     []envelope
	// hulls holds, for each component, an envelope of all its atoms. firstAtoms says where they start, and end.
	hulls      []envelope
	firstAtoms []int
	// proposals has an entry for each narrow atom. Only sampling needs them.
	proposals func() []*mat.TriDense
	// factors has an entry for each factor of the space, or none. Their product has productWeight.
	factors       []factorMixture
	productWeight float64
}

type factorMixture struct {
	*Mixture
	part space.Part
}

// An envelope bounds a narrow atom's log-density by logPeak − chord²/(2·(widest+s)) + chord²·volume,
// where the chord runs from its component's mean, until its fade starts.
type envelope struct {
	component, layer                  int
	logPeak, widest, volume, fadeFrom float64
}

// reaches reports whether the bound may exceed least, at a squared chord.
func (e *envelope) reaches(chord, time, least float64) bool {
	variance := 2 * (e.widest + time)
	falloff := 1 - e.volume*variance
	return chord*falloff < (e.logPeak-least)*variance || time > e.fadeFrom || falloff < 0
}

func hullOf(envelopes []envelope) envelope {
	hull := envelope{logPeak: math.Inf(-1), fadeFrom: math.Inf(1)}
	for _, e := range envelopes {
		hull.logPeak, hull.widest = max(hull.logPeak, e.logPeak), max(hull.widest, e.widest)
		hull.volume, hull.fadeFrom = max(hull.volume, e.volume), min(hull.fadeFrom, e.fadeFrom)
	}
	return hull
}

// vagueWeight goes to a fixed, wide component. Without it, the flow would drive a point far from all
// the others onto their cut loci, where their scores jump.
const vagueWeight = 1e-6

// NewMixture prepares components, which may come from a file, for use on a standard space.
func NewMixture(standard space.Space, components []Component) (*Mixture, error) {
	p, parts := newProcess(standard), standard.Parts()
	byFactor := make([][]Component, len(parts)+1)
	for k, c := range components {
		number := c.Factor
		if number < 0 || number > len(parts) {
			return nil, fmt.Errorf("the mixture's component %d: there is no factor %d", k+1, number)
		}
		c.Factor = 0
		byFactor[number] = append(byFactor[number], c)
	}
	joint, jointWeight := byFactor[0], 1.0
	if len(joint) < len(components) {
		jointWeight = min(1, totalWeight(joint))
	}
	vague := p.diagonalComponent(p.Origin(), p.everywhere(4), [layers]float64{1: vagueWeight})
	m, err := p.newBareMixture(append(joint, vague), jointWeight)
	if err != nil {
		return nil, err
	}
	m.components, m.joint, m.productWeight = components, len(joint), 1-jointWeight
	for k := 0; k < len(parts) && m.productWeight > 0; k++ {
		own, err := NewMixture(parts[k].Alone(), byFactor[k+1])
		if err != nil {
			return nil, fmt.Errorf("on factor %d, %w", k+1, err)
		}
		m.factors = append(m.factors, factorMixture{own, parts[k]})
	}
	return m, nil
}

// diagonalComponent has one variance on each block.
func (p process) diagonalComponent(mean, times []float64, weights [layers]float64) Component {
	width := len(mean)
	c := Component{Weights: weights, Mean: mean, Covariance: make([]float64, width*width), Times: times}
	for k, b := range p.blocks {
		for i := b.From; i < b.To; i++ {
			c.Covariance[i*width+i] = times[k]
		}
	}
	return c
}

// newBareMixture has no vague component, which in a fit would hide points from the others.
func (p process) newBareMixture(components []Component, weight float64) (*Mixture, error) {
	m := &Mixture{process: p, components: components, joint: len(components), firstAtoms: []int{0}}
	means := cloud.New(len(components), m.unrolledWidth())
	for k := range components {
		if err := m.add(k); err != nil {
			return nil, fmt.Errorf("the mixture's component %d: %w", k+1, err)
		}
		m.hulls = append(m.hulls, hullOf(m.envelopes[m.firstAtoms[k]:]))
		m.firstAtoms = append(m.firstAtoms, len(m.envelopes))
		m.unroll(means.At(k), components[k].Mean)
	}
	sum := floats.Sum(m.weights)
	if !(math.Abs(sum-weight) < 1e-4) {
		return nil, fmt.Errorf("the mixture's weights sum to %g", sum)
	}
	m.centres = kernel.NewBlock(means)
	m.proposals = sync.OnceValue(m.newProposals)
	return m, nil
}

func (m *Mixture) add(k int) error {
	c, width := m.components[k], m.Width()
	if len(c.Mean) != width || len(c.Covariance) != width*width || len(c.Times) != len(m.blocks) || !(floats.Min(c.Times) > 0) {
		return fmt.Errorf("it needs %d coordinates, %d covariances and %d positive times", width, width*width, len(m.blocks))
	}
	projected := make([]float64, width)
	if m.Project(projected, c.Mean); !floats.EqualApprox(projected, c.Mean, 1e-6) {
		return errors.New("its mean is off the manifold")
	}
	var known frames
	onLines, err := known.find(m.process, c, func(i int) bool { return math.IsInf(m.blocks[i].FadeFrom, 1) })
	if err != nil {
		return err
	}
	for layer, scale := range layerScales {
		if !(c.Weights[layer] > 0) {
			continue
		}
		whereNarrow, err := known.find(m.process, c, func(i int) bool { return scale*c.Times[i] < m.blocks[i].FadeFrom })
		if err != nil {
			return err
		}
		narrow, round := newAtom(m.process, c, layer, whereNarrow), newAtom(m.process, c, layer, onLines)
		m.weights, m.narrow, m.round = append(m.weights, c.Weights[layer]), append(m.narrow, narrow), append(m.round, round)
		m.envelopes = append(m.envelopes, narrow.envelope(k, layer))
	}
	return nil
}

func (a *atom) envelope(component, layer int) envelope {
	e := envelope{component: component, layer: layer, fadeFrom: -1}
	if len(a.heated) == 0 {
		e.logPeak, e.widest, e.fadeFrom = a.logPeak, a.variances[len(a.variances)-1], a.fadeFrom
	}
	for _, b := range a.curved {
		// This times r² is at least the log of the Bend's factor, all through its range.
		e.volume = max(e.volume, 0.17*b.Ricci)
	}
	return e
}

// Components returns the mixture's parameters, which must not be changed.
func (m *Mixture) Components() []Component { return m.components }

// Finest is a variance that all but 2% of the mixture's mass exceeds in every direction.
func (m *Mixture) Finest() float64 {
	least, weights := make([]float64, len(m.narrow)), slices.Clone(m.weights)
	for i, a := range m.narrow {
		least[i] = floats.Min(slices.Concat(a.variances, a.times))
	}
	stat.SortWeighted(least, weights)
	finest := min(0.1, stat.Quantile(0.02, stat.Empirical, least, weights))
	for _, factor := range m.factors {
		finest = min(finest, factor.Finest())
	}
	return finest
}

// LogDensity is the mixture's log-density at each point, without noise.
func (m *Mixture) LogDensity(x cloud.Cloud) []float64 {
	logDensity := make([]float64, x.Len())
	m.each(x.Len(), func(e *evaluator, i int) { logDensity[i] = e.logDensity(x.At(i)) })
	return logDensity
}

// Score implements Field.
func (m *Mixture) Score(dst cloud.Cloud, divergence []float64, x cloud.Cloud, times []float64) error {
	m.each(x.Len(), func(e *evaluator, i int) {
		_, div := e.score(dst.At(i), x.At(i), times[i], exactMargin, divergence != nil)
		if divergence != nil {
			divergence[i] = div
		}
	})
	return nil
}

func (m *Mixture) each(n int, work func(e *evaluator, i int)) {
	evaluators := make([]*evaluator, parallel.Workers())
	_ = parallel.For(context.Background(), n, 32, func(worker, from, to int) {
		if evaluators[worker] == nil {
			evaluators[worker] = newEvaluator(m)
		}
		for i := from; i < to; i++ {
			work(evaluators[worker], i)
		}
	})
}
