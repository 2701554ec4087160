// Package shape holds the Shape interface, and the shapes whose geometry is known in closed form:
// spheres, ellipses, tori, a pair of arcs and a pair of points.
package shape

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// MaxDim is the largest ambient dimension of a known shape.
const MaxDim = 12_288

// A Shape is a set in R^Dim that can name its point nearest to any other.
type Shape interface {
	// Dim is the number of coordinates of a point.
	Dim() int
	// Nearest writes to dst the point of the shape nearest to x, or one of them where there are
	// several, and returns its distance from x. dst has x's length and does not overlap it.
	// It is safe to call from several goroutines.
	Nearest(dst, x []float64) (distance float64)
}

// A Form is a Sphere, Ellipse, Torus or Arcs in the fewest coordinates that hold it.
type Form interface {
	Shape
	// String is the spec that Parse reads back.
	fmt.Stringer
	// IntrinsicDim is 1 for a curve, 2 for a surface, and so on.
	IntrinsicDim() int
	// Radii returns R1, the least radius of curvature, and R2, half the shortest chord that is
	// normal to the shape at both ends. R1 is +Inf where nothing curves.
	Radii() (r1, r2 float64)
	// draw writes a point, uniform by length or area.
	draw(dst []float64, random *rand.Rand)
}

// Known is a Form in the first coordinates of a space that may have more. Known{Form: f} has none to spare.
type Known struct {
	Form
	spare int
}

// In returns the same shape in R^dim.
func (k Known) In(dim int) (Known, error) {
	if dim < k.Form.Dim() || dim > MaxDim {
		return Known{}, fmt.Errorf("%s needs an ambient dimension from %d to %d, not %d", k, k.Form.Dim(), MaxDim, dim)
	}
	return Known{k.Form, dim - k.Form.Dim()}, nil
}

// Dim is the ambient dimension.
func (k Known) Dim() int { return k.Form.Dim() + k.spare }

// Nearest implements Shape.
func (k Known) Nearest(dst, x []float64) float64 { return padded{k.Form, k.Dim()}.Nearest(dst, x) }

// Radius is the injectivity radius (Federer's reach), min(R1, R2).
// For a shape with edges it is that of the interior.
func (k Known) Radius() float64 { return min(k.Radii()) }

// HasEdges reports whether the shape has a boundary.
func (k Known) HasEdges() bool {
	_, isArcs := k.Form.(Arcs)
	return isArcs
}

// Sample draws n points, uniform by length or area.
func (k Known) Sample(n int, random *rand.Rand) cloud.Cloud {
	points := cloud.New(n, k.Dim())
	for i := range n {
		k.draw(points.At(i)[:k.Form.Dim()], random)
	}
	return points
}

// A Component is one connected piece of a shape.
type Component struct {
	Shape
	Name string
	// Radius is the piece's own injectivity radius. A lone point has none, and takes the shape's.
	Radius float64
}

// Components lists the connected pieces.
func (k Known) Components() []Component {
	switch form := k.Form.(type) {
	case Arcs:
		pieces := form.Pieces()
		return []Component{
			{padded{pieces[0], k.Dim()}, "arc a", form.A},
			{padded{pieces[1], k.Dim()}, "arc b", form.B},
		}
	case Sphere:
		if form.N == 0 {
			return []Component{
				{padded{point(-form.Radius), k.Dim()}, "left point", form.Radius},
				{padded{point(form.Radius), k.Dim()}, "right point", form.Radius},
			}
		}
	}
	return []Component{{k, k.String(), k.Radius()}}
}

// padded puts a shape in the first coordinates of R^dim.
type padded struct {
	inner Shape
	dim   int
}

func (p padded) Dim() int { return p.dim }

func (p padded) Nearest(dst, x []float64) float64 {
	own := p.inner.Dim()
	clear(dst[own:])
	return math.Hypot(p.inner.Nearest(dst[:own], x[:own]), floats.Norm(x[own:], 2))
}

// point is one point of the line.
type point float64

func (point) Dim() int { return 1 }

func (p point) Nearest(dst, x []float64) float64 {
	dst[0] = float64(p)
	return math.Abs(x[0] - dst[0])
}
