package conditional

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// mostProbes bounds the calls that fixed columns add to a step. For more columns than that, the probes are
	// as many steps of conjugate gradients.
	mostProbes = 4
	// probeLength is the step of the network's finite difference, in deviations of the noise.
	probeLength = 0.25
	// A clean point's variance along a probe is taken to be at least leastVariance of the noise's, and to be at
	// most mostVariance of it in any direction. A network's derivative need not be a covariance.
	leastVariance, mostVariance = 0.003, 4.0
	// A guide moves a point by at most mostScore of its own deviations, and √k more for k columns.
	mostScore = 3
	// A miss that the probes cannot mend counts in units of missSpread times the noise.
	missSpread = 0.2
)

// A guide is the field of a model under conditions, with a question for each point.
//
// Given a noisy point x, the clean one is taken to be Gaussian, with the mean D(x) and the covariance σ²·∂D/∂x
// (Boys et al., "Tweedie Moment Projected Diffusions for Inverse Problems"). That Gaussian is conditioned one
// direction at a time, as in a Kalman filter, and each direction costs a call of the network. On a thin shape the
// covariance is tangent, so the point moves along the shape.
type guide struct {
	*pattern
	proposals []*proposal
	// strayed marks the points that, at some level, had to go where the model has nothing. The last level alone
	// cannot tell, since a network has not learned what lies far from its data under little noise.
	strayed []bool
}

// probes is the number of calls that guiding adds to a step.
func (p *pattern) probes() int { return min(p.values, mostProbes) + len(p.held) - p.values }

// Score implements riemann.Field, for one time and without the divergence.
func (g guide) Score(dst cloud.Cloud, _ []float64, x cloud.Cloud, times []float64) error {
	offsets, err := g.steer(x, math.Sqrt(times[0]), nil)
	if err != nil {
		return err
	}
	floats.ScaleTo(dst.Coords, 1/times[0], offsets.Coords)
	return nil
}

// offsets lead from points to their denoised points.
func (m *Model) offsets(x cloud.Cloud, sigma float64) (cloud.Cloud, error) {
	offsets := cloud.New(x.Len(), x.Dim)
	if err := m.field.Score(offsets, nil, x, slices.Repeat([]float64{sigma * sigma}, x.Len())); err != nil {
		return offsets, err
	}
	if sum := floats.Sum(offsets.Coords); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return offsets, errors.New("the network's answer is not finite; look for values far outside those that it was trained on")
	}
	floats.Scale(sigma*sigma, offsets.Coords)
	return offsets, nil
}

func (m *Model) moved(x, offsets cloud.Cloud) cloud.Cloud {
	moved := cloud.New(x.Len(), x.Dim)
	for i := range x.Len() {
		m.standard.Exp(moved.At(i), x.At(i), offsets.At(i))
	}
	return moved
}

// steer returns the offsets to the conditioned means. With streams,
// ranged columns are drawn in place of their means, which would keep away from the bounds.
func (g guide) steer(x cloud.Cloud, sigma float64, streams []*rand.Rand) (cloud.Cloud, error) {
	offsets, err := g.offsets(x, sigma)
	if err != nil {
		return offsets, err
	}
	filters := g.newFilters(x, offsets, sigma)
	nudges := cloud.New(x.Len(), x.Dim)
	for probe := range g.probes() {
		// A probe of a range has that column's place in held, and one of the fixed columns a number below values.
		place := probe + max(0, g.values-mostProbes)
		for i := range filters {
			filters[i].aim(nudges.At(i), place)
		}
		changes, err := g.offsets(g.moved(x, nudges), sigma)
		if err != nil {
			return offsets, err
		}
		floats.Sub(changes.Coords, offsets.Coords)
		floats.Add(changes.Coords, nudges.Coords)
		for i := range filters {
			g.standard.Tangent(changes.At(i), x.At(i), changes.At(i))
			var stream *rand.Rand
			if streams != nil {
				stream = streams[i]
			}
			filters[i].update(changes.At(i), place, stream)
		}
	}
	for i := range filters {
		if !filters[i].conclude(offsets.At(i)) {
			g.strayed[i] = true
		}
	}
	return offsets, nil
}

// newFilters measures how the held columns change with each denoised point. One difference serves a
// coordinate of every factor at once.
func (g guide) newFilters(x, offsets cloud.Cloud, sigma float64) []filter {
	step, rows := sigma/100, g.rows(g.moved(x, offsets))
	supports, widest := g.supports()
	filters := make([]filter, x.Len())
	for i := range filters {
		g.proposals[i].turn(rows.At(i))
		filters[i] = filter{sigma: sigma, values: g.values, move: make([]float64, x.Dim), gauges: make([]gauge, len(g.held))}
		slopes := cloud.New(len(g.held), widest)
		for j, support := range supports {
			filters[i].gauges[j] = gauge{from: support.from, slope: slopes.At(j)[:support.width]}
		}
	}
	for k := range widest {
		nudge, nudged := make([]float64, x.Dim), cloud.New(x.Len(), x.Dim)
		for _, support := range supports {
			nudge[support.from+min(k, support.width-1)] = step
		}
		for i := range x.Len() {
			g.standard.Tangent(nudged.At(i), x.At(i), nudge)
		}
		floats.Add(nudged.Coords, offsets.Coords)
		after := g.rows(g.moved(x, nudged))
		for i := range filters {
			g.layout.Face(after.At(i), rows.At(i))
			for j, column := range g.held {
				slope, before := filters[i].gauges[j].slope, rows.At(i)[column]
				slope[min(k, len(slope)-1)] = (g.layout.Extents[column].Near(after.At(i)[column], before) - before) / step
			}
		}
	}
	for i, q := range g.proposals {
		q.straighten(rows.At(i))
		for j, column := range g.held {
			value := g.layout.Extents[column].Near(rows.At(i)[column], (q.low[column]+q.high[column])/2)
			filters[i].gauges[j].aimAt(q.lowest(column, rows.At(i))-value, q.high[column]-value)
		}
	}
	return filters
}

// A support is the range of standard coordinates that a column depends on.
type support struct{ from, width int }

func (p *pattern) supports() (supports []support, widest int) {
	parts := p.standard.Parts()
	for _, column := range p.held {
		for k, span := range p.layout.Spans {
			if column < span.From || column >= span.To {
				continue
			}
			s := support{parts[k].From, parts[k].To - parts[k].From}
			if span.Apart {
				s = support{s.from + column - span.From, 1}
			}
			supports, widest = append(supports, s), max(widest, s.width)
		}
	}
	return supports, widest
}
