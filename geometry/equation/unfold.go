package equation

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/implicit"
)

// Search measures the system's zero set within a box. Where a root or an arcsine is all that makes an equation
// singular, as in y = sqrt(1 − x²), the set is measured through an equation without it.
func (s *System) Search(ctx context.Context, box implicit.Box, progress func(stage string, done float64)) (*implicit.ZeroSet, error) {
	set, err := implicit.Search(ctx, s, box, progress)
	if err != nil || set.Singular == nil {
		return set, err
	}
	if unfolded := s.unfold(); unfolded != nil {
		if smooth, err := implicit.Search(ctx, unfolded, box, progress); err == nil && smooth.Singular == nil {
			return smooth, nil
		}
	}
	return set, ctx.Err()
}

// unfold rewrites the first equation of the form f(u) = g, for a root or an arcsine f, as u = f⁻¹(g) with g held to
// f's range. It returns nil if there is none.
func (s *System) unfold() implicit.Bounded {
	for i, equation := range s.outputs[0] {
		t := tapeOf(s.nodes[:s.ends[0]])
		terms := t.terms(nil, term{1, equation}, mostTerms)
		for j, chosen := range terms {
			g := zero
			for _, other := range slices.Concat(terms[:j], terms[j+1:]) {
				g = t.add(g, t.scale(-other.factor/chosen.factor, other.ref))
			}
			if inverse, side, ok := t.invert(chosen.ref, g); ok {
				equations := slices.Clone(s.outputs[0])
				equations[i] = t.subtract(t.nodes[chosen.ref].a, inverse)
				return t.part(equations, side, s.variables)
			}
		}
	}
	return nil
}

// mostTerms limits the search for a term to invert.
const mostTerms = 64

type term struct {
	factor float64
	ref    ref
}

// terms appends the multiples of nodes that add up to whole, splitting it into at most about so many.
func (t *tape) terms(list []term, whole term, most int) []term {
	switch n := t.nodes[whole.ref]; {
	case most <= len(list):
	case n.op == add:
		return t.terms(t.terms(list, term{whole.factor, n.a}, most-1), term{whole.factor, n.b}, most)
	case n.op == multiply && t.isConstant(n.a):
		return t.terms(list, term{whole.factor * t.nodes[n.a].value, n.b}, most)
	case n.op == multiply && t.isConstant(n.b):
		return t.terms(list, term{whole.factor * t.nodes[n.b].value, n.a}, most)
	}
	return append(list, whole)
}

// invert gives f⁻¹(g) for the node f(u), and an expression that is negative where g is outside f's range.
func (t *tape) invert(f, g ref) (inverse, side ref, ok bool) {
	switch n := t.nodes[f]; {
	case n.op == power && 0 < n.value && n.value < 1 && 1/n.value == math.Round(1/n.value):
		return t.power(g, 1/n.value), g, true
	case n.op == cbrt:
		return t.power(g, 3), one, true
	case n.op == asin:
		return t.call(sin, g), t.subtract(t.constant(math.Pi*math.Pi/4), t.power(g, 2)), true
	}
	return zero, zero, false
}

// part is the set on which the equations hold and side is not negative, or nil if it is too large to work with.
func (t *tape) part(equations []ref, side ref, variables int) implicit.Bounded {
	whole := &System{variables: variables, outputs: [3][]ref{equations}}
	rim := &System{variables: variables, outputs: [3][]ref{append(slices.Clone(equations), side)}}
	if whole.differentiate(tapeOf(t.nodes)) != nil || rim.differentiate(t) != nil {
		return nil
	}
	if side == one || side == zero {
		return whole
	}
	return implicit.Part{Bounded: whole, Rim: rim}
}
