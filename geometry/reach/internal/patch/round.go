package patch

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// A circle is no parabola: its heights are ½κu² + ⅛κ³u⁴ + …, and a prior that shrank those higher
// terms to zero would overstate the curvature of every tube and sphere. So the heights also hold a
// multiple, the roundness, of the terms that would keep the curvature constant. It is 1 on a circle
// and 0 on a parabola, and has this normal prior.
const (
	roundMean      = 0.6
	roundDeviation = 0.7
)

// roundTerms sets dst to the terms of degree 4 and more of the surface of constant curvature that
// shares the heights' quadratic part q. With M the matrix of products ∇qₕ·∇qₖ, they are
// ¼Mq + ⅛γM²q + …. Times the roundness γ, that is exact for conics, spheres, cylinders and their products.
func (b *Basis) roundTerms(dst, heights cloud.Cloud, roundness float64) {
	terms, first, last := len(b.terms), 1+b.dim, QuadraticTerms(b.dim)
	// slopes holds ∂qₕ/∂uₐ, a linear form, at h·dim + a.
	slopes, term, pulled := cloud.New(heights.Len()*b.dim, b.dim), cloud.New(heights.Len(), terms), cloud.New(b.dim, terms)
	for h := range heights.Len() {
		copy(term.At(h)[first:last], heights.At(h)[first:last])
		for a := range b.dim {
			b.quadraticSlope(slopes.At(h*b.dim+a), heights.At(h), a)
		}
	}
	clear(dst.Coords)
	for degree := 4; degree <= b.degree; degree += 2 {
		clear(pulled.Coords)
		for i := range slopes.Len() {
			b.addProduct(pulled.At(i%b.dim), slopes.At(i), term.At(i/b.dim), degree-1)
		}
		clear(term.Coords)
		for i := range slopes.Len() {
			b.addProduct(term.At(i/b.dim), slopes.At(i), pulled.At(i%b.dim), degree)
		}
		floats.Scale(float64(degree-3)/float64(degree), term.Coords)
		kernel.Axpy(dst.Coords, 1, term.Coords)
		floats.Scale(roundness, term.Coords)
	}
}

// quadraticSlope sets dst to the linear form that is the derivative, in variable a, of a polynomial's quadratic part.
func (b *Basis) quadraticSlope(dst, polynomial []float64, a int) {
	for j := 1 + b.dim; j < QuadraticTerms(b.dim); j++ {
		if s := b.slopes[a][j]; s.power > 0 {
			dst[s.lower-1] = s.power * polynomial[j]
		}
	}
}

// addProduct adds to dst the terms of one degree of a linear form times a polynomial.
func (b *Basis) addProduct(dst, linear, polynomial []float64, degree int) {
	for j := range b.terms {
		if b.terms[j].degree == degree {
			for a, coefficient := range linear {
				if s := b.slopes[a][j]; s.power > 0 {
					dst[j] += coefficient * polynomial[s.lower]
				}
			}
		}
	}
}
