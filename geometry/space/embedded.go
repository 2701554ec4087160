package space

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

func init() {
	definitions[Hyperboloid] = &definition{
		name: "hyperboloid", usualCurvature: -1, embedded: true,
		geometry: func(k curvature) geometry { return hyperboloid{embedded{k}} },
	}
}

type hyperboloid struct{ embedded }

func (hyperboloid) check(x, projected []float64) error {
	if math.Abs(x[0]-projected[0]) > rounding*projected[0] {
		const cure = "put the time coordinate first, and check the curvature"
		return fmt.Errorf("the point is off the hyperboloid: its first coordinate is %.6g where the others call for %.6g; %s", x[0], projected[0], cure)
	}
	return nil
}

func (g hyperboloid) spread(v, mean []float64) {
	origin := make([]float64, len(v))
	origin[0], v[0] = g.radius(), 0
	g.transport(v, origin, mean, v)
}

// embedded is the surface ⟨x, x⟩ = 1/K: a sphere, or a hyperboloid under the Lorentz product.
type embedded struct{ curvature }

func (g embedded) k() float64 { return float64(g.curvature) }

// sign is the ambient metric's entry for coordinate i.
func (g embedded) sign(i int) float64 {
	if i == 0 && g.curvature < 0 {
		return -1
	}
	return 1
}

func (g embedded) dot(u, v []float64) float64 {
	return g.sign(0)*u[0]*v[0] + floats.Dot(u[1:], v[1:])
}

// chord is the ambient length of x + side·y.
func (g embedded) chord(x []float64, side float64, y []float64) float64 {
	var sum float64
	for i := range x {
		d := x[i] + side*y[i]
		sum += g.sign(i) * d * d
	}
	return math.Sqrt(max(sum, 0))
}

func (g embedded) inner(_, u, v []float64) float64 { return g.dot(u, v) }

func (g embedded) exp(dst, x, v []float64) {
	r := math.Sqrt(max(g.dot(v, v), 0))
	combine(dst, g.cos(r), x, g.sinRatio(r), v)
	g.project(dst, dst)
}

// distance goes through chords, since acos and acosh lose half the digits near 1.
func (g embedded) distance(x, y []float64) float64 {
	root, chord := math.Sqrt(math.Abs(g.k())), g.chord(x, -1, y)
	if g.curvature > 0 {
		return 2 * math.Atan2(chord, g.chord(x, 1, y)) / root
	}
	if cosh := g.k() * g.dot(x, y); cosh > 2 {
		return math.Acosh(cosh) / root // far apart, it is the chord that cancels
	}
	return 2 * math.Asinh(root*chord/2) / root
}

func (g embedded) log(dst, x, y []float64) {
	r := g.distance(x, y)
	if g.curvature > 0 && g.chord(x, 1, y)*math.Sqrt(g.k()) < 1e-8 {
		g.anyTangent(dst, x, r)
		return
	}
	combine(dst, 1, y, -g.cos(r), x)
	floats.Scale(1/g.sinRatio(r), dst)
}

// anyTangent gives a tangent vector of the given length at a point of a sphere.
func (g embedded) anyTangent(dst, x []float64, length float64) {
	axis := make([]float64, len(x))
	if math.Abs(x[0]) < math.Abs(x[1]) {
		axis[0] = 1
	} else {
		axis[1] = 1
	}
	g.tangent(dst, x, axis)
	floats.Scale(length/floats.Norm(dst, 2), dst)
}

func (g embedded) transport(dst, x, y, v []float64) {
	along := g.k() * g.dot(y, v) / (1 + g.k()*g.dot(x, y))
	for i := range dst {
		dst[i] = v[i] - along*(x[i]+y[i])
	}
}

func (g embedded) project(dst, x []float64) {
	if g.curvature < 0 {
		copy(dst, x)
		dst[0] = math.Sqrt(floats.Dot(x[1:], x[1:]) - 1/g.k())
		return
	}
	length := math.Sqrt(floats.Dot(x, x))
	copy(dst, x)
	if length == 0 {
		dst[0], length = 1, 1
	}
	floats.Scale(1/(length*math.Sqrt(g.k())), dst)
}

func (g embedded) tangent(dst, x, v []float64) { combine(dst, 1, v, -g.k()*g.dot(x, v), x) }

// divergence is tr(PJ) − nK⟨x, f⟩, where P = I − Kx⟨x, ·⟩.
func (g embedded) divergence(x, f []float64, jacobian func(i, j int) float64) float64 {
	var normal float64
	for i := range x {
		for j := range x {
			normal += g.sign(i) * x[i] * jacobian(i, j) * x[j]
		}
	}
	return trace(len(x), jacobian) - g.k()*(normal+float64(len(x)-1)*g.dot(x, f))
}
