package patch

import (
	"math"

	"github.com/tubular/tubular/geometry/cloud"
)

// Patch is the graph of polynomial heights over a frame's plane. Positions u on it are tangent
// coordinates divided by Radius.
type Patch struct {
	Frame
	// Radius is the distance of the furthest point fitted.
	Radius    float64
	Roughness float64
	// Noise is the deviation of the points that the fit assumed, and Slack that of the surface
	// from any polynomial of this degree.
	Noise, Slack float64
	// Count is the number of points fitted, and Parameters the number of terms that they fix.
	Count      int
	Parameters float64
	// Error is the standard error of a normal curvature at the origin.
	Error float64

	basis *Basis
	// stretch is how many times rougher the prior is along the first axis than Roughness says.
	stretch float64
	// normals is the fitter's, when it made the patch.
	normals float64
	// heights holds the coefficients of each normal coordinate.
	heights   cloud.Cloud
	posterior *posterior
}

// Dim is the patch's own dimension.
func (p *Patch) Dim() int { return p.basis.dim }

// Spacing is the typical distance between the points fitted.
func (p *Patch) Spacing() float64 { return Spacing(p.Radius, p.Count, p.Dim()) }

// Spacing is about the distance between neighbours, where count points fill a ball of the radius and dimension.
func Spacing(radius float64, count, dim int) float64 {
	return radius / math.Pow(float64(count)/2, 1/float64(dim))
}

// Scatter is the deviation of a residual.
func (p *Patch) Scatter() float64 { return math.Hypot(p.Noise, p.Slack) }

// Tolerance is the distance from the patch within which all but one point in 10⁵ should lie.
func (p *Patch) Tolerance() float64 { return tailFactor(p.normals) * p.Scatter() }

// tailFactor bounds the length of a standard normal vector, but for one draw in 10⁵.
func tailFactor(dim float64) float64 { return math.Sqrt(dim) + 3.5 }

// bend is the Frobenius norm of the Hessians at the origin, over √dim: a typical curvature times Radius.
func (p *Patch) bend() float64 {
	sum := 0.0
	for side := range p.heights.Len() {
		for j := 1 + p.Dim(); j < QuadraticTerms(p.Dim()); j++ {
			sum += square(2*p.heights.At(side)[j]) / p.basis.terms[j].multinomial
		}
	}
	return math.Sqrt(sum / float64(p.Dim()))
}

// Curvature is a typical normal curvature at the origin.
func (p *Patch) Curvature() float64 { return p.bend() / p.Radius }

// deviation is the standard error of a linear function of the heights, given its quadratic form in
// the posterior. Noise averages out over the points; the slack is smooth, and does not.
func (p *Patch) deviation(form float64) float64 {
	return math.Sqrt(form * (square(p.Noise) + square(p.Slack)*max(1, float64(p.Count)/p.Parameters)))
}

func square(x float64) float64 { return x * x }

// Basis is the basis that the patch was fitted in.
func (p *Patch) Basis() *Basis { return p.basis }
