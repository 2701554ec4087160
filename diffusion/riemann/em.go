package riemann

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

// shards is the fixed number of partial sums, so that a fit does not depend on the number of cores.
const shards = 4

// imaginedSpread is the variance, as a share of a component's own, of the one point that is imagined for it.
const imaginedSpread = 0.3

// moments are one component's sums over some points, weighted by its shares of them.
type moments struct {
	// all holds every sum, and the other slices are its parts.
	all []float64
	// counts has each layer's shares. loss is the log-likelihood that would go with the component.
	counts, loss []float64
	// first and second are in local coordinates, and also weighted by the layers' precisions.
	first, second []float64
	// resultants holds each layer's sum of the unrolled points.
	resultants cloud.Cloud
}

func (p process) newMoments() moments {
	width, unrolled := p.Width(), p.unrolledWidth()
	s := moments{all: make([]float64, layers+1+width+width*width+layers*unrolled)}
	rest := s.all
	take := func(n int) (part []float64) { part, rest = rest[:n], rest[n:]; return part }
	s.counts, s.loss, s.first, s.second = take(layers), take(1), take(width), take(width*width)
	s.resultants = cloud.Cloud{Dim: unrolled, Coords: rest}
	return s
}

// expect is the first half of a step of expectation–maximisation.
func (m *Mixture) expect(ctx context.Context, points cloud.Cloud) ([]moments, error) {
	size, partial := (points.Len()+shards-1)/shards, make([][]moments, shards)
	err := parallel.For(ctx, points.Len(), size, func(_, from, to int) {
		partial[from/size] = m.gather(ctx, points.Slice(from, to))
	})
	if err != nil {
		return nil, err
	}
	for _, more := range partial[1:] {
		for k := range more {
			floats.Add(partial[0][k].all, more[k].all)
		}
	}
	return partial[0], nil
}

func (m *Mixture) gather(ctx context.Context, points cloud.Cloud) []moments {
	e, all := newEvaluator(m), make([]moments, len(m.components))
	for k := range all {
		all[k] = m.newMoments()
	}
	for i := 0; i < points.Len() && ctx.Err() == nil; i++ {
		e.weigh(points.At(i), fittingMargin)
		var share, precision float64
		for j, member := range e.members {
			k, layer := m.envelopes[member].component, m.envelopes[member].layer
			share, precision = share+e.shares[j], precision+e.shares[j]/layerScales[layer]
			all[k].counts[layer] += e.shares[j]
			floats.AddScaled(all[k].resultants.At(layer), e.shares[j], e.unrolled)
			if j+1 < len(e.members) && m.envelopes[e.members[j+1]].component == k {
				continue
			}
			e.localise(points.At(i), m.components[k].Mean)
			all[k].include(e.local, precision)
			all[k].loss[0] -= math.Log(max(1-share, math.Exp(-fittingMargin)))
			share, precision = 0, 0
		}
	}
	return all
}

// localise sets the local coordinates to Log(mean, x).
func (e *evaluator) localise(x, mean []float64) {
	for _, b := range e.blocks {
		if b.Bend == nil {
			e.local[b.From] = b.Offset(x, mean)
		} else {
			b.Bend.Place(&e.polar[0], b.Of(e.local), b.Of(x), b.Of(mean))
		}
	}
}

func (s *moments) include(local []float64, precision float64) {
	for i, u := range local {
		s.first[i] += precision * u
		row := s.second[i*len(local):][:i+1]
		if i >= kernel.Lanes {
			// Only the lower triangle is read, so a row may be filled up to whole vectors.
			kernel.Axpy(row[:min(padded(i+1), len(local))], precision*u, local)
			continue
		}
		for j := range row {
			row[j] += precision * u * local[j]
		}
	}
}

// maximise is the component that fits the moments taken about mean. Its weights are counts.
func (f *fitter) maximise(mean []float64, s moments) Component {
	width, count, precision := len(mean), floats.Sum(s.counts), 0.0
	c := Component{Mean: make([]float64, width), Covariance: make([]float64, width*width)}
	for layer, scale := range layerScales {
		if s.counts[layer] > 0.3 { // a layer costs as much to run however little it holds
			c.Weights[layer] = s.counts[layer]
		}
		precision += s.counts[layer] / scale
	}
	shift := floats.ScaleTo(make([]float64, width), 1/precision, s.first)
	f.Exp(c.Mean, mean, shift)
	var variance float64
	for i := range width {
		for j := range i + 1 {
			covariance := (s.second[i*width+j] - precision*shift[i]*shift[j]) / count
			c.Covariance[i*width+j], c.Covariance[j*width+i] = covariance, covariance
		}
		variance += s.second[i*width+i] / count / float64(f.Dim())
	}
	// One imagined point keeps a component with few real ones from going flat or closing in on them.
	// On a block where the component is far tighter than on the others, that point stays as near.
	unrolled := make([]float64, f.unrolledWidth())
	f.unroll(unrolled, c.Mean)
	for k, b := range f.blocks {
		shared := (imaginedSpread*variance + f.grain*f.shares[k]) / count
		own := imaginedSpread*likeVariances*c.variance(b)/count + f.roundings[k]
		for i := b.From; i < b.To; i++ {
			c.Covariance[i*width+i] += min(shared, own)
		}
		c.Times = append(c.Times, maximiseTime(b, c.variance(b), unrolled, s))
	}
	return c
}

// variance is the component's mean variance on the block.
func (c Component) variance(b *space.Block) (variance float64) {
	for i := b.From; i < b.To; i++ {
		variance += c.Covariance[i*len(c.Mean)+i] / b.Dim
	}
	return max(variance, 0)
}

// maximiseTime is the body's time on the block: the layers' mean estimate. A layer that is a heat
// kernel there has the mean cosine exp(−Decay·time); the others give the variance.
func maximiseTime(b *space.Block, variance float64, unrolledMean []float64, s moments) (time float64) {
	if variance < b.FadeFrom {
		return variance
	}
	var total float64
	mean := b.Unrolled(unrolledMean)
	for layer, scale := range layerScales {
		cosines := floats.Dot(b.Unrolled(s.resultants.At(layer)), mean) / floats.Dot(mean, mean)
		if cosines > 0 {
			// A layer that is nearly uniform says little about its time.
			weight := cosines * cosines / s.counts[layer]
			time, total = time-weight/b.Decay*math.Log(cosines/s.counts[layer])/scale, total+weight
		}
	}
	if total == 0 {
		return b.MixingTime
	}
	return max(time/total, b.FadeFrom/10)
}
