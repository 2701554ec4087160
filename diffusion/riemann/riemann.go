package riemann

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

// A Field is a tangent vector field a(x, s) on a standard space: at best, grad log pₛ(x).
type Field interface {
	// Score writes a at each point of x, at that point's time, to dst; and unless divergence is nil,
	// its exact Riemannian divergence. It is safe to call from several goroutines.
	Score(dst cloud.Cloud, divergence []float64, x cloud.Cloud, times []float64) error
}

type sum struct{ base, correction Field }

func (s sum) Score(dst cloud.Cloud, divergence []float64, x cloud.Cloud, times []float64) error {
	more := cloud.New(x.Len(), x.Dim)
	var moreDivergence []float64
	if divergence != nil {
		moreDivergence = make([]float64, len(divergence))
	}
	if err := cmp.Or(s.base.Score(dst, divergence, x, times), s.correction.Score(more, moreDivergence, x, times)); err != nil {
		return err
	}
	floats.Add(dst.Coords, more.Coords)
	floats.Add(divergence, moreDivergence)
	return nil
}

var errNotFinite = errors.New("the model's score is not finite; look for extreme values among the points, or train it again")

// A Model is a density on the chart's space, defined by running a field back from the prior.
type Model struct {
	Chart Chart
	Field Field
	// Finest is the variance of the finest detail. The field barely changes at times below it,
	// so every integral runs over log(s + Finest), from s = 0 exactly.
	Finest float64
	// Observer, if set, watches the samplers.
	Observer Observer
}

// Corrected is the model with a correction added to its field.
func (m Model) Corrected(correction Field) Model {
	m.Field = sum{m.Field, correction}
	return m
}

// parts returns the field's mixture and its correction. Either may be nil.
func (m Model) parts() (mixture *Mixture, correction Field) {
	base := m.Field
	if corrected, ok := m.Field.(sum); ok {
		base, correction = corrected.base, corrected.correction
	}
	mixture, _ = base.(*Mixture)
	return mixture, correction
}

// MixtureLogDensity is the closed-form log-density of the model's mixture, against the volume of the chart's
// space. It differs a little from the LogLikelihood of the mixture's flow where components are wide.
func (m Model) MixtureLogDensity(points cloud.Cloud) ([]float64, error) {
	mixture, _ := m.parts()
	if mixture == nil {
		return nil, errNoMixture
	}
	x, logDensity := m.Chart.ToStandard(points)
	floats.Add(logDensity, mixture.LogDensity(x))
	return logDensity, nil
}

var errNoMixture = errors.New("the model has no mixture")

// Blurred is the model after noise for the time.
func (m Model) Blurred(time float64) Model {
	m.Field, m.Finest = delayed{m.Field, time}, m.Finest+time
	return m
}

type delayed struct {
	Field
	by float64
}

func (d delayed) Score(dst cloud.Cloud, divergence []float64, x cloud.Cloud, times []float64) error {
	times = slices.Clone(times)
	floats.AddConst(d.by, times)
	return d.Field.Score(dst, divergence, x, times)
}

// A process is Brownian motion on a standard space.
type process struct {
	space.Space
	blocks []*space.Block
	// horizon is the time at which the noised data has become the prior.
	horizon float64
}

func newProcess(standard space.Space) process {
	p := process{Space: standard, blocks: standard.Blocks()}
	for _, b := range p.blocks {
		p.horizon = max(p.horizon, b.MixingTime)
	}
	return p
}

func (p process) priorDeviation() float64 { return math.Sqrt(1 + p.horizon) }

// step draws the tangent vector at x that Exp turns into Brownian motion's place after the time.
func (p process) step(dst, x []float64, time float64, random *rand.Rand) {
	for _, b := range p.blocks {
		b.Step(b.Of(dst), b.Of(x), time, random)
	}
}

// noise moves each point by Brownian motion for the time.
func (p process) noise(x cloud.Cloud, time float64, streams []*rand.Rand) {
	move := make([]float64, x.Dim)
	for i, stream := range streams {
		p.step(move, x.At(i), time, stream)
		p.Exp(x.At(i), x.At(i), move)
	}
}

// stepEach is step with a time for each block, which may be 0.
func (p process) stepEach(dst, x, times []float64, random *rand.Rand) {
	clear(dst)
	for k, b := range p.blocks {
		if times[k] > 0 {
			b.Step(b.Of(dst), b.Of(x), times[k], random)
		}
	}
}

// kernelScore is grad log p(y | x) in y, for Brownian motion from x over each block's time.
func (p process) kernelScore(dst, y, x, times []float64) {
	for k, b := range p.blocks {
		b.Heat(b.Of(dst), b.Of(y), b.Of(x), times[k])
	}
}

// everywhere is one time for every block.
func (p process) everywhere(time float64) []float64 {
	return slices.Repeat([]float64{time}, len(p.blocks))
}

// A clock measures time by λ = log(1 + s/finest), in which all scales of detail get equal room.
type clock struct{ finest, end float64 }

func newClock(finest, horizon float64) clock { return clock{finest, math.Log1p(horizon / finest)} }

func (c clock) time(lambda float64) float64 { return c.finest * math.Expm1(lambda) }

// rate is ds/dλ.
func (c clock) rate(lambda float64) float64 { return c.finest * math.Exp(lambda) }

func (m Model) process() (process, clock) {
	p := newProcess(m.Chart.Standard())
	return p, newClock(m.Finest, p.horizon)
}

// scoreAt evaluates the field at one time for all points.
func (m Model) scoreAt(dst cloud.Cloud, divergence []float64, x cloud.Cloud, time float64) error {
	times := make([]float64, x.Len())
	floats.AddConst(time, times)
	return m.score(dst, divergence, x, times)
}

func (m Model) score(dst cloud.Cloud, divergence []float64, x cloud.Cloud, times []float64) error {
	if err := m.Field.Score(dst, divergence, x, times); err != nil {
		return err
	}
	if !isFinite(floats.Sum(dst.Coords) + floats.Sum(divergence)) {
		return errNotFinite
	}
	return nil
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// Denoise gives the score a at points of the chart's space, as tangent vectors of the standard space,
// and the points of the chart's space to which it leads, Exp(time·a).
func (m Model) Denoise(points cloud.Cloud, time float64) (score, denoised cloud.Cloud, err error) {
	x, _ := m.Chart.ToStandard(points)
	score = cloud.New(x.Len(), x.Dim)
	if err := m.scoreAt(score, nil, x, time); err != nil {
		return score, denoised, err
	}
	standard, move := m.Chart.Standard(), make([]float64, x.Dim)
	for i := range x.Len() {
		standard.Exp(x.At(i), x.At(i), floats.ScaleTo(move, time, score.At(i)))
	}
	return score, m.Chart.FromStandard(x), nil
}
