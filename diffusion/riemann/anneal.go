package riemann

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

// A plan says how to fit a mixture.
type plan struct {
	// size is the most components to end with, and start the number to begin with.
	size, start, passes int
	weights             [layers]float64
	// lesson gives the points of a pass.
	lesson func() cloud.Cloud
}

// anneal fits a mixture by expectation–maximisation. It starts with a surplus of components and
// sheds those that would be missed least, which escapes most poor optima.
func (f *fitter) anneal(p plan) (*Mixture, error) {
	const shedFrom, shedTo = 0.1, 0.65
	m, err := f.scatter(f.draw(p.start, f.random), p.weights)
	for pass := 0; pass < p.passes && err == nil; pass++ {
		done := float64(pass) / float64(p.passes)
		if f.progress != nil {
			f.progress(fmt.Sprintf("fitting a mixture of %d", p.size), done)
		}
		if err = f.pace.check(); err != nil {
			break
		}
		var sums []moments
		if sums, err = m.expect(f.ctx, p.lesson()); err != nil {
			break
		}
		left := min(1, max(0, (shedTo-done)/(shedTo-shedFrom)))
		keep := int(math.Round(float64(p.size) * math.Pow(float64(p.start)/float64(p.size), left)))
		var components []Component
		for _, k := range mostMissed(sums, keep) {
			components = append(components, f.maximise(m.components[k].Mean, sums[k], f.grain))
		}
		m, err = f.newBareMixture(normalised(components))
	}
	if err != nil {
		return nil, err
	}
	return NewMixture(f.Space, m.components)
}

// scatter puts a round component at each of the points, wide enough to take in the next.
func (f *fitter) scatter(means cloud.Cloud, weights [layers]float64) (*Mixture, error) {
	unrolled := f.unrollAll(means)
	searcher, components := neighbours.New(unrolled).NewSearcher(), make([]Component, means.Len())
	for k := range components {
		variance := max(f.grain, 4*f.kernelTime(searcher.Nearest(unrolled.At(k), 2)[1].Distance))
		components[k] = f.roundComponent(means.At(k), variance, weights)
	}
	return f.newBareMixture(normalised(components))
}

// mostMissed lists up to keep components, leaving out any that rests on next to no points.
func mostMissed(sums []moments, keep int) []int {
	var order []int
	for k := range sums {
		if floats.Sum(sums[k].counts) > 2.5 {
			order = append(order, k)
		}
	}
	// The others would share out a lost component's weight, which wins back one nat for each of its points.
	missed := func(k int) float64 { return sums[k].loss[0] - floats.Sum(sums[k].counts) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(missed(b), missed(a)) })
	return order[:min(keep, len(order))]
}

func normalised(components []Component) []Component {
	var total float64
	for _, c := range components {
		total += floats.Sum(c.Weights[:])
	}
	for k := range components {
		floats.Scale(1/total, components[k].Weights[:])
	}
	return components
}
