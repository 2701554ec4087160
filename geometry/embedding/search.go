package embedding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// The race starts with this many entrants for an open signature, and a third as many for a given one.
	entrants = 36
	// The best survivors go on. The leader is then varied for up to mostGenerations, until it has gained
	// less than leastGain for patience generations in a row.
	survivors                 = 8
	mostGenerations, patience = 8, 2
	leastGain                 = 0.1
	// mostFactors bounds those of a start.
	mostFactors = 5
	// finalists are compared on a larger sample.
	finalists = 3
	// A further factor or curvature must lower the distortion by partShare of it, and by partFloor.
	partShare, partFloor = 0.015, 2e-5
)

var (
	sprint = []stage{{1, 20}, {1, 40}}
	lap    = []stage{{0.5, 30}, {0.5, 50}}
)

// A search races starts and signatures on a small sample of the nodes.
type search struct {
	pairs
	// given is nil where the signature is open.
	given  []factor
	dim    int
	random *rand.Rand
}

// score is the distortion, with a price on every factor and curvature.
func (l *layout) score() float64 {
	parts := 0.0
	for _, f := range l.factors {
		parts++
		if f.curvature != 0 {
			parts++
		}
	}
	return l.distortion*(1+partShare*parts) + partFloor*parts
}

// race fits every layout, and sorts them, best first.
func race(ctx context.Context, field []*layout, p pairs, stages []stage) error {
	failures := make([]error, len(field))
	err := parallel.For(ctx, len(field), 1, func(_, k, _ int) { failures[k] = field[k].fit(ctx, p, stages, func() {}) })
	if err != nil {
		return err
	}
	slices.SortStableFunc(field, func(a, b *layout) int { return cmp.Compare(a.score(), b.score()) })
	return errors.Join(failures...)
}

// run returns the best layouts that it finds, best first.
func (s search) run(ctx context.Context, progress func(done float64)) ([]*layout, error) {
	axes, err := flatAxes(s.pairs, 2*s.dim)
	if err != nil {
		return nil, err
	}
	field := s.entrants(axes)
	if err := race(ctx, field, s.pairs, sprint); err != nil {
		return nil, err
	}
	field = field[:min(len(field), survivors)]
	if err := race(ctx, field, s.pairs, lap); err != nil {
		return nil, err
	}
	for generation, idle := 0, 0; generation < mostGenerations && idle < patience; generation++ {
		progress(float64(generation+2) / (mostGenerations + 2))
		before := field[0].score()
		variants, err := s.variants(field[0])
		if err != nil {
			return nil, err
		}
		if err := race(ctx, variants, s.pairs, sprint); err != nil {
			return nil, err
		}
		// The leaders run on too, so that no variant wins by its extra steps alone.
		field = slices.Concat(bestOfEachShape(field), variants[:min(len(variants), finalists)])
		if err := race(ctx, field, s.pairs, lap); err != nil {
			return nil, err
		}
		idle++
		if field[0].score() < (1-leastGain)*before {
			idle = 0
		}
	}
	return bestOfEachShape(field), nil
}

// bestOfEachShape picks the finalists of a sorted field, no two with the same dimensions and signs.
func bestOfEachShape(field []*layout) (picked []*layout) {
	seen := map[string]bool{}
	for _, l := range field {
		shape := make([]string, len(l.factors))
		for k, f := range l.factors {
			shape[k] = fmt.Sprint(f.dim, cmp.Compare(f.curvature, 0))
		}
		slices.Sort(shape)
		if key := strings.Join(shape, ","); !seen[key] && len(picked) < finalists {
			picked, seen[key] = append(picked, l), true
		}
	}
	return picked
}

// entrants begins with the simple starts, and fills up with random ones.
func (s search) entrants(axes cloud.Cloud) (field []*layout) {
	if s.given != nil {
		field = s.treeStarts(s.given)
		for len(field) < entrants/3*min(len(s.given), 2) {
			field = append(field, axesStart(axes, s.given, len(field)%2 == 0, s.random))
		}
		return field
	}
	for _, f := range []factor{{s.dim, 0, fixed}, {s.dim, -1, anySign}} {
		field = append(field, axesStart(axes, []factor{f}, true, s.random))
	}
	field = append(field, &layout{})
	field[len(field)-1].addWrapped(factor{freedom: anySign}, columnsOf(axes, span(0, s.dim+1), s.random))
	for count := 1; count <= min(3, s.dim/2); count++ {
		even := make([]factor, count)
		for f := range even {
			even[f] = factor{(s.dim + f) / count, -1, anySign}
		}
		field = append(field, s.treeStarts(even)...)
	}
	for len(field) < entrants && s.dim > 1 {
		// Half have two factors, and the rest up to one for every two dimensions.
		count := 2 + s.random.IntN(2)*s.random.IntN(min(max(s.dim/2, 2), mostFactors-1))
		factors := s.drawFactors(s.dim, count)
		field = append(field, axesStart(axes, factors, len(field)%2 == 0, s.random))
	}
	return field
}

// treeStarts has a steep and a gentle one, if the factors are all hyperbolic.
func (s search) treeStarts(factors []factor) []*layout {
	if slices.ContainsFunc(factors, func(f factor) bool { return f.curvature >= 0 }) {
		return nil
	}
	return []*layout{treeStart(s.pairs, factors, rim-1, s.random), treeStart(s.pairs, factors, rim/3, s.random)}
}

// drawFactors shares dimensions out among up to count factors, each of a random sign.
func (s search) drawFactors(dim, count int) []factor {
	factors := make([]factor, min(count, dim))
	for k := range dim {
		f := k
		if k >= len(factors) {
			f = s.random.IntN(len(factors))
		}
		factors[f].dim++
	}
	for f := range factors {
		factors[f].curvature = float64(2*s.random.IntN(2) - 1)
		if factors[f].dim == 1 && factors[f].curvature < 0 {
			factors[f] = factor{1, 0, fixed}
		}
	}
	return factors
}

func span(from, to int) []int {
	numbers := make([]int, to-from)
	for k := range numbers {
		numbers[k] = from + k
	}
	return numbers
}
