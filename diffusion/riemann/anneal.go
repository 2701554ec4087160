package riemann

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/parallel"
)

// leastCount is the fewest points from which a component is estimated.
const leastCount = 2.5

// A plan says how to fit a mixture.
type plan struct {
	// size is the most components to end with, and start the number to begin with.
	size, start, passes int
	weights             [layers]float64
	// batch is the number of points in a pass, and redraw has each pass draw its own.
	batch  int
	redraw bool
}

// anneal fits a mixture by expectation–maximisation. It starts with a surplus of components and
// sheds those that would be missed least, which escapes most poor optima.
func (f *fitter) anneal(p plan) (candidate, error) {
	m, err := f.scatter(f.draw(p.start, f.random), p.weights)
	if err != nil {
		return candidate{}, err
	}
	if m, err = f.refine(m, p, false); err != nil {
		return candidate{}, err
	}
	return f.judge(m.components)
}

// refine runs the plan's passes on a bare mixture, which may have been fitted before.
func (f *fitter) refine(m *Mixture, p plan, fitted bool) (*Mixture, error) {
	const shedFrom, shedTo = 0.1, 0.65
	var points cloud.Cloud
	for pass := range p.passes {
		done := float64(pass) / float64(p.passes)
		if err := f.proceed(fmt.Sprintf("fitting a mixture of %d", p.size), done); err != nil {
			return nil, err
		}
		if pass == 0 || p.redraw {
			points = f.draw(p.batch, f.random)
		}
		sums, err := m.expect(f.ctx, points)
		if err != nil {
			return nil, err
		}
		left := min(1, max(0, (shedTo-done)/(shedTo-shedFrom)))
		keep := int(math.Round(float64(p.size) * math.Pow(float64(p.start)/float64(p.size), left)))
		least := leastCount
		if p.redraw && left == 0 {
			least = max(least, leastRows*float64(p.batch)/float64(f.points.Len()))
		}
		m, err = f.newBareMixture(normalised(f.refit(m.components, sums, keep, least, fitted || pass > 0)), 1)
		if err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (f *fitter) judge(components []Component) (candidate, error) {
	m, err := NewMixture(f.Space, components)
	if err != nil {
		return candidate{}, err
	}
	c := candidate{Mixture: m, heldOut: make([]float64, f.heldOut.Len())}
	return c, parallel.For(f.ctx, f.heldOut.Len(), f.heldOut.Len()/shards+1, func(_, from, to int) {
		e := newEvaluator(m)
		for i := from; i < to && f.ctx.Err() == nil; i++ {
			c.heldOut[i] = e.logDensity(f.heldOut.At(i))
		}
	})
}

// scatter puts a component at each of the points, wide enough to take in the next.
func (f *fitter) scatter(means cloud.Cloud, weights [layers]float64) (*Mixture, error) {
	unrolled := f.unrollAll(means, f.shares)
	searcher, components := neighbours.New(unrolled).NewSearcher(), make([]Component, means.Len())
	for k := range components {
		variance := max(f.grain, 4*f.kernelTime(searcher.Nearest(unrolled.At(k), 2)[1].Distance))
		components[k] = f.diagonalComponent(means.At(k), f.times(variance), weights)
	}
	return f.newBareMixture(normalised(components), 1)
}

// refit estimates anew up to keep components, those that would be missed most. One that rests on no more than least
// points goes, unless it is the widest and alone covers an outlier: then it stays as it is, since each of
// the others would be stretched in turn. Only one that has been fitted may stay, as the first sit on points.
func (f *fitter) refit(components []Component, sums []moments, keep int, least float64, fitted bool) (next []Component) {
	widths := make([]float64, len(components))
	for k, c := range components {
		widths[k] = floats.Sum(floats.DivTo(make([]float64, len(c.Times)), c.Times, f.shares))
	}
	var order []int
	for k := range sums {
		coversOutlier := fitted && sums[k].loss[0] > fittingMargin-1 && k == floats.MaxIdx(widths)
		if floats.Sum(sums[k].counts) > least || coversOutlier {
			order = append(order, k)
		}
	}
	// The others would share out a lost component's weight, which wins back one nat for each of its points.
	missed := func(k int) float64 {
		count := floats.Sum(sums[k].counts)
		if count <= least && keep > 2 {
			return math.Inf(1) // An outlier's loss is capped, and leaves out the cluster that it would stretch.
		}
		return sums[k].loss[0] - count
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(missed(b), missed(a)) })
	for _, k := range order[:min(keep, len(order))] {
		c, count := components[k], floats.Sum(sums[k].counts)
		if count > least {
			c = f.maximise(c.Mean, sums[k])
		} else {
			floats.Scale(count/floats.Sum(c.Weights[:]), c.Weights[:])
		}
		next = append(next, c)
	}
	return next
}

func totalWeight(components []Component) (total float64) {
	for _, c := range components {
		total += floats.Sum(c.Weights[:])
	}
	return total
}

func normalised(components []Component) []Component {
	return weighted(components, 1/totalWeight(components))
}
