package implicit

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// descend walks along the manifold from a site to the nearest point to target, by Newton's method.
func (p *probe) descend(s *site, target []float64) []float64 {
	v, gradient := vector(p.d), vector(p.n)
	for range 30 {
		apply(gradient, s.tangents, floats.SubTo(v, s.x, target))
		hessian := combine(vector(p.n*p.n), apply(vector(p.c), s.normals, v), s.forms)
		for i := range p.n {
			hessian[i*p.n+i]++
		}
		step := p.eigen.dampedSolve(hessian, gradient, 1e-6)
		if floats.Dot(step, gradient) <= 0 {
			step = gradient
		}
		step = p.alongEdge(s, step, gradient, hessian)
		next := p.stepCloser(s, combine(v, step, s.tangents), 1/max(1, 2*p.turning(s, step)), target)
		if next == nil {
			break
		}
		s = next
	}
	return s.x
}

// alongEdge replaces a step whose opposite would leave the box, or cross the rim, by Newton's step along that edge.
func (p *probe) alongEdge(s *site, step, gradient, hessian []float64) []float64 {
	if p.box == nil {
		return step
	}
	for _, exit := range p.exits(s.x) {
		outward := apply(vector(p.n), s.tangents, exit)
		if floats.Dot(step, outward) >= 0 {
			continue
		}
		along := floats.AddScaledTo(vector(p.n), gradient, -floats.Dot(gradient, outward)/floats.Dot(outward, outward), outward)
		bend := floats.Dot(along, apply(vector(p.n), hessian, along))
		if bend > 0 {
			floats.Scale(floats.Dot(along, along)/bend, along)
		}
		return along
	}
	return step
}

// stepCloser shortens a step against the direction until it brings the site closer to target.
func (p *probe) stepCloser(s *site, direction []float64, rate float64, target []float64) *site {
	distance := squaredDistance(s.x, target)
	for length := floats.Norm(direction, 2); rate*length > 1e-8*math.Sqrt(distance)+1e-12*p.extent && rate > 1e-3; rate /= 4 {
		if x := floats.AddScaledTo(vector(p.d), s.x, -rate, direction); p.settle(x) && squaredDistance(x, target) < distance {
			return p.visit(x)
		}
	}
	return nil
}
