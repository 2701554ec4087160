package space

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

func init() {
	// A line's prior has the standardised data's own mean and variance, so it mixes in a finite time.
	block := Block{Motion: line{}, To: 1, UnrolledTo: 1, Dim: 1, MixingTime: 100, FadeFrom: math.Inf(1), FadeTo: math.Inf(1)}
	definitions[Euclidean] = &definition{
		name: "euclidean", flat: true,
		geometry: func(curvature) geometry { return flat{} },
		block:    func(int) Block { return block },
	}
}

// flat is Euclidean space or, when periodic, the torus.
type flat struct{ periodic bool }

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
func (flat) toStandard(dst, x []float64)      { copy(dst, x) }
func (flat) fromStandard(dst, y []float64)    { copy(dst, y) }
func (flat) spread(_, _ []float64)            {}
func (flat) check(_, _ []float64) error       { return nil }
func (flat) inner(_, u, v []float64) float64  { return floats.Dot(u, v) }

func (flat) divergence(x, _ []float64, jacobian func(i, j int) float64) float64 {
	return trace(len(x), jacobian)
}

type line struct{}

func (line) Unroll(dst, x []float64) { dst[0] = x[0] }

func (line) Step(dst, _ []float64, time float64, random *rand.Rand) {
	dst[0] = random.NormFloat64() * math.Sqrt(time)
}

func (line) Heat(gradient, x, mean []float64, time float64) (logDensity, laplacian float64) {
	d := x[0] - mean[0]
	gradient[0] = -d / time
	return -(d*d/time + math.Log(2*math.Pi*time)) / 2, -1 / time
}
