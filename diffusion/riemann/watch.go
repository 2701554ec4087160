package riemann

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// An Observer is offered a sampler's particles before each step, with the deviation of their noise in
// the standard space. They are points of the chart's space, and are worked out only if it asks.
type Observer = func(step int, sigma float64, particles func() cloud.Cloud)

// show offers the particles of the paper's process, whose lines keep a variance of 1 at every time.
func (m Model) show(step int, time float64, x cloud.Cloud) {
	if m.Observer == nil {
		return
	}
	m.Observer(step, math.Sqrt(time), func() cloud.Cloud {
		shrunk := x.Clone()
		for _, part := range m.Chart.Standard().Parts() {
			for i := 0; i < x.Len() && !part.Compact(); i++ {
				floats.Scale(1/math.Sqrt(1+time), part.Of(shrunk.At(i)))
			}
		}
		return m.Chart.FromStandard(shrunk)
	})
}

// Horizon is the time at which the noised data has become the prior.
func (c Chart) Horizon() float64 { return newProcess(c.Standard()).horizon }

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
