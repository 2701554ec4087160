package riemann

import (
	"math"

	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/kernel"
)

// scratch carries one atom's terms at one point from logDensity to differentiate and laplacian.
type scratch struct {
	placement
	// Along the principal axes: the noised precisions, and −Σ⁻¹u.
	precisions, pulls []float64
	gradient          []float64 // grad log q, padded
	curving           float64   // the Laplacian's terms so far
	// turns holds exp(i·x) at each angle, and decay is exp(−time/2).
	turns []complex128
	decay float64
}

func newScratch(width int) scratch {
	vector := func() []float64 { return make([]float64, padded(width)) }
	at := placement{local: vector()[:width], along: vector(), polar: make([]space.Polar, width)}
	return scratch{placement: at, precisions: vector(), pulls: vector(), gradient: vector(), turns: make([]complex128, width)}
}

// logDensity is the log of the atom at x after noise for the time, or −∞ where it is well below least.
func (a *atom) logDensity(s *scratch, x []float64, time, least float64) float64 {
	if s.in != a.frame && !s.place(a.frame, x) {
		return math.Inf(-1)
	}
	rank, exponent := len(a.variances), s.logFactor
	along, precisions, pulls := s.along[:rank], s.precisions[:rank], s.pulls[:rank]
	for j, variance := range a.variances {
		precision := 1 / (variance + time)
		precisions[j], pulls[j] = precision, -along[j]*precision
		exponent += along[j] * pulls[j] / 2
	}
	if a.logPeak+a.heatedPeak+exponent < least {
		return math.Inf(-1)
	}
	logScale := a.logPeak
	if time > 0 && rank > 0 {
		logScale = a.logScale + a.growth*time - a.logDeterminant(time)/2
	}
	return logScale + exponent + a.logHeat(s, x, time)
}

// logHeat is the log of the product of the heat kernels. It starts s.gradient and s.curving with theirs.
func (a *atom) logHeat(s *scratch, x []float64, time float64) (sum float64) {
	clear(s.gradient)
	s.curving = 0
	// The circles' series are multiplied, to take one log.
	product := 1.0
	for i, b := range a.heated {
		if !b.Periodic || a.times[i]+time < space.SeriesFrom {
			logDensity, laplacian := b.Heat(b.Of(s.gradient), b.Of(x), b.Of(a.mean), a.times[i]+time)
			sum, s.curving = sum+logDensity, s.curving+laplacian
			continue
		}
		density, slope, bend := space.CircleSeries(s.turns[b.From]*a.turns[i], s.decay*a.decays[i])
		s.gradient[b.From], s.curving = slope, s.curving+bend
		if product *= density; product < 1e-200 {
			sum, product = sum+math.Log(product), 1
		}
	}
	if product != 1 {
		sum += math.Log(product)
	}
	return sum
}

// rate is ∂ₛ log q, between logDensity and differentiate. The heat kernels' part is their own equation's.
func (a *atom) rate(s *scratch) float64 {
	sum := s.curving
	if len(a.heated) > 0 {
		sum += kernel.Dot(s.gradient, s.gradient)
	}
	for j, pull := range s.pulls[:len(a.variances)] {
		sum += pull*pull - s.precisions[j]
	}
	return a.growth + sum/2
}

// differentiate completes s.gradient, after logDensity.
func (a *atom) differentiate(s *scratch, x []float64) {
	if rank := len(a.variances); rank > 0 {
		kernel.Combine(s.gradient, s.pulls[:rank], a.axes, len(s.gradient))
	}
	for k, b := range a.curved {
		s.curving += b.Bend.Pull(&s.polar[k], b.Of(s.gradient), b.Of(s.local), b.Of(x), b.Of(a.mean))
	}
}

// laplacian is Δ log q, after differentiate.
func (a *atom) laplacian(s *scratch) float64 {
	sum := s.curving
	for j, precision := range s.precisions[:len(a.variances)] {
		weight := 1.0
		for k, b := range a.curved {
			weight += b.Bend.Excess(&s.polar[k], b.Of(a.axis(j)), b.Of(s.local))
		}
		sum -= weight * precision
	}
	return sum
}
