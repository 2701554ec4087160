package patch

import (
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/kernel"
)

// steepestSlope bounds the slopes that weigh the points, which are wild where a patch is extrapolated.
const steepestSlope = 6

// block holds up to blockSize points in a patch's coordinates, one row a coordinate or monomial.
type block struct {
	basis *Basis
	// width is the padded length of a row.
	width            int
	local, monomials []float64
	// along and across hold each point's squared tangent and normal distance from the origin.
	along, across []float64
	// cosine turns a point's height residual into a distance from the surface.
	cosine, turn, scratch, coefficients []float64
}

func newBlock(basis *Basis, ambient int) block {
	row := func() []float64 { return make([]float64, blockSize) }
	return block{
		basis: basis, local: make([]float64, ambient*blockSize), monomials: make([]float64, len(basis.terms)*blockSize),
		along: row(), across: row(), cosine: row(), turn: row(), scratch: row(), coefficients: make([]float64, len(basis.terms)),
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
	first := b.monomial(0)
	clear(first)
	for i := range members {
		first[i] = 1
	}
	b.raise()
	b.findCosines(p)
	if weighted && p.Noise > 0 && p.heights.Len() > 0 {
		kernel.Multiply(first, first, b.cosine)
		for side := range p.heights.Len() {
			kernel.Multiply(b.height(side), b.height(side), first)
		}
		b.raise()
	}
}

// raise fills in the monomials from the first.
func (b *block) raise() {
	for j := 1; j < len(b.basis.terms); j++ {
		t := &b.basis.terms[j]
		kernel.Multiply(b.monomial(j), b.monomial(t.parent), b.coordinate(t.variable))
	}
}

// findCosines sets cosine from the patch's slopes. Noise along the plane adds to a height's own in
// proportion to its slope; without noise, or heights, the cosines are 1.
func (b *block) findCosines(p *Patch) {
	squared, slope := b.cosine[:b.width], b.scratch[:b.width]
	if p.Noise == 0 || p.heights.Len() == 0 {
		for i := range squared {
			squared[i] = 1
		}
		return
	}
	clear(squared)
	for side := range p.heights.Len() {
		for a := range b.basis.dim {
			clear(b.coefficients)
			for j, coefficient := range p.heights.At(side) {
				t := &b.basis.terms[j]
				b.coefficients[t.lower[a]] += float64(t.powers[a]) * coefficient
			}
			clear(slope)
			kernel.Combine(slope, b.coefficients, b.monomials, b.width)
			kernel.AddSquares(squared, slope)
		}
	}
	share := 1 / p.normals
	for i, v := range squared {
		squared[i] = 1 / (1 + min(v*share, steepestSlope*steepestSlope))
	}
	kernel.Sqrt(squared)
}

// turns returns ‖∇q‖² at each point, for the quadratic part q of the heights. On a circle that is
// the squared sine of the turn, and unlike the whole slope it can be extrapolated.
func (b *block) turns(p *Patch) []float64 {
	turns, slope, linear := b.turn[:b.width], b.scratch[:b.width], b.coefficients[:b.basis.dim]
	clear(turns)
	for side := range p.heights.Len() {
		for a := range linear {
			b.basis.quadraticSlope(linear, p.heights.At(side), a)
			clear(slope)
			kernel.Combine(slope, linear, b.local, b.width)
			kernel.AddSquares(turns, slope)
		}
	}
	return turns
}

// sumSquares sets dst to each point's sum of squares over coordinates from to to−1.
func (b *block) sumSquares(dst []float64, from, to int) {
	dst = dst[:b.width]
	clear(dst)
	for j := from; j < to; j++ {
		kernel.AddSquares(dst, b.coordinate(j))
	}
}

// residuals subtracts the patch from the heights, and returns the squared length of what is left.
func (b *block) residuals(p *Patch) []float64 {
	for side := range p.heights.Len() {
		for j, coefficient := range p.heights.At(side) {
			b.coefficients[j] = -coefficient
		}
		kernel.Combine(b.height(side), b.coefficients, b.monomials, b.width)
	}
	b.sumSquares(b.scratch, b.basis.dim, b.basis.dim+p.heights.Len())
	return b.scratch[:b.width]
}
