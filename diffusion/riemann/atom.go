package riemann

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/space"
)

// An atom is a weighted density: normal in the local coordinates of some blocks, times a heat
// kernel on each of the rest. Noise for a time s adds s to all its variances and times.
//
// On a curved block, a normal with mean variance v has its space.Bend's factor, and exp(v/12) to the
// power of the scalar curvature: the heat kernel's expansion for short times.
type atom struct {
	*frame
	heated []*space.Block
	times  []float64 // of the heated blocks
	// For each heated block, were it a circle: exp(−i·mean) and exp(−time/2).
	turns  []complex128
	decays []float64
	// variances are those along the frame's axes.
	variances []float64
	// logScale + growth·s is the log of the normal's factor but for its determinant.
	logScale, growth float64
	// logPeak is the normal's greatest value, with the weight, and heatedPeak that of the heat kernels.
	logPeak, heatedPeak float64
	// fadeFrom and fadeTo are the times between which the atom gives way to heat kernels.
	fadeFrom, fadeTo float64
}

func newAtom(p process, c Component, layer int, f *frame) atom {
	a := atom{frame: f, logScale: math.Log(c.Weights[layer]), fadeFrom: math.Inf(1), fadeTo: math.Inf(1)}
	for i, b := range p.blocks {
		time := layerScales[layer] * c.Times[i]
		if !f.isNormal[i] {
			a.heated, a.times = append(a.heated, b), append(a.times, time)
			a.turns, a.decays = append(a.turns, cmplx.Rect(1, -c.Mean[b.From])), append(a.decays, math.Exp(-time/2))
			peak, _ := b.Heat(make([]float64, b.To-b.From), b.Of(c.Mean), b.Of(c.Mean), time)
			a.heatedPeak += peak
			continue
		}
		growth := b.Dim * b.Ricci / 12
		a.logScale, a.growth = a.logScale+growth*time, a.growth+growth
		a.fadeFrom, a.fadeTo = min(a.fadeFrom, b.FadeFrom-time), min(a.fadeTo, b.FadeTo-time)
	}
	a.variances = floats.ScaleTo(make([]float64, len(f.bodyVariances)), layerScales[layer], f.bodyVariances)
	a.logScale -= float64(len(a.variances)) / 2 * math.Log(2*math.Pi)
	a.logPeak = a.logScale - a.logDeterminant(0)/2
	return a
}

// faded is the share, from 0 to 1, of the atom that has given way to heat kernels by the time, and its rate.
func (a *atom) faded(time float64) (share, rate float64) {
	if time <= a.fadeFrom {
		return 0, 0
	}
	t := min(1, (time-a.fadeFrom)/(a.fadeTo-a.fadeFrom))
	return t * t * (3 - 2*t), 6 * t * (1 - t) / (a.fadeTo - a.fadeFrom)
}

func (a *atom) logDeterminant(time float64) (sum float64) {
	product := 1.0
	for _, variance := range a.variances {
		if product *= variance + time; product < 1e-200 || product > 1e200 {
			sum, product = sum+math.Log(product), 1
		}
	}
	return sum + math.Log(product)
}
