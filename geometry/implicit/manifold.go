package implicit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Box is the cube of points whose coordinates all lie from Low to High.
type Box struct{ Low, High float64 }

func (b Box) holds(x []float64) bool {
	slack := 1e-12 * (b.High - b.Low)
	return floats.Min(x) >= b.Low-slack && floats.Max(x) <= b.High+slack
}

// manifold is the zero set of F, or a part of it.
type manifold struct {
	function Function
	// dimension is that of the zero set. F may have more equations than the codimension needs.
	dimension int
	// extent is roughly the diameter of the part that matters. It scales steps and tolerances.
	extent float64
	// box, if set, cuts the zero set off.
	box *Box
	// covers, if set, says which points of the zero set count. It is called by one goroutine at a time.
	covers func(x []float64) bool
	// blur is how far rounding error in F may move the zero set, where that is known.
	blur float64
	// rim, if set, is that of the Part that counts, and withPoles is F if it has poles.
	rim, withPoles Bounded
}

func (m *manifold) counts(x []float64) bool {
	return (m.box == nil || m.box.holds(x)) && (m.covers == nil || m.covers(x)) && !m.beyondRim(x)
}

// probe is one goroutine's working memory for moving about a manifold with m equations,
// d variables, n dimensions and codimension c.
type probe struct {
	manifold
	m, d, n, c int
	jet        *Jet
	// After linearise, normals = mix · Jacobian has c orthonormal rows.
	mix, normals []float64
	// offset is Newton's estimate of the point minus its foot on the manifold.
	offset []float64
	gram   []float64
	eigen  eigenSolver
	// poleBounds is made when first needed.
	poleBounds *Bounds
}

func (m *manifold) newProbe() *probe {
	equations, d := m.function.Size()
	c := d - m.dimension
	return &probe{
		manifold: *m, m: equations, d: d, n: m.dimension, c: c, jet: NewJet(m.function),
		mix: make([]float64, c*equations), normals: make([]float64, c*d),
		offset: make([]float64, d),
	}
}

// linearise finds the normals of the level set through x, within the coordinates that are not
// frozen. It fails where F is undefined or its Jacobian loses rank.
func (p *probe) linearise(x []float64, frozen []int, second bool) bool {
	p.function.Evaluate(x, p.jet, second)
	for _, axis := range frozen {
		for i := range p.m {
			p.jet.Jacobian[i*p.d+axis] = 0
		}
	}
	if !finite(p.jet.Value) || !finite(p.jet.Jacobian) {
		return false
	}
	p.chooseEquations()
	clear(p.offset)
	for k := range p.c {
		mix, normal := row(p.mix, k, p.m), row(p.normals, k, p.d)
		combine(normal, mix, p.jet.Jacobian)
		before := floats.Norm(normal, 2)
		for j := range k {
			overlap := floats.Dot(normal, row(p.normals, j, p.d))
			floats.AddScaled(normal, -overlap, row(p.normals, j, p.d))
			floats.AddScaled(mix, -overlap, row(p.mix, j, p.m))
		}
		length := floats.Norm(normal, 2)
		if length <= 1e-13*before || length < 1e-300 {
			return false
		}
		floats.Scale(1/length, normal)
		floats.Scale(1/length, mix)
		floats.AddScaled(p.offset, floats.Dot(mix, p.jet.Value), normal)
	}
	return true
}

// chooseEquations sets mix to the c combinations of equations with the strongest gradients.
func (p *probe) chooseEquations() {
	if p.m == p.c {
		setIdentity(p.mix, p.m)
		return
	}
	// Those are J·v for the leading eigenvectors v of JᵀJ.
	p.eigen.leadingSpan(p.normals, p.gradientGram(), p.d)
	for k := range p.c {
		apply(row(p.mix, k, p.m), p.jet.Jacobian, row(p.normals, k, p.d))
	}
}

// gradientGram is JᵀJ for the jet's Jacobian J.
func (p *probe) gradientGram() []float64 {
	p.gram = append(p.gram[:0], make([]float64, p.d*p.d)...)
	for gradient := range slices.Chunk(p.jet.Jacobian, p.d) {
		for a, slope := range gradient {
			floats.AddScaled(row(p.gram, a, p.d), slope, gradient)
		}
	}
	return p.gram
}

// project moves x onto the zero set by Newton's method, and says whether it got there.
func (p *probe) project(x []float64, frozen []int) bool {
	tolerance := 1e-10*p.extent + roundoff(x) + p.blur
	previous := math.Inf(1)
	for step := range 60 {
		if !p.linearise(x, frozen, false) {
			return false
		}
		length := floats.Norm(p.offset, 2)
		floats.AddScaled(x, -min(1, p.extent/(4*length)), p.offset)
		// Steps that stall are down to rounding error, and after one that collapses the next would be.
		stalled, collapsed := length > 0.9*previous, step > 0 && length < 1e-6*previous
		if length <= roundoff(x) || length <= tolerance && (stalled || collapsed) {
			return true
		}
		previous = length
	}
	return previous <= tolerance
}

// settle projects x onto the part of the zero set within the box, sliding along the walls it meets.
func (p *probe) settle(x []float64) bool {
	var frozen []int
	for p.projectOnPart(x, frozen) {
		if p.box == nil || p.box.holds(x) {
			return true
		}
		axis := floats.MaxIdx(x)
		if low := floats.MinIdx(x); p.box.Low-x[low] > x[axis]-p.box.High {
			axis = low
		}
		if len(frozen) == p.n || slices.Contains(frozen, axis) {
			return false
		}
		x[axis] = min(max(x[axis], p.box.Low), p.box.High)
		frozen = append(frozen, axis)
	}
	return false
}
