package patch

import (
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// steepestSlope bounds the slopes that weigh the points, which are wild where a patch is extrapolated.
const steepestSlope = 6

var ones = slices.Repeat([]float64{1}, blockSize)

// block holds up to blockSize points in a patch's coordinates, one row a coordinate or monomial.
type block struct {
	basis *Basis
	// width is the padded length of a row.
	width            int
	local, monomials []float64
	// along and across are the results of offsets.
	along, across []float64
	// cosine turns a point's height residual into a distance from the surface, shrunk by as much as the
	// point is noisier than the patch.
	cosine, turn, scratch, coefficients []float64
	// levels holds the points' own noise, or nothing if they share the patch's.
	levels []float64
}

// panelRows is the number of rows in a matrix that has one for each term, in whole panels.
func (b *Basis) panelRows() int { return panels(len(b.terms)) * kernel.Panel }

func newBlock(basis *Basis, ambient int) block {
	row := func() []float64 { return make([]float64, blockSize) }
	return block{
		basis: basis, local: make([]float64, ambient*blockSize), monomials: make([]float64, basis.panelRows()*blockSize),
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
	matrix = b.monomials[:b.basis.panelRows()*b.width]
	clear(matrix)
	return matrix, b.scratch[:b.width]
}

// monomialsFrom returns the monomials from number first on.
func (b *block) monomialsFrom(first int) kernel.Matrix {
	return kernel.Matrix{Cells: b.monomials[first*b.width:], Width: b.width, Stride: b.width}
}

// place puts the points in the patch's coordinates.
func (b *block) place(p *Patch, points cloud.Cloud) {
	b.width = padded(points.Len())
	p.localRows(b.local, b.scratch[:b.width], b.width, points, p.Radius)
}

// load places the points, and finds their monomials and cosines.
func (b *block) load(p *Patch, points cloud.Cloud) {
	b.place(p, points)
	first := b.monomial(0)
	clear(first[copy(first, ones[:points.Len()]):])
	b.raise()
	b.findCosines(p)
	for i, level := range b.levels {
		b.cosine[i] *= min(1, p.Noise/level)
	}
}

// weigh multiplies the heights and monomials by the cosines, so that residuals are distances.
func (b *block) weigh(p *Patch) {
	if b.weighHeights(p) {
		kernel.Multiply(b.monomial(0), b.monomial(0), b.cosine)
		b.raise()
	}
}

// weighHeights multiplies the heights by the cosines, and reports whether any differs from 1.
func (b *block) weighHeights(p *Patch) bool {
	if p.Noise == 0 || p.heights.Len()+len(b.levels) == 0 {
		return false
	}
	for side := range len(p.Origin) - b.basis.dim {
		kernel.Multiply(b.height(side), b.height(side), b.cosine)
	}
	return true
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
		copy(squared, ones)
		return
	}
	clear(squared)
	for side := range p.heights.Len() {
		for a := range b.basis.dim {
			clear(b.coefficients)
			for j, coefficient := range p.heights.At(side) {
				s := b.basis.slopes[a][j]
				b.coefficients[s.lower] += s.power * coefficient
			}
			clear(slope)
			kernel.Combine(slope, b.coefficients[:b.basis.lowerTerms()], b.monomials, b.width)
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

// sumSquares returns, in dst, each point's sum of squares over coordinates from to to−1.
func (b *block) sumSquares(dst []float64, from, to int) []float64 {
	dst = dst[:b.width]
	clear(dst)
	kernel.AddSquares(dst, b.local[from*b.width:to*b.width])
	return dst
}

// offsets returns each point's squared tangent and normal distance from the origin.
func (b *block) offsets(p *Patch) (along, across []float64) {
	return b.sumSquares(b.along, 0, b.basis.dim), b.sumSquares(b.across, b.basis.dim, len(p.Origin))
}

// residuals subtracts the patch from the heights, and returns the squared length of what is left.
func (b *block) residuals(p *Patch) []float64 {
	b.subtract(p)
	return b.squaredHeights(p)
}

func (b *block) subtract(p *Patch) {
	for side := range p.heights.Len() {
		for j, coefficient := range p.heights.At(side) {
			b.coefficients[j] = -coefficient
		}
		kernel.Combine(b.height(side), b.coefficients, b.monomials, b.width)
	}
}

func (b *block) squaredHeights(p *Patch) []float64 {
	return b.sumSquares(b.scratch, b.basis.dim, len(p.Origin))
}
