package implicit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// finding is what the bounds over one cell show.
type finding struct {
	empty bool
	// pole says that F itself is unbounded in the cell, or drowned in rounding error beside a pole.
	pole bool
	// tilt bounds how far the normals turn from those at the centre, in radians. wobble bounds how far the
	// Hessians change and bend is their size at the centre, both on the scale of a curvature.
	tilt, wobble, bend float64
	// blur bounds how far rounding error in F moves the zero set.
	blur float64
}

// regular says that the cell holds at most one sheet of the zero set, which is the graph of a function.
func (f finding) regular() bool { return f.tilt < 0.5 }

// examiner is one goroutine's working memory for examining cells.
type examiner struct {
	*probe
	f                 Bounded
	bounds, rimBounds *Bounds
	cell              []Range
	// For each equation: how far F can differ from its linear part, and its gradient and Hessian from their centre values.
	slack, spread, change []float64
	// rounding bounds the error in each equation's value at the centre.
	rounding []float64
}

func newExaminer(m *manifold, f Bounded) *examiner {
	p := m.newProbe()
	e := &examiner{p, f, NewBounds(f), nil, make([]Range, p.d), vector(p.m), vector(p.m), vector(p.m), vector(p.m)}
	if m.rim != nil {
		e.rimBounds = NewBounds(m.rim)
	}
	return e
}

func (e *examiner) bound(centre, half []float64, scale float64, order int) {
	margin := scale * roundoff(centre)
	for i, c := range centre {
		e.cell[i] = Range{c - scale*half[i] - margin, c + scale*half[i] + margin}
	}
	e.f.Bound(e.cell, e.bounds, order)
}

// examine bounds F over the cell with the given centre and half-widths.
func (e *examiner) examine(centre, half []float64) finding {
	e.bound(centre, half, 1, 0)
	if slices.ContainsFunc(e.bounds.Value, func(r Range) bool { return !(r.Low <= 0 && 0 <= r.High) }) || e.side().High < 0 {
		return finding{empty: true}
	}
	unknown := finding{tilt: math.Inf(1), wobble: math.Inf(1)}
	unknown.pole = e.bounds.hasPole()
	if unknown.pole || !e.linearise(centre, nil, true) {
		return unknown
	}
	e.boundRemainders(centre, half)
	var found finding
	for k := range e.c {
		mix := row(e.mix, k, e.m)
		// Each equation may rule the cell out, and so may each combination with an orthonormal gradient.
		if math.Abs(e.jet.Value[k]) > absDot(row(e.jet.Jacobian, k, e.d), half)+e.slack[k] ||
			math.Abs(floats.Dot(mix, e.jet.Value)) > absDot(row(e.normals, k, e.d), half)+absDot(mix, e.slack) {
			return finding{empty: true}
		}
		found.tilt = math.Hypot(found.tilt, absDot(mix, e.spread))
		found.wobble = math.Hypot(found.wobble, absDot(mix, e.change))
		found.blur += absDot(mix, e.rounding)
		found.bend = max(found.bend, math.Abs(mix[k])*floats.Norm(row(e.jet.Hessians, k, e.d*e.d), math.Inf(1)))
	}
	if unknown.pole = e.drowned(centre); unknown.pole || math.IsNaN(found.tilt+found.wobble+found.bend) {
		return unknown
	}
	return found
}

// boundRemainders sets slack, spread, change and rounding, by the mean value theorem, given the jet at the centre.
func (e *examiner) boundRemainders(centre, half []float64) {
	e.bound(centre, half, 1, 2)
	for k := range e.m {
		var slack, spread, change float64
		for a := range e.d {
			entry := k*e.d + a
			viaHessian := 0.0
			for b, r := range e.bounds.Hessians[entry*e.d : (entry+1)*e.d] {
				viaHessian += r.furthestFrom(0) * half[b]
				change += (r.High - r.Low) * (r.High - r.Low) / 4
			}
			direct := e.bounds.Jacobian[entry].furthestFrom(e.jet.Jacobian[entry])
			slack += min(direct, viaHessian/2) * half[a]
			spread += min(direct, viaHessian) * min(direct, viaHessian)
		}
		e.slack[k], e.spread[k], e.change[k] = slack, math.Sqrt(spread), math.Sqrt(change)
	}
	e.bound(centre, half, 0, 0)
	for k, value := range e.bounds.Value {
		e.rounding[k] = value.furthestFrom(e.jet.Value[k])
		e.slack[k] += e.rounding[k]
	}
}

// absDot is Σ |aᵢ|·bᵢ, in which 0·∞ is 0.
func absDot(a, b []float64) (sum float64) {
	for i, v := range a {
		if v != 0 {
			sum += math.Abs(v) * b[i]
		}
	}
	return sum
}

// sitesIn returns the foot of a regular cell's centre if it is in or next to the cell, and a point
// where the zero set crosses each wall of the box, or rim, that the cell touches.
func (e *examiner) sitesIn(centre, half []float64, blur float64) (sites []*site) {
	e.blur = blur
	try := func(x []float64, frozen []int) {
		if e.projectOnPart(x, frozen) && e.box.holds(x) && floats.Distance(x, centre, math.Inf(1)) <= 1.2*floats.Max(half) {
			if s := e.measure(x); s != nil {
				sites = append(sites, s)
			}
		}
	}
	try(slices.Clone(centre), nil)
	if e.rim != nil {
		e.bound(centre, half, 1, 0)
		if x := slices.Clone(centre); e.side().Low <= 0 && e.projectOnRim(x, nil) {
			try(x, nil)
		}
	}
	for axis, c := range centre {
		for _, wall := range []float64{e.box.Low, e.box.High} {
			if math.Abs(c-wall) < 2*half[axis] {
				x := slices.Clone(centre)
				x[axis] = wall
				try(x, []int{axis})
			}
		}
	}
	return sites
}
