package patch

import (
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/kernel"
)

const (
	// A graph ends where a circle has turned by 90°, so a patch stops at a turn whose sine is
	// steepestTurn, and at a chord whose slope is steepestChord. A tip that opens out goes further.
	steepestTurn  = 0.82
	steepestChord = 0.65
	// leastRoundness bounds how far that is, and longestSide is the range in radii of curvature.
	leastRoundness = 0.15
	longestSide    = 1.25
	// vaguestPrediction is the largest standard error, as a share of the radius, at which a
	// prediction can still tell one sheet from another.
	vaguestPrediction = 0.15
)

// steepness is how many times further than a circle's the patch's graph can run, going by its roundness.
func (p *Patch) steepness() float64 {
	roundness := p.posterior.roundness + p.deviation(p.posterior.roundVariance)/p.Radius
	return 1 / math.Sqrt(min(max(roundness, leastRoundness*square(float64(p.Dim()))), 1))
}

// Range is the furthest that the patch should grow. One far longer than its radius of curvature,
// as along a tube, would break the prior's assumption that all directions are alike.
func (p *Patch) Range() float64 {
	steepness := p.steepness()
	along := steepness * longestSide / (p.Curvature() * math.Sqrt(float64(min(p.Dim(), 2))))
	return along * math.Hypot(1, steepestChord*(steepness-0.5))
}

// Admit appends to dst the candidates that lie where the patch predicts, in their order.
// This is what keeps other sheets and outliers out of a growing patch.
func (f *Fitter) Admit(dst []int, p *Patch, candidates []int) []int {
	b, tail := &f.block, tailFactor(p.normals)
	variance, margin := square(p.Scatter()/p.Radius), p.Tolerance()/p.Radius
	var leverages [blockSize]float64
	steepness := p.steepness()
	for part := range slices.Chunk(candidates, blockSize) {
		b.load(p, f.points, part, false)
		turns := b.turns(p)
		residuals, leveraged := b.residuals(p), false
		for i, candidate := range part {
			if turns[i] > square(steepness*steepestTurn) || b.across[i] > square(steepness*steepestChord*math.Sqrt(b.along[i])+margin) {
				continue
			}
			allowed := variance / square(b.cosine[i])
			// Most points pass without the cost of the prediction's own variance.
			if residuals[i] > square(tail)*allowed && residuals[i] < square(tail)*(allowed+square(vaguestPrediction)) {
				if !leveraged {
					p.posterior.variances(leverages[:b.width], b.monomials)
					leveraged = true
				}
				if vagueness := p.deviation(leverages[i]) / p.Radius; vagueness < vaguestPrediction {
					allowed += square(vagueness)
				}
			}
			if residuals[i] <= square(tail)*allowed {
				dst = append(dst, candidate)
			}
		}
	}
	return dst
}

// Miss returns how far a point that the patch was not fitted to lies from its prediction, and
// whether that is more than the errors allow.
func (f *Fitter) Miss(p *Patch, point int) (miss float64, refuted bool) {
	b := &f.block
	b.load(p, f.points, []int{point}, false)
	miss, leverage := math.Sqrt(b.residuals(p)[0])*p.Radius, b.along[:b.width]
	p.posterior.variances(leverage, b.monomials)
	return miss, miss > tailFactor(p.normals)*math.Hypot(p.Scatter()/b.cosine[0], p.deviation(leverage[0]))
}

// Holding appends to dst the candidates that lie on the patch, within its radius. It works on a
// released patch.
func (f *Fitter) Holding(dst []int, p *Patch, candidates []int) []int {
	b, limit := &f.block, square(p.Tolerance()/p.Radius)
	for part := range slices.Chunk(candidates, blockSize) {
		b.load(p, f.points, part, false)
		for i, residual := range b.residuals(p)[:len(part)] {
			if b.along[i]+b.across[i] <= 1+1e-9 && residual*square(b.cosine[i]) <= limit {
				dst = append(dst, part[i])
			}
		}
	}
	return dst
}

// Residuals sums up how a patch fits its members.
type Residuals struct {
	// Variance estimates that of a residual along one normal, on Freedom degrees of freedom.
	Variance, Freedom float64
	// Small is the share of squared residuals that are under a fifth of what the noise leads one to expect.
	Small float64
	// Overlap is the mean squared cosine between two residuals, weighted by their lengths: one over
	// the number of directions that they spread in.
	Overlap float64
	// Strays counts the members beyond the patch's tolerance.
	Strays int
	// Patterned says that near points share their residuals, so the patch misses part of the shape.
	Patterned bool
}

// Check examines the residuals of the members that the patch was fitted to.
func (f *Fitter) Check(p *Patch, members []int) Residuals {
	b, codim := &f.block, p.heights.Len()
	axes := min(p.Dim(), 3)
	// A cell should hold a few points, and be smaller than the polynomial's own wiggles if it can.
	side := min(int(math.Pow(float64(len(members))/3, 1/float64(axes))), [...]int{0, 48, 16, 6}[axes])
	side = max(side, 1)
	f.cells = append(f.cells[:0], make([]float64, int(math.Pow(float64(side), float64(axes)))*(1+codim))...)
	var result Residuals
	overlap, lengths := 0.0, 0.0
	sum, small, limit := 0.0, p.normals*square(p.Scatter()/p.Radius)/5, square(p.Tolerance()/p.Radius)
	for part := range slices.Chunk(members, blockSize) {
		b.load(p, f.points, part, true)
		residuals := b.residuals(p)[:len(part)]
		for i, residual := range residuals {
			other, product := (i+len(part)/2)%len(part), 0.0
			if sum += residual; residual < small {
				result.Small += 1 / float64(len(members))
			}
			if residual > limit {
				result.Strays++
			}
			cell := 0
			for a := range axes {
				cell = cell*side + min(max(int((b.coordinate(a)[i]+1)/2*float64(side)), 0), side-1)
			}
			f.cells[cell*(1+codim)]++
			for h := range codim {
				f.cells[cell*(1+codim)+1+h] += b.height(h)[i]
				product += b.height(h)[i] * b.height(h)[other]
			}
			overlap, lengths = overlap+square(product), lengths+residual*residuals[other]
		}
	}
	result.Overlap = overlap / max(lengths, math.SmallestNonzeroFloat64)
	result.Freedom = p.normals * max(float64(p.Count)-p.Parameters, 1e-3)
	result.Variance = sum * square(p.Radius) / result.Freedom
	result.Patterned = patterned(f.cells, codim, p.normals, max(result.Variance, square(p.Noise))/square(p.Radius), p.Slack/p.Radius)
	return result
}

// patterned tests the cells' mean residuals, one by one and together. A cell is a count, then a
// sum for each height.
func patterned(cells []float64, codim int, normals, variance, slack float64) bool {
	total, freedom := 0.0, 0.0
	for cell := range slices.Chunk(cells, 1+codim) {
		if count := cell[0]; count > 0 {
			statistic := kernel.Dot(cell[1:], cell[1:]) / (count*variance + square(2*count*slack))
			if statistic > square(tailFactor(normals)) {
				return true
			}
			total, freedom = total+statistic, freedom+normals
		}
	}
	return total > freedom+3*math.Sqrt(2*freedom)
}

// Oddest returns the position in members, of at most 256, of the one that the others predict worst.
func (f *Fitter) Oddest(p *Patch, members []int) int {
	b := &f.block
	members = members[:min(len(members), blockSize)]
	b.load(p, f.points, members, true)
	residuals := b.residuals(p)
	leverages := b.along[:b.width]
	p.posterior.variances(leverages, b.monomials)
	oddest, worst := 0, 0.0
	for i := range members {
		if surprise := residuals[i] / max(1-leverages[i], 1e-12); surprise > worst {
			oddest, worst = i, surprise
		}
	}
	return oddest
}

// Centrality appends to dst how far out each member lies: 0 at the origin, and 1 at the patch's
// radius or at its steepest turn.
func (f *Fitter) Centrality(dst []float64, p *Patch, members []int) []float64 {
	b := &f.block
	for part := range slices.Chunk(members, blockSize) {
		b.width = padded(len(part))
		p.localRows(b.local, b.scratch[:b.width], b.width, f.points, part, p.Radius)
		b.sumSquares(b.along, 0, p.Dim())
		for i, turn := range b.turns(p)[:len(part)] {
			dst = append(dst, math.Sqrt(max(b.along[i], turn/square(steepestTurn))))
		}
	}
	return dst
}

// Centrality is that of a position, as for the members.
func (p *Patch) Centrality(u []float64) float64 {
	var linear [MaxDim]float64
	turn := 0.0
	for side := range p.heights.Len() {
		for a := range u {
			p.basis.quadraticSlope(linear[:], p.heights.At(side), a)
			turn += square(kernel.Dot(u, linear[:]))
		}
	}
	return max(length(u), math.Sqrt(turn)/steepestTurn)
}

// Errors are the standard errors of a point of a patch.
type Errors struct{ Position, Slope, Curvature float64 }

// ErrorsAt gives the errors at each of at most 80 positions, along its direction.
func (f *Fitter) ErrorsAt(p *Patch, positions, directions [][]float64) []Errors {
	terms, dim := len(f.prior), p.Dim()
	columns, forms := f.block.columns(3 * len(positions))
	values, next, part := make([]float64, terms), make([]float64, terms), make([]float64, terms)
	for i, u := range positions {
		f.basis.evaluate(values, u)
		for order := range 3 {
			clear(next)
			for j, v := range values {
				columns[j*len(forms)+3*i+order] = v
			}
			for a := 0; a < dim && order < 2; a++ {
				f.basis.differentiate(part, values, a)
				kernel.Axpy(next, directions[i][a], part)
			}
			values, next = next, values
		}
	}
	p.posterior.variances(forms, columns)
	errors := make([]Errors, len(positions))
	for i := range errors {
		errors[i] = Errors{p.deviation(forms[3*i]), p.deviation(forms[3*i+1]) / p.Radius, p.deviation(forms[3*i+2]) / square(p.Radius)}
	}
	return errors
}
