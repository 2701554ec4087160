package patch

import (
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// amplitude is about that of the Taylor series of curves and surfaces that bend by their own size,
	// and the roughness is at least bendRoughness times the curvature.
	amplitude     = 0.3
	bendRoughness = 0.55
	// freeDeviation is the prior of the terms up to degree 2: so wide that it pulls no curvature in.
	freeDeviation = 10
	// precisionFloor is the least residual, as a share of the radius, that the normal equations resolve.
	precisionFloor = 1e-6

	leastRoughness, mostRoughness = 0.02, 2.5
	roughnessStep                 = 1.2

	// roughnessMargin raises the likeliest roughness. The size of a patch is chosen for a small error, which
	// favours fits that underrate it; this makes the stated errors match the true ones on known shapes.
	roughnessMargin = 1.24

	// blockSize is the number of points whose monomials are held at once.
	blockSize = 256
)

// Fitter fits patches to the points of one cloud, for one goroutine.
type Fitter struct {
	// Normals is the number of normal directions that hold residuals. It starts as all of them.
	Normals float64
	// Ridges says that the frames come from RidgeFrame, so that the prior may be stretched.
	Ridges bool
	// Levels, if set, holds each point's own noise. One noisier than its patch weighs less in it.
	Levels []float64

	basis  *Basis
	points cloud.Cloud
	block  block
	// copies holds the points that gathered names.
	gathered []int
	copies   []float64
	// The normal equations: distinct Gram entries, a right-hand side a height, and the products
	// of the heights y and the round terms r.
	moments    []float64
	sides      cloud.Cloud
	yy, yr, rr float64
	gram       system
	// prior holds each coefficient's prior precision, times the variance of a residual.
	prior, powers []float64
	spare         []*posterior
	cells         []float64
}

// NewFitter returns a fitter of patches in the basis, which has fewer variables than the points have coordinates.
func NewFitter(basis *Basis, points cloud.Cloud) *Fitter {
	terms, codim := len(basis.terms), points.Dim-basis.dim
	return &Fitter{
		Normals: float64(codim), basis: basis, points: points, block: newBlock(basis, points.Dim),
		moments: make([]float64, basis.products), sides: cloud.New(codim, terms), gram: newSystem(terms, 2*codim),
		prior: make([]float64, terms), powers: make([]float64, basis.degree+1),
	}
}

// Fit fits the members, which run about from nearest to furthest, given their noise. smoothRadius is a guess at Radius/Roughness, which only
// saves time. It returns nil where the points fix no patch.
func (f *Fitter) Fit(frame Frame, members []int, noise, smoothRadius float64) *Patch {
	p := &Patch{Frame: frame, Noise: noise, Count: len(members), basis: f.basis, stretch: 1, normals: f.Normals, posterior: f.takePosterior()}
	// The furthest point is among the last.
	for _, member := range members[max(0, len(members)-8*blockSize):] {
		p.Radius = max(p.Radius, kernel.SquaredDistance(frame.Origin, f.points.At(member)))
	}
	p.Radius = math.Sqrt(p.Radius)
	if !f.estimate(p, members, min(max(p.Radius/smoothRadius, 0.1), 1.5)) {
		f.Release(p)
		return nil
	}
	f.summarise(p)
	return p
}

// estimate sets the patch's heights and roughness, starting from a guess at the latter.
func (f *Fitter) estimate(p *Patch, members []int, guess float64) bool {
	// A pilot fit gives the slopes that weigh noisy points, and the round terms.
	pilot := thinned(members, 2*blockSize)
	f.accumulate(p, pilot)
	p.heights = cloud.New(f.sides.Len(), len(f.basis.terms))
	clear(p.posterior.round.Coords)
	f.setRoundTerms(p.posterior.round)
	if !f.solve(p, max(guess, 0.5)) {
		return false
	}
	if p.Noise > 0 && p.bend() > 0.4 || len(pilot) < len(members) {
		f.accumulate(p, members)
	}
	refit := func(roundness, guess float64) bool {
		f.basis.roundTerms(p.posterior.round, p.heights, roundness)
		f.setRoundTerms(p.posterior.round)
		roughness := f.likeliestRoughness(p, guess)
		if f.Ridges {
			roughness = f.fitStretch(p, roughness)
		}
		return f.solve(p, roughnessMargin*roughness)
	}
	if !refit(1, guess) {
		return false
	}
	if roundness := p.posterior.roundness; p.Noise > 0 && roundness < 0.85 && !refit(max(roundness, 0), p.Roughness/roughnessMargin) {
		return false
	}
	// A surface that bends has higher terms too, whether or not they show above the noise.
	least := bendRoughness * p.bend() / p.stretch
	return p.Roughness >= least || f.solve(p, min(least, mostRoughness))
}

// thinned returns at most about count of the members, evenly picked.
func thinned(members []int, count int) []int {
	if len(members) <= 2*count {
		return members
	}
	picked := make([]int, count)
	for i := range picked {
		picked[i] = members[i*len(members)/count]
	}
	return picked
}

// Release frees the memory behind a patch's uncertainties. After it the patch can still be
// evaluated, but the fitter must not be asked about it.
func (f *Fitter) Release(p *Patch) {
	f.spare, p.posterior = append(f.spare, p.posterior), nil
}

func (f *Fitter) takePosterior() *posterior {
	if last := len(f.spare) - 1; last >= 0 {
		s := f.spare[last]
		f.spare = f.spare[:last]
		return s
	}
	return newPosterior(f.sides.Dim, f.sides.Len())
}

// accumulate builds the weighted normal equations.
func (f *Fitter) accumulate(p *Patch, members []int) {
	clear(f.moments)
	clear(f.sides.Coords)
	f.yy = 0
	b := &f.block
	for _, points := range f.blocks(members) {
		b.load(p, points)
		b.weigh(p)
		moments := f.moments
		for _, run := range f.basis.runs {
			b.monomialsFrom(run.first).AddDots(moments[:run.count], b.monomial(run.factor))
			moments = moments[run.count:]
		}
		for side := range f.sides.Len() {
			height := b.height(side)
			f.yy += kernel.Dot(height, height)
			b.monomialsFrom(0).AddDots(f.sides.At(side), height)
		}
	}
	terms := f.gram.size
	for i := range terms {
		row := f.gram.row(i)
		for j, product := range f.basis.productOf[i*terms : (i+1)*terms] {
			row[j] = f.moments[product]
		}
		for side := range f.sides.Len() {
			row[terms+side] = f.sides.At(side)[i]
		}
	}
}

// setRoundTerms completes the normal equations with the products of the round terms.
func (f *Fitter) setRoundTerms(round cloud.Cloud) {
	first := f.gram.size + round.Len()
	f.yr, f.rr = kernel.Dot(round.Coords, f.sides.Coords), 0
	for side := range round.Len() {
		products := f.block.scratch[:padded(f.gram.size)]
		clear(products)
		kernel.Combine(products, round.At(side), f.gram.cells, f.gram.stride)
		f.rr += kernel.Dot(round.At(side), products)
		for i := range f.gram.size {
			f.gram.row(i)[first+side] = products[i]
		}
	}
}

// deviance factorises the posterior at a roughness, and returns −2·log of the marginal likelihood.
func (f *Fitter) deviance(p *Patch, roughness float64) float64 {
	p.Roughness, p.Slack = roughness, f.basis.slack(p.Radius, roughness)
	variance := square(p.Scatter() / p.Radius)
	deviation := amplitude * roughness
	for degree := range f.powers {
		f.powers[degree] = square(freeDeviation)
		if degree > 2 {
			deviation *= roughness
			f.powers[degree] = square(deviation)
		}
	}
	s, logPrior, logRoughness := p.posterior, 0.0, math.Log(roughness)
	copy(s.cells, f.gram.cells)
	for j := range f.basis.terms {
		t := &f.basis.terms[j]
		f.prior[j] = variance / (f.powers[t.degree] * t.multinomial * p.stretchFactor(t))
		s.row(j)[j] += f.prior[j]
		if t.degree > 2 {
			logPrior += 2 * float64(t.degree-1) * logRoughness
		}
	}
	logDet := s.factorise()
	if math.IsNaN(logDet) {
		return math.Inf(1)
	}
	return p.normals*(float64(p.Count-s.size)*math.Log(variance)+logPrior+logDet) + s.fitRoundness(f.yy, f.yr, f.rr, variance)
}

// likeliestRoughness walks downhill in deviance from the guess, and ends on a parabola's vertex.
func (f *Fitter) likeliestRoughness(p *Patch, guess float64) float64 {
	at, step := guess, roughnessStep
	here, behind := f.deviance(p, at), f.deviance(p, at/step)
	if behind < here {
		at, step, here, behind = at/step, 1/step, behind, here
	}
	for at > leastRoughness && at < mostRoughness {
		ahead := f.deviance(p, at*step)
		// Where noise hides every higher term the deviance levels out, and the walk would not end.
		if ahead >= here-0.1 {
			if bowl := ahead + behind - 2*here; bowl > 0 && !math.IsInf(bowl, 1) {
				at *= math.Pow(step, min(1, (behind-ahead)/(2*bowl)))
			}
			break
		}
		at, behind, here = at*step, here, ahead
	}
	return at
}

func (f *Fitter) solve(p *Patch, roughness float64) bool {
	if !(f.deviance(p, roughness) < math.Inf(1)) {
		return false
	}
	p.posterior.solveHeights(p.heights)
	return true
}

// summarise finds the effective number of parameters, and the error of the curvature at the origin.
func (f *Fitter) summarise(p *Patch) {
	terms := len(f.prior)
	columns, variances := f.block.columns(terms)
	p.posterior.inverseDiagonal(variances, columns)
	p.Parameters = float64(terms) - kernel.Dot(f.prior, variances)
	worst := 0.0
	for j := 1 + p.Dim(); j < QuadraticTerms(p.Dim()); j++ {
		for side := range p.heights.Len() {
			variances[j] += p.posterior.roundVariance * square(p.posterior.leftover.At(side)[j])
		}
		worst = max(worst, 4*variances[j]/square(p.basis.terms[j].multinomial))
	}
	p.Error = p.deviation(worst) / square(p.Radius)
}
