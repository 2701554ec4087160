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
