package space

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// flat is Euclidean space or, when periodic, the torus.
type flat struct{ periodic bool }

// Wrap gives the angle in [−π, π] that equals angle.
func Wrap(angle float64) float64 { return angle - 2*math.Pi*math.RoundToEven(angle/(2*math.Pi)) }

func (g flat) reduce(value float64) float64 {
	if g.periodic {
		return Wrap(value)
	}
	return value
}

func (g flat) exp(dst, x, v []float64) {
	for i := range dst {
		dst[i] = g.reduce(x[i] + v[i])
	}
}

func (g flat) log(dst, x, y []float64) {
	for i := range dst {
		dst[i] = g.reduce(y[i] - x[i])
	}
}

func (g flat) distance(x, y []float64) float64 {
	var sum float64
	for i := range x {
		d := g.reduce(y[i] - x[i])
		sum += d * d
	}
	return math.Sqrt(sum)
}

func (g flat) project(dst, x []float64) {
	for i := range dst {
		dst[i] = g.reduce(x[i])
	}
}

func (flat) transport(dst, _, _, v []float64) { copy(dst, v) }
func (flat) tangent(dst, _, v []float64)      { copy(dst, v) }
func (flat) inner(_, u, v []float64) float64  { return floats.Dot(u, v) }

func (flat) divergence(x, _ []float64, jacobian func(i, j int) float64) float64 {
	return trace(len(x), jacobian)
}
