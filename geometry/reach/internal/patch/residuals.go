package patch

import (
	"math"

	"github.com/tubular/tubular/internal/kernel"
)

const (
	// A graph ends where a circle has turned by 90°, so a patch stops at a turn whose sine is
	// steepestTurn, and at a chord whose slope is steepestChord. A tip that opens out goes further.
	steepestTurn  = 0.82
	steepestChord = 0.65
	// A degree under roundDegree follows a sphere only to lowDegreeTurn. Beyond that its curvature is 10%
	// off, while noise still hides the misfit.
	roundDegree, lowDegreeTurn = 6, 0.6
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
	steepest, chordSlope := square(p.steepness()*steepestTurn), p.steepness()*steepestChord
	if p.Noise > 0 && p.basis.degree < roundDegree {
		steepest *= square(lowDegreeTurn / steepestTurn)
	}
	for part, points := range f.blocks(candidates) {
		b.load(p, points)
		along, across := b.offsets(p)
		turns := b.turns(p)
		residuals, leveraged := b.residuals(p), false
		for i, candidate := range part {
			// Most points pass without the cost of a root, or of the prediction's own variance.
			if turns[i] > steepest || across[i] > square(chordSlope)*along[i] && across[i] > square(chordSlope*math.Sqrt(along[i])+margin) {
				continue
			}
			if residuals[i]*square(b.cosine[i]) > square(tail)*variance {
				excess := residuals[i]/square(tail) - variance/square(b.cosine[i])
				if excess >= square(vaguestPrediction) {
					continue
				}
				if !leveraged {
					p.posterior.variances(leverages[:b.width], b.monomials)
					leveraged = true
				}
				if vagueness := p.deviation(leverages[i]) / p.Radius; !(vagueness < vaguestPrediction && excess <= square(vagueness)) {
					continue
				}
			}
			dst = append(dst, candidate)
		}
	}
	return dst
}

// Miss returns how far a point that the patch was not fitted to lies from its prediction, and
// whether that is more than the errors allow.
func (f *Fitter) Miss(p *Patch, point int) (miss float64, refuted bool) {
	b := &f.block
	f.noteLevels([]int{point})
	b.load(p, f.points.Slice(point, point+1))
	miss, leverage := math.Sqrt(b.residuals(p)[0])*p.Radius, b.along[:b.width]
	p.posterior.variances(leverage, b.monomials)
	return miss, miss > tailFactor(p.normals)*math.Hypot(p.Scatter()/b.cosine[0], p.deviation(leverage[0]))
}

// Holding appends to dst the candidates that lie on the patch, within its radius. It works on a
// released patch.
func (f *Fitter) Holding(dst []int, p *Patch, candidates []int) []int {
	b, limit := &f.block, square(p.Tolerance()/p.Radius)
	for part, points := range f.blocks(candidates) {
		b.load(p, points)
		along, across := b.offsets(p)
		for i, residual := range b.residuals(p)[:len(part)] {
			if along[i]+across[i] <= 1+1e-9 && residual*square(b.cosine[i]) <= limit {
				dst = append(dst, part[i])
			}
		}
	}
	return dst
}

// WorstPredicted returns the position in members, of at most 256, of the one that the others predict worst.
func (f *Fitter) WorstPredicted(p *Patch, members []int) int {
	b := &f.block
	members = members[:min(len(members), blockSize)]
	f.noteLevels(members)
	b.load(p, f.Gather(members))
	b.weigh(p)
	residuals := b.residuals(p)
	leverages := b.along[:b.width]
	p.posterior.variances(leverages, b.monomials)
	worstMember, worst := 0, 0.0
	for i := range members {
		if surprise := residuals[i] / max(1-leverages[i], 1e-12); surprise > worst {
			worstMember, worst = i, surprise
		}
	}
	return worstMember
}

// Centrality appends to dst how far out each member lies: 0 at the origin, and 1 at the patch's
// radius or at its steepest turn.
func (f *Fitter) Centrality(dst []float64, p *Patch, members []int) []float64 {
	b := &f.block
	for part, points := range f.blocks(members) {
		b.place(p, points)
		along, _ := b.offsets(p)
		for i, turn := range b.turns(p)[:len(part)] {
			dst = append(dst, math.Sqrt(max(along[i], turn/square(steepestTurn))))
		}
	}
	return dst
}

// Abscissas returns the first coordinate of each member's position on the patch.
func (f *Fitter) Abscissas(p *Patch, members []int) []float64 {
	abscissas := make([]float64, 0, len(members))
	for part, points := range f.blocks(members) {
		f.block.place(p, points)
		abscissas = append(abscissas, f.block.coordinate(0)[:len(part)]...)
	}
	return abscissas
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
