package patch

import (
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/kernel"
)

// block holds up to blockSize points in a patch's coordinates, one row a coordinate or monomial.
type block struct {
	basis *Basis
	// width is the padded length of a row.
	width            int
	local, monomials []float64
	// along and across hold each point's squared tangent and normal distance from the origin.
	along, across []float64
	// cosine turns a point's height residual into a distance from the surface.
	cosine, scratch, negated []float64
}

func newBlock(basis *Basis, ambient int) block {
	row := func() []float64 { return make([]float64, blockSize) }
	return block{
		basis: basis, local: make([]float64, ambient*blockSize), monomials: make([]float64, len(basis.terms)*blockSize),
		along: row(), across: row(), cosine: row(), scratch: row(), negated: make([]float64, len(basis.terms)),
	}
}

func (b *block) coordinate(j int) []float64 { return b.local[j*b.width : (j+1)*b.width] }

func (b *block) height(side int) []float64 { return b.coordinate(b.basis.dim + side) }

func (b *block) monomial(j int) []float64 { return b.monomials[j*b.width : (j+1)*b.width] }

// columns lends the block's memory as a zero matrix of at least count columns, a row a term, and
// one more row.
func (b *block) columns(count int) (matrix, row []float64) {
	b.width = padded(count)
	matrix = b.monomials[:len(b.basis.terms)*b.width]
	clear(matrix)
	return matrix, b.scratch[:b.width]
}

// load puts the members in the patch's coordinates. With weighted set, their heights and monomials
// are multiplied by the cosine of the slope, so that residuals are distances.
func (b *block) load(p *Patch, points cloud.Cloud, members []int, weighted bool) {
	b.width = padded(len(members))
	p.localRows(b.local, b.scratch[:b.width], b.width, points, members, p.Radius)
	b.sumSquares(b.along, 0, b.basis.dim)
	b.sumSquares(b.across, b.basis.dim, points.Dim)
	codim := points.Dim - b.basis.dim
	first := b.monomial(0)
	clear(first)
	for i := range members {
		// The slope is about twice the chord's, and adds noise along one of the heights only.
		chord := min(b.across[i]/(b.along[i]+0.02+float64(4*codim)*square(p.Noise/p.Radius)), 0.5)
		b.cosine[i] = 1 / math.Sqrt(1+4*chord*(1+chord)/float64(codim))
		first[i] = 1
	}
	if weighted {
		kernel.Multiply(first, first, b.cosine)
		for side := range codim {
			kernel.Multiply(b.height(side), b.height(side), first)
		}
	}
	for j := 1; j < len(b.basis.terms); j++ {
		t := &b.basis.terms[j]
		kernel.Multiply(b.monomial(j), b.monomial(t.parent), b.coordinate(t.variable))
	}
}

// sumSquares sets dst to each point's sum of squares over coordinates from to to−1.
func (b *block) sumSquares(dst []float64, from, to int) {
	dst = dst[:b.width]
	clear(dst)
	for j := from; j < to; j++ {
		for i, v := range b.coordinate(j) {
			dst[i] += v * v
		}
	}
}

// residuals subtracts the patch from the heights, and returns the squared length of what is left.
func (b *block) residuals(p *Patch) []float64 {
	for side := range p.heights.Len() {
		for j, coefficient := range p.heights.At(side) {
			b.negated[j] = -coefficient
		}
		kernel.Combine(b.height(side), b.negated, b.monomials, b.width)
	}
	b.sumSquares(b.scratch, b.basis.dim, b.basis.dim+p.heights.Len())
	return b.scratch[:b.width]
}
