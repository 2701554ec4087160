package implicit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// site is a point of the manifold with its geometry to second order.
type site struct {
	x                 []float64
	normals, tangents []float64 // c × d and n × d, orthonormal
	// forms holds the second fundamental form II: for each normal, an n × n matrix in the tangent basis.
	forms []float64
	// curvature is the largest ‖II(u, u)‖ over unit tangents u. The tangent `along` reaches it, and II
	// then points towards the normal `toward`; both are in the site's own bases. bend sets all three.
	curvature     float64
	along, toward []float64
}

// visit describes the manifold at x, which it keeps. It returns nil where F is not regular.
// Differentiating F = 0 twice along the manifold gives J·II(u, v) = −H(u, v).
func (p *probe) visit(x []float64) *site {
	if !p.linearise(x, nil, true) || !finite(p.jet.Hessians) || p.drowned(x) {
		return nil
	}
	s := &site{x: x, normals: slices.Clone(p.normals), tangents: complement(p.normals, p.d), forms: vector(p.c * p.n * p.n)}
	hessian, pulled := vector(p.d*p.d), vector(p.d)
	for k := range p.c {
		combine(hessian, row(p.mix, k, p.m), p.jet.Hessians)
		for i := range p.n {
			apply(row(s.forms, k*p.n+i, p.n), s.tangents, apply(pulled, hessian, row(s.tangents, i, p.d)))
		}
	}
	floats.Scale(-1, s.forms)
	return s
}

// measure is visit followed by bend.
func (p *probe) measure(x []float64) *site {
	s := p.visit(x)
	if s != nil {
		p.bend(s)
	}
	return s
}

// bend finds the norm of the second fundamental form. For curves and hypersurfaces that is one
// eigenvalue; otherwise it has several local maxima, so each normal is tried as a start.
func (p *probe) bend(s *site) {
	s.toward = vector(p.c)
	s.toward[0] = 1
	if p.n == 1 || p.c == 1 {
		s.curvature, s.along = p.alternate(s, s.toward, 1)
		return
	}
	for k := range p.c {
		toward := vector(p.c)
		toward[k] = 1
		if curvature, _ := p.alternate(s, toward, 4); curvature > s.curvature {
			s.curvature, s.toward = curvature, toward
		}
	}
	s.curvature, s.along = p.alternate(s, s.toward, 200)
}

// alternate raises ⟨II(u, u), ν⟩ by choosing the best tangent u for the normal ν, then the best ν for u.
// It updates ν in place.
func (p *probe) alternate(s *site, toward []float64, rounds int) (curvature float64, along []float64) {
	form, pulled, bent := vector(p.n*p.n), vector(p.c*p.n), vector(p.c)
	for range rounds {
		values, vectors := p.eigen.solve(combine(form, toward, s.forms), p.n)
		along = row(vectors, p.n-1, p.n)
		if -values[0] > values[p.n-1] {
			along = row(vectors, 0, p.n)
		}
		previous := curvature
		curvature = floats.Norm(apply(bent, apply(pulled, s.forms, along), along), 2)
		if curvature > 0 {
			floats.ScaleTo(toward, 1/curvature, bent)
		}
		if curvature <= previous*(1+1e-13) {
			break
		}
	}
	return curvature, slices.Clone(along)
}

// slope is the gradient, along the manifold, of the logarithm of the site's curvature, or nil where it
// has none. Differentiating F = 0 three times gives, for the equation f whose gradient is ν,
//
//	∂_w ⟨II(u, u), ν⟩ = −D³f(u, u, w) − D²f(II(u, u), w) − 2·D²f(II(u, w), u),
//
// and D³f is symmetric, so one difference of Hessians along u serves every w.
func (p *probe) slope(s *site) []float64 {
	if s.curvature == 0 || !p.linearise(s.x, nil, true) {
		return nil
	}
	equation := combine(vector(p.m), s.toward, p.mix)
	hessian := combine(vector(p.d*p.d), equation, p.jet.Hessians)
	u := combine(vector(p.d), s.along, s.tangents)
	sum := apply(vector(p.d), hessian, combine(vector(p.d), s.toward, s.normals))
	floats.Scale(s.curvature, sum)
	twist := apply(vector(p.c), s.normals, apply(vector(p.d), hessian, u))
	h := max(1e-5*min(1/s.curvature, p.extent), 1e3*roundoff(s.x))
	for _, step := range []float64{h, -h} {
		p.function.Evaluate(floats.AddScaledTo(vector(p.d), s.x, step, u), p.jet, true)
		floats.AddScaled(sum, 1/(2*step), apply(vector(p.d), combine(hessian, equation, p.jet.Hessians), u))
	}
	gradient := apply(vector(p.n), s.tangents, sum)
	floats.AddScaled(gradient, 2, combine(vector(p.n), twist, apply(vector(p.c*p.n), s.forms, s.along)))
	floats.Scale(-1/s.curvature, gradient)
	if !finite(gradient) {
		return nil
	}
	return combine(vector(p.d), gradient, s.tangents)
}

// climb walks uphill in curvature for at most the given number of steps, and returns the highest site
// it met. It is the spectral projected gradient method: Barzilai–Borwein step lengths, and a line search
// that lets the height dip for a few steps, which carries it along narrow ridges.
func (p *probe) climb(start *site, steps int) *site {
	const memory = 6
	best, here, gradient := start, start, p.slope(start)
	recent := []float64{start.curvature}
	rate := math.Inf(1)
	for step := 0; step < steps && gradient != nil; step++ {
		steepness := floats.Norm(gradient, 2)
		rate = min(rate, 0.25*min(1/here.curvature, p.extent)/steepness)
		next := p.stepUphill(here, gradient, rate, floats.Min(recent[max(0, len(recent)-memory):]))
		if next == nil {
			break
		}
		if next.curvature > best.curvature {
			best = next
		}
		moved, nextGradient := floats.SubTo(vector(p.d), next.x, here.x), p.slope(next)
		rate = math.Inf(1)
		if nextGradient != nil {
			if concavity := floats.Dot(moved, gradient) - floats.Dot(moved, nextGradient); concavity > 0 {
				rate = floats.Dot(moved, moved) / concavity
			}
		}
		here, gradient, recent = next, nextGradient, append(recent, next.curvature)
	}
	return best
}

// stepUphill shortens a step until it lands higher than floor. It returns nil once there is nothing to gain.
func (p *probe) stepUphill(here *site, gradient []float64, rate, floor float64) *site {
	for ; rate*floats.Dot(gradient, gradient) > 1e-14 && !math.IsInf(rate, 0); rate /= 3 {
		x := floats.AddScaledTo(vector(p.d), here.x, rate, gradient)
		if !p.settle(x) {
			continue
		}
		if floats.Distance(x, here.x, 2) <= roundoff(x) {
			break
		}
		if next := p.measure(x); next != nil && next.curvature > floor*(1+1e-15) {
			return next
		}
	}
	return nil
}
