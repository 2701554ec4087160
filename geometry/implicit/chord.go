package implicit

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/parallel"
)

// chord joins two points of the manifold.
type chord struct {
	ends   [2][]float64
	length float64
	// slant is √(cos²α + cos²β) for its angles to the tangent spaces: 0 if it is normal at both ends.
	slant float64
}

func newChord(a, b []float64, slant float64) chord {
	return chord{ends: [2][]float64{a, b}, length: floats.Distance(a, b, 2), slant: slant}
}

// guessChords compares all pairs of sites. It returns the chords worth refining, shortest first, and
// Federer's bound on the reach: the least ‖y − x‖² / (2·dist(y − x, TₓM)).
func guessChords(ctx context.Context, sites []*site) (guesses []chord, federer float64, err error) {
	found, bounds := make([][]chord, len(sites)), vector(len(sites))
	err = parallel.For(ctx, len(sites), 32, func(_, from, to int) {
		for i := from; i < to; i++ {
			found[i], bounds[i] = chordsFrom(sites[i], sites)
		}
	})
	guesses = slices.Concat(found...)
	slices.SortStableFunc(guesses, func(a, b chord) int { return cmp.Compare(a.length, b.length) })
	return guesses, floats.Min(bounds), err
}

// chordsFrom picks the most nearly normal chord from a in each octave of length. It adds the chord to the
// point that first stops a ball growing from a, which finds gaps far narrower than the sites' spacing.
func chordsFrom(a *site, sites []*site) (guesses []chord, radius float64) {
	const mostSlant = 0.6
	octaves, ball := map[int]chord{}, touchingBall{}
	for _, b := range sites {
		squared, rise := squaredDistance(a.x, b.x), squaredRise(a, b.x)
		if ball.keepOut(b, squared, rise); rise <= (1-mostSlant*mostSlant)*squared {
			continue
		}
		if slant := 2 - (rise+squaredRise(b, a.x))/squared; slant < mostSlant*mostSlant {
			slant = math.Sqrt(max(0, slant))
			_, octave := math.Frexp(math.Sqrt(squared))
			if known, ok := octaves[octave]; !ok || slant < known.slant {
				octaves[octave] = chord{[2][]float64{a.x, b.x}, math.Sqrt(squared), slant}
			}
		}
	}
	radius, blocker := ball.radius(), ball.blocker
	if radius*a.curvature < 0.9 {
		// The gap that it leads to may be as narrow as the ball, so it is queued by that width.
		guesses = append(guesses, chord{[2][]float64{a.x, blocker.x}, min(2*radius, floats.Distance(a.x, blocker.x, 2)), mostSlant})
	}
	return slices.AppendSeq(guesses, maps.Values(octaves)), radius
}

// touchingBall is the largest ball that touches the manifold at a site, from any side, and holds none of
// some others. The zero value is unbounded.
type touchingBall struct {
	// bend is one over its squared diameter, and blocker the site that stops it.
	bend    float64
	blocker *site
}

// keepOut shrinks the ball until it does not hold b, given the squares of its distance and rise.
func (ball *touchingBall) keepOut(b *site, squared, rise float64) {
	if rise > ball.bend*squared*squared && rise > 1e-16*squared {
		ball.bend, ball.blocker = rise/(squared*squared), b
	}
}

func (ball *touchingBall) radius() float64 { return 1 / (2 * math.Sqrt(ball.bend)) }

// largestBall is the radius of the touchingBall at a that holds none of the sites.
func largestBall(a *site, sites []*site) float64 {
	var ball touchingBall
	for _, b := range sites {
		ball.keepOut(b, squaredDistance(a.x, b.x), squaredRise(a, b.x))
	}
	return ball.radius()
}

// squaredRise is the squared distance from x to the site's tangent space.
func squaredRise(s *site, x []float64) (rise float64) {
	from := s.x[:len(x)]
	for normals := s.normals; len(normals) > 0; normals = normals[len(x):] {
		dot := 0.0
		for i, normal := range normals[:len(x)] {
			dot += normal * (x[i] - from[i])
		}
		rise += dot * dot
	}
	return rise
}

// straighten seeks, by Newton's method from the guess, a critical point of ½‖x − y‖² on M × M, and returns
// the least slanted chord that it met. Saddles count as well as minima: an ellipse's minor axis is one.
// The damping shrinks with the gradient, so whole families of solutions, as on a sphere, do no harm.
func (p *probe) straighten(guess chord, steps int) chord {
	best := chord{slant: math.Inf(1)}
	x, y := slices.Clone(guess.ends[0]), slices.Clone(guess.ends[1])
	for range steps {
		if !p.project(x, nil) || !p.project(y, nil) {
			break
		}
		a, b := p.visit(x), p.visit(y)
		v := floats.SubTo(vector(p.d), x, y)
		length := floats.Norm(v, 2)
		if a == nil || b == nil || length < 1e-12*p.extent+1e3*roundoff(x)+p.blur {
			break
		}
		gradient, hessian := p.chordDerivatives(a, b, v)
		steepness := floats.Norm(gradient, 2)
		if steepness/length < best.slant {
			best = newChord(x, y, steepness/length)
		} else if best.slant < 1e-7 {
			break
		}
		if best.slant < 1e-11 {
			break
		}
		step := p.eigen.dampedSolve(hessian, gradient, 4*steepness*steepness/(p.extent*p.extent))
		scale := -1 / max(1, 2*p.turning(a, step[:p.n]), 2*p.turning(b, step[p.n:]))
		x = floats.AddScaledTo(vector(p.d), x, scale, combine(v, step[:p.n], a.tangents))
		y = floats.AddScaledTo(vector(p.d), y, scale, combine(v, step[p.n:], b.tangents))
	}
	return best
}

// narrow moves the ends x and y of a chord through a convex body towards its least width, which Newton's method
// alone cannot tell from the other diameters. Each end follows the other's gradient of ½‖x − y‖²: that lengthens
// the chord by sliding it, and shortens it by turning it.
func (p *probe) narrow(x, y []float64, curvature float64, steps int) chord {
	ends, v := [2][]float64{x, y}, vector(p.d)
	for range steps {
		floats.SubTo(v, x, y)
		length := floats.Norm(v, 2)
		var gradients [2][]float64
		for i, end := range ends {
			if !p.project(end, nil) {
				return newChord(x, y, 1)
			}
			gradients[i] = floats.AddScaledTo(vector(p.d), v, -1, combine(vector(p.d), apply(vector(p.c), p.normals, v), p.normals))
		}
		if floats.Norm(gradients[0], 2)+floats.Norm(gradients[1], 2) < 1e-4*length {
			break
		}
		rate := 1 / (2 + length*curvature)
		floats.AddScaled(x, -rate, gradients[1])
		floats.AddScaled(y, rate, gradients[0])
	}
	return newChord(x, y, 0)
}

// turning is about the angle by which a tangent step turns the normals.
func (p *probe) turning(s *site, step []float64) float64 {
	return floats.Norm(apply(vector(p.c*p.n), s.forms, step), 2)
}

// chordDerivatives gives the gradient and the Hessian's upper triangle of ½‖v‖², v = a − b, in the
// tangent bases of a and then b.
func (p *probe) chordDerivatives(a, b *site, v []float64) (gradient, hessian []float64) {
	n := p.n
	gradient, hessian = vector(2*n), setIdentity(vector(4*n*n), 2*n)
	for end, s := range []*site{a, b} {
		sign := float64(1 - 2*end)
		floats.Scale(sign, apply(row(gradient, end, n), s.tangents, v))
		form := combine(vector(n*n), apply(vector(p.c), s.normals, v), s.forms)
		for i := range n {
			floats.AddScaled(row(row(hessian, end*n+i, 2*n), end, n), sign, row(form, i, n))
		}
	}
	for i := range n {
		floats.Scale(-1, apply(row(hessian, i, 2*n)[n:], b.tangents, row(a.tangents, i, p.d)))
	}
	return gradient, hessian
}
