package implicit

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Part is the part of F's zero set on which a further function g is not negative.
type Part struct {
	Bounded
	// Rim is F's equations followed by g, so its zero set is the part's edge.
	Rim Bounded
}

// rimSlack is how far beyond the rim, as a share of the extent, a point still counts as on it.
const rimSlack = 1e-9

// depth is about how far x lies on the kept side of g = 0, as a share of the extent, and inward is g's gradient.
// The manifold must have a rim.
func (m *manifold) depth(x []float64) (depth float64, inward []float64) {
	jet := NewJet(m.rim)
	m.rim.Evaluate(x, jet, false)
	last := len(jet.Value) - 1
	inward = row(jet.Jacobian, last, len(x))
	return jet.Value[last] / (floats.Norm(inward, 2) * m.extent), inward
}

func (m *manifold) beyondRim(x []float64) bool {
	if m.rim == nil {
		return false
	}
	depth, _ := m.depth(x)
	return depth < -rimSlack
}

// projectOnRim is project onto the rim.
func (p *probe) projectOnRim(x []float64, frozen []int) bool {
	rim := manifold{function: p.rim, dimension: p.n - 1, extent: p.extent, blur: p.blur}
	return len(frozen) < p.n && rim.newProbe().project(x, frozen)
}

// projectOnPart is project, but stops at the rim if there is one.
func (p *probe) projectOnPart(x []float64, frozen []int) bool {
	return p.project(x, frozen) && (!p.beyondRim(x) || p.projectOnRim(x, frozen))
}

// side bounds g over the cell that was last bounded.
func (e *examiner) side() Range {
	if e.rim == nil {
		return Range{1, 1}
	}
	e.rim.Bound(e.cell, e.rimBounds, 0)
	return e.rimBounds.Value[e.m]
}

// exits lists a unit vector out of each wall of the box that x lies on, and out of the rim if it lies on that.
func (m *manifold) exits(x []float64) (exits [][]float64) {
	for axis, v := range x {
		if side := slices.Index([]float64{m.box.Low, m.box.High}, v); side >= 0 {
			wall := vector(len(x))
			wall[axis] = float64(2*side - 1)
			exits = append(exits, wall)
		}
	}
	if m.rim != nil {
		if depth, inward := m.depth(x); depth <= rimSlack {
			exits = append(exits, floats.ScaleTo(inward, -1/floats.Norm(inward, 2), inward))
		}
	}
	return exits
}
