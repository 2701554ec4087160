package space

import (
	"math"
	"slices"
)

// geometry is one model of a space, acting on one factor's coordinates.
type geometry interface {
	exp(dst, x, v []float64)
	log(dst, x, y []float64)
	distance(x, y []float64) float64
	transport(dst, x, y, v []float64)
	inner(x, u, v []float64) float64
	project(dst, x []float64)
	tangent(dst, x, v []float64)
	divergence(x, f []float64, jacobian func(i, j int) float64) float64
	// spread turns a standard normal number for each coordinate into a standard normal tangent vector at mean.
	spread(v, mean []float64)
	// check refuses coordinates from a file that lie too far from their projection.
	check(x, projected []float64) error
}

// compact is the geometry of a factor that is a scaled copy of its standard space.
type compact interface {
	toStandard(dst, x []float64)
	fromStandard(dst, y []float64)
}

// Space is a product of factors. Make one with New or Parse.
type Space struct {
	parts []Part
}

// A Part is a factor and the range of a product's coordinates that it takes.
type Part struct {
	Factor
	From, To int
	geometry geometry
}

// Of returns the part's coordinates in x. They share x's memory.
func (p Part) Of(x []float64) []float64 { return x[p.From:p.To:p.To] }

// Parts lists the factors in order.
func (s Space) Parts() []Part { return slices.Clone(s.parts) }

// Width is the number of coordinates of a point.
func (s Space) Width() int {
	if len(s.parts) == 0 {
		return 0
	}
	return s.parts[len(s.parts)-1].To
}

// Dim is the dimension of the manifold.
func (s Space) Dim() (dim int) {
	for _, p := range s.parts {
		dim += p.Dim
	}
	return dim
}

// Origin returns the point 0, or (radius, 0, …, 0) on a sphere or a hyperboloid.
func (s Space) Origin() []float64 {
	origin := make([]float64, s.Width())
	for _, p := range s.parts {
		if p.Embedded() {
			origin[p.From] = p.Radius()
		}
	}
	return origin
}

// Exp follows the geodesic that leaves x with velocity v for one unit of time.
func (s Space) Exp(dst, x, v []float64) {
	for _, p := range s.parts {
		p.geometry.exp(p.Of(dst), p.Of(x), p.Of(v))
	}
}

// Log gives the shortest v with Exp(x, v) = y, or one of them where several tie.
func (s Space) Log(dst, x, y []float64) {
	for _, p := range s.parts {
		p.geometry.log(p.Of(dst), p.Of(x), p.Of(y))
	}
}

// Distance is the length of a shortest geodesic from x to y.
func (s Space) Distance(x, y []float64) float64 {
	var sum float64
	for _, p := range s.parts {
		d := p.geometry.distance(p.Of(x), p.Of(y))
		sum += d * d
	}
	return math.Sqrt(sum)
}

// Transport carries the tangent vector v from x to y along the shortest geodesic.
// It is undefined between antipodes.
func (s Space) Transport(dst, x, y, v []float64) {
	for _, p := range s.parts {
		p.geometry.transport(p.Of(dst), p.Of(x), p.Of(y), p.Of(v))
	}
}

// Inner is the metric: the inner product of the tangent vectors u and v at x.
func (s Space) Inner(x, u, v []float64) (sum float64) {
	for _, p := range s.parts {
		sum += p.geometry.inner(p.Of(x), p.Of(u), p.Of(v))
	}
	return sum
}

// Project moves any coordinates onto the manifold, and leaves its own points alone.
func (s Space) Project(dst, x []float64) {
	for _, p := range s.parts {
		p.geometry.project(p.Of(dst), p.Of(x))
	}
}

// Tangent projects any vector v onto the tangent space at x.
func (s Space) Tangent(dst, x, v []float64) {
	for _, p := range s.parts {
		p.geometry.tangent(p.Of(dst), p.Of(x), p.Of(v))
	}
}

// Divergence is the Riemannian divergence at x of the tangent part of a field, from the field's
// value f and its Jacobian in the coordinates: jacobian[i·Width+j] = ∂fᵢ/∂xⱼ.
func (s Space) Divergence(x, f, jacobian []float64) (sum float64) {
	width := s.Width()
	for _, p := range s.parts {
		sum += p.geometry.divergence(p.Of(x), p.Of(f), func(i, j int) float64 {
			return jacobian[(p.From+i)*width+p.From+j]
		})
	}
	return sum
}

// ExpOrigin is Exp at the origin, for v in orthonormal coordinates: Dim numbers.
// It and LogOrigin carry points between the models of one space, such as h2 and p2.
func (s Space) ExpOrigin(dst, v []float64) {
	s.Exp(dst, s.Origin(), s.tangentAtOrigin(v))
}

// LogOrigin is the inverse of ExpOrigin. It writes Dim numbers.
func (s Space) LogOrigin(dst, x []float64) {
	v := s.Origin()
	s.Log(v, v, x)
	for _, p := range s.parts {
		for i, value := range v[p.To-p.Dim : p.To] {
			dst[i] = value * p.originStretch()
		}
		dst = dst[p.Dim:]
	}
}

func (s Space) tangentAtOrigin(orthonormal []float64) []float64 {
	v := make([]float64, s.Width())
	for _, p := range s.parts {
		for i, value := range orthonormal[:p.Dim] {
			v[p.To-p.Dim+i] = value / p.originStretch()
		}
		orthonormal = orthonormal[p.Dim:]
	}
	return v
}

// combine writes a·x + b·y to dst.
func combine(dst []float64, a float64, x []float64, b float64, y []float64) {
	for i := range dst {
		dst[i] = a*x[i] + b*y[i]
	}
}

func trace(n int, matrix func(i, j int) float64) (sum float64) {
	for i := range n {
		sum += matrix(i, i)
	}
	return sum
}
