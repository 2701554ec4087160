package implicit

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// mostTerms allows quadrics in 16 variables, cubics in 7 and quartics in 5.
	mostTerms = 153
	// spanExtent is about the diameter of a cloud in its span's coordinates.
	spanExtent = 2
)

// trial tries equations on a cloud within one span.
type trial struct {
	span span
	// all is the whole cloud, and sample a part of it that is close to the span, in a scrambled order.
	all, sample cloud.Cloud
	// inside is the sample in the span's coordinates.
	inside cloud.Cloud
}

func newTrial(all, sample cloud.Cloud, s span) *trial {
	inside, heights := s.flatten(sample)
	return &trial{span: s, all: all, sample: atMost(sample, heights, s.strayHeight), inside: atMost(inside, heights, s.strayHeight)}
}

// candidate is an equation that has passed a quick trial on a few hundred points.
type candidate struct {
	regression
	dimension int
}

func (c candidate) equations() int {
	equations, _ := c.raw.Size()
	return equations
}

func (c candidate) name() string {
	switch {
	case c.raw.frequencies.Len() > 0:
		return "network"
	case c.raw.round:
		return "sphere"
	case c.equations() > 1:
		return "quadrics"
	}
	return []string{2: "quadric", 3: "cubic", 4: "quartic"}[c.raw.degree]
}

func (c candidate) manifold(f expansion) *manifold {
	return &manifold{function: f.tabulate(), dimension: c.dimension, extent: spanExtent}
}

// affords says whether there are enough points, and few enough terms, to fit all monomials up to a degree.
func (t *trial) affords(degree int) bool {
	terms := monomialCount(t.span.dim, degree)
	return terms <= mostTerms && 5*terms <= t.inside.Len()
}

// candidates yields the equations that pass screening, simplest first. Several quadrics come before the sphere,
// which may be just one of them: the orthogonal matrices lie on a sphere too.
func (t *trial) candidates() iter.Seq[candidate] {
	return func(yield func(candidate) bool) {
		var quadric candidate
		var hasQuadric bool
		if t.affords(2) {
			quadric, hasQuadric = t.screen(monomials(t.span.dim, 2), 0)
		}
		if hasQuadric && quadric.dimension < t.span.dim-1 {
			yield(quadric)
			return
		}
		// Without quadrics to compare, only an even sphere is accepted, and that spreads alike along all axes.
		if t.affords(2) || t.span.thinnest*math.Sqrt(float64(t.span.dim)) > 0.4 {
			if sphere, ok := t.screen(spheres(t.span.dim), 1); ok && !yield(sphere) {
				return
			}
		}
		if hasQuadric && !yield(quadric) {
			return
		}
		for degree := 3; degree <= 4 && t.affords(degree); degree++ {
			if c, ok := t.screen(monomials(t.span.dim, degree), 1); ok && !yield(c) {
				return
			}
		}
	}
}

// screen fits a basis to the first points and tries the result on the next.
func (t *trial) screen(b *basis, equations int) (candidate, bool) {
	n := t.inside.Len()
	if n < 5*b.size() {
		return candidate{}, false
	}
	training := t.inside.Head(min(2*n/3, max(400, 6*b.size())))
	heldOut := t.inside.Slice(training.Len(), n).Head(400)
	r, ok := regress(b, training, slices.Repeat([]float64{1}, training.Len()), equations, 8)
	if !ok || r.gap < 3 || math.Sqrt(r.variance) > t.span.thinnest/4 {
		return candidate{}, false
	}
	codimension := r.codimension(heldOut)
	if codimension == 0 {
		return candidate{}, false
	}
	c := candidate{r, t.span.dim - codimension}
	distances, _ := r.distances(heldOut)
	if quantile(distances, 0.8) > max(3*math.Sqrt(r.variance), exactNoise) {
		return c, false
	}
	// Every held-out residual shares the error of so small a fit, so the pattern is sought in its own points.
	return c, c.manifold(r.raw).residualsOf(r.inliers(training.Head(600))).pureNoise()
}

// inliers copies the points that are not strays.
func (r regression) inliers(points cloud.Cloud) cloud.Cloud {
	distances, _ := r.distances(points)
	return atMost(points, distances, r.strayDistance(distances))
}

// refit fits the candidate's equations to the whole sample. It fails for a sphere if a quadric fits better
// than chance explains: the gain is then no longer χ² with one degree of freedom for each added term.
// Chance passes the limit about once in 20,000 clouds.
func (t *trial) refit(c candidate) (candidate, bool) {
	weights := vector(t.inside.Len())
	c.reweigh(weights, t.inside)
	r, ok := regress(c.raw.basis, t.inside, weights, c.equations(), 3)
	if ok && c.raw.round && t.affords(2) && r.variance > exactNoise*exactNoise {
		quadric, fitted := regress(monomials(t.span.dim, 2), t.inside, weights, 1, 1)
		if fitted {
			used := floats.Count(func(w float64) bool { return w > 0 }, weights)
			freedom := float64(quadric.raw.size() - r.raw.size())
			ok = float64(used)*(r.variance/quadric.variance-1) < freedom+5*math.Sqrt(2*freedom)+8
		}
	}
	return candidate{r, c.dimension}, ok
}
