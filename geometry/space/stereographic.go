package space

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

func init() {
	conformal := func(k curvature) geometry { return stereographic{k} }
	definitions[PoincareBall] = &definition{name: "poincare-ball", usualCurvature: -1, conformal: true, geometry: conformal}
	definitions[ProjectedSphere] = &definition{
		name: "projected-sphere", usualCurvature: 1, conformal: true, geometry: conformal, standard: Sphere,
	}
	definitions[SignFree] = &definition{name: "sign-free", conformal: true, geometry: conformal, standard: Sphere}
}

// stereographic is the conformal model of any curvature: the Poincaré ball for K < 0, the
// projected sphere for K > 0, and at K = 0 flat space with every length doubled.
type stereographic struct{ curvature }

// rimMargin is how far inside the Poincaré ball's rim Project puts outside points, as a share of the radius.
const rimMargin = 1e-15

// stretch is the conformal factor λ = 2/(1 + K‖x‖²).
func (g stereographic) stretch(x []float64) float64 {
	return 2 / (1 + float64(g.curvature)*floats.Dot(x, x))
}

// add writes the Möbius sum (a·x) ⊕ (b·y), in terms of the plain sum s so that it stays accurate
// where the two nearly cancel: ((1 + K‖x‖²)s − K‖s‖²x) / ((1 + K‖x‖²)(1 + K‖y‖²) − K‖s‖²).
func (g stereographic) add(dst []float64, a float64, x []float64, b float64, y []float64) {
	k := float64(g.curvature)
	left, right := 1+k*a*a*floats.Dot(x, x), 1+k*b*b*floats.Dot(y, y)
	var square float64
	for i := range x {
		s := a*x[i] + b*y[i]
		square += s * s
	}
	denominator := max(left*right-k*square, 1e-100) // zero at a projected sphere's point at infinity
	for i := range dst {
		dst[i] = (left*(a*x[i]+b*y[i]) - k*square*a*x[i]) / denominator
	}
}

func (g stereographic) exp(dst, x, v []float64) {
	half := g.stretch(x) / 2
	g.add(dst, 1, x, half*g.tanRatio(half*floats.Norm(v, 2)), v)
	g.project(dst, dst)
}

func (g stereographic) log(dst, x, y []float64) {
	length := g.distance(x, y) / g.stretch(x)
	g.add(dst, -1, x, 1, y)
	if norm := floats.Norm(dst, 2); norm > 0 {
		floats.Scale(length/norm, dst)
	} else {
		dst[0] = length // 0, or half a turn to the antipode
	}
}

// distance inverts sn(d/2) = ‖x − y‖·√(λₓλᵧ)/2.
func (g stereographic) distance(x, y []float64) float64 {
	half := floats.Distance(x, y, 2) * math.Sqrt(g.stretch(x)*g.stretch(y)) / 2
	return 2 * half * g.ratio(half, func(z float64) float64 { return math.Asin(min(z, 1)) }, math.Asinh)
}

// transport is the gyration gyr[y, −x], rescaled from x's metric to y's.
func (g stereographic) transport(dst, x, y, v []float64) {
	k := float64(g.curvature)
	xx, yy, xy, xv, yv := floats.Dot(x, x), floats.Dot(y, y), floats.Dot(x, y), floats.Dot(x, v), floats.Dot(y, v)
	share := 2 * k / (1 + 2*k*xy + k*k*xx*yy)
	alongY, alongX := share*(xv-k*yv*xx+2*k*xy*xv), -share*(yv+k*xv*yy)
	rescale := g.stretch(x) / g.stretch(y)
	for i := range dst {
		dst[i] = rescale * (v[i] + alongY*y[i] + alongX*x[i])
	}
}

func (g stereographic) inner(x, u, v []float64) float64 {
	stretch := g.stretch(x)
	return stretch * stretch * floats.Dot(u, v)
}

func (g stereographic) project(dst, x []float64) {
	copy(dst, x)
	if out := -float64(g.curvature) * floats.Dot(x, x); out > 1-rimMargin {
		floats.Scale((1-rimMargin)/math.Sqrt(out), dst)
	}
}

func (g stereographic) check(x, _ []float64) error {
	length := floats.Norm(x, 2)
	if g.curvature < 0 && length >= g.radius() {
		const cure = "save more digits, or check the curvature"
		return fmt.Errorf("the point has length %.6g, not inside the Poincaré ball of radius %.6g; %s", length, g.radius(), cure)
	}
	return nil
}

func (g stereographic) toStandard(dst, x []float64) {
	dst[0] = g.stretch(x) - 1
	floats.ScaleTo(dst[1:], g.stretch(x)/g.radius(), x)
}

func (g stereographic) fromStandard(dst, y []float64) {
	floats.ScaleTo(dst, g.radius()/max(1+y[0], 1e-16), y[1:])
}

func (g stereographic) spread(v, mean []float64)  { floats.Scale(1/g.stretch(mean), v) }
func (stereographic) tangent(dst, _, v []float64) { copy(dst, v) }

// divergence is tr J + n⟨∇log λ, f⟩.
func (g stereographic) divergence(x, f []float64, jacobian func(i, j int) float64) float64 {
	return trace(len(x), jacobian) - float64(len(x))*float64(g.curvature)*g.stretch(x)*floats.Dot(x, f)
}
