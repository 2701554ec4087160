package atlas

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// Leads are followed leadBatch at a time, until the rest are too long to matter or mostLeads are done.
	leadBatch, mostLeads = 32, 192
	// Each of the largest componentsServed components also gets a batch of its own, for its own radius.
	componentsServed = 16
	// finestGap is the narrowest gap, in spacings, that is not just two charts of one sheet differing a little.
	finestGap = 0.1
	// Refining shortens a lead by less than mostShortening.
	mostShortening = 1.6
	// Newton's method ends in a few steps unless there is no such chord. One that still slants by over
	// mostSlant after newtonSteps is none, however vague the slopes.
	newtonSteps, mostSlant = 14, 0.05
	// Charts that meet at an angle whose sine is under leastSine are of one sheet.
	leastSine = 0.2
)

// bottlenecks refines the most promising leads.
func (a *Atlas) bottlenecks(ctx context.Context, walkers []*Walker, leads []lead) ([]Pair, error) {
	slices.SortStableFunc(leads, byScore)
	var found []Pair
	shortest := math.Inf(1)
	follow := func(batch []lead) error {
		refined := make([]*Pair, len(batch))
		err := parallel.For(ctx, len(batch), 4, func(worker, from, to int) {
			for i := from; i < to; i++ {
				refined[i] = walkers[worker].follow(batch[i])
			}
		})
		for _, pair := range refined {
			if pair != nil {
				if slices.ContainsFunc(found, pair.repeats) {
					pair.Share = 0
				}
				found, shortest = append(found, *pair), min(shortest, 2/pair.Tightness)
			}
		}
		return err
	}
	next := 0
	for ; next < len(leads) && leads[next].score < mostShortening*shortest && (len(found) < mostLeads && next < 4*mostLeads); next += leadBatch {
		if err := follow(leads[next:min(next+leadBatch, len(leads))]); err != nil {
			return nil, err
		}
	}
	var own []lead
	counts := make([]int, componentsServed)
	for _, l := range leads[min(next, len(leads)):] {
		if piece := l.from.Component; a.Components > 1 && piece == l.to.Component && piece < len(counts) && counts[piece] < leadBatch {
			own = append(own, l)
			counts[piece]++
		}
	}
	err := follow(own)
	return found, err
}

// repeats reports whether two leads have ended at the same chord.
func (p *Pair) repeats(other Pair) bool {
	return min(distance(p.X, other.X), distance(p.X, other.Y)) < p.width
}

func (w *Walker) follow(l lead) *Pair {
	w.lift(w.x, l.from.Seed)
	w.lift(w.y, l.to.Seed)
	if l.under {
		w.y.under(l.to, l.from.Sites[0].Point)
	}
	pair := w.refine()
	if pair != nil {
		pair.Share, pair.width = l.from.Share, w.x.chart.Radius/10
	}
	return pair
}

// refine runs Newton's method from the two cursors to a chord that is normal at both ends, or returns nil.
func (w *Walker) refine() *Pair {
	x, y, d := w.x, w.y, w.Dim
	for iteration := 0; ; iteration++ {
		floats.SubTo(w.chord, x.Bend().Point, y.Bend().Point)
		span := length(w.chord)
		if max(length(x.U), length(y.U)) > 1 {
			return nil
		}
		if span < 2*(x.chart.Tolerance()+y.chart.Tolerance()) {
			return w.crossing(span)
		}
		w.fillBlock(x, 0, 2*d, 1)
		w.fillBlock(y, d, 2*d, -1)
		slant, slopeError := length(w.gradient)/span, math.Hypot(x.errors().Slope, y.errors().Slope)
		if slant < 1e-6+slopeError/20 || iteration == newtonSteps {
			if slant > min(1e-3+3*slopeError, mostSlant) {
				return nil
			}
			return w.confirm(span)
		}
		for a := range d {
			for b := range d {
				overlap := -kernel.Dot(x.Tangents.At(a), y.Tangents.At(b))
				w.hessian[a*2*d+d+b], w.hessian[(d+b)*2*d+a] = overlap, overlap
			}
		}
		dampedSolve(w.step, w.hessian, w.gradient, w.work, square(length(w.gradient)/(0.7*min(x.chart.Radius, y.chart.Radius))))
		x.Move(w.step[:d])
		y.Move(w.step[d:])
		w.settle(x)
		w.settle(y)
	}
}

// confirm returns the cursors as a pair, if points of the cloud bear out both.
func (w *Walker) confirm(span float64) *Pair {
	positionError := math.Hypot(w.errorBetweenPoints(w.x), w.errorBetweenPoints(w.y))
	if span < max(4*significance*positionError, finestGap*w.Spacing(w.x.Point)) {
		return nil
	}
	if !w.supported(w.x) || !w.supported(w.y) || w.onOneSheet(span) {
		return nil
	}
	return w.pair(2/span, 2*math.Hypot(positionError, w.x.chart.Slack+w.y.chart.Slack)/square(span))
}

// errorBetweenPoints is the error of a cursor's position. Its chart's sites are points of the cloud, so
// this adds what an error of curvature does over the distance from the nearest.
func (w *Walker) errorBetweenPoints(c *cursor) float64 {
	gap := w.search.Nearest(c.Point, 1)[0].Distance
	return math.Hypot(c.errors().Position, c.chart.Error*square(gap)/2)
}

// onOneSheet reports cursors whose charts pass through the same near points, and differ only between them.
func (w *Walker) onOneSheet(span float64) bool {
	if span > w.Spacing(w.x.Point) {
		return false
	}
	shared := 0
	for _, neighbour := range w.search.Nearest(w.x.Point, w.startSize()) {
		if point := w.Points.At(neighbour.Index); w.liesOn(w.x.chart, point) && w.liesOn(w.y.chart, point) {
			shared++
		}
	}
	return shared >= fewestSupports
}

// passesThrough reports a cursor whose chart has points of its own on both sides of the other's.
func (w *Walker) passesThrough(c, other *cursor) bool {
	var first []float64
	opposite := 0
	for _, neighbour := range w.search.Within(c.Point, min(c.chart.Radius, other.chart.Radius)/2) {
		point := w.Points.At(neighbour.Index)
		if !w.liesOn(c.chart, point) || w.offset(other.chart, point) < other.chart.Tolerance() {
			continue
		}
		side := floats.SubTo(w.chord, point, w.spare.Point)
		if first == nil {
			first = slices.Clone(side)
		} else if kernel.Dot(side, first) < 0 {
			opposite++
		}
	}
	return opposite >= fewestSupports
}

// crossing returns the cursors, which have met, if they lie on well fixed sheets at an angle.
func (w *Walker) crossing(span float64) *Pair {
	aligned := 0.0
	for a := range w.Dim {
		for b := range w.Dim {
			aligned += square(kernel.Dot(w.x.Tangents.At(a), w.y.Tangents.At(b)))
		}
	}
	sine := math.Sqrt(max(float64(w.Dim)-aligned, 0))
	if sine < leastSine+4*significance*(w.x.errors().Slope+w.y.errors().Slope) || span > w.Spacing(w.x.Point)/4 || !w.supported(w.x) || !w.supported(w.y) {
		return nil
	}
	pair := w.pair(0, 0)
	pair.meets, pair.crosses = true, w.passesThrough(w.x, w.y) && w.passesThrough(w.y, w.x)
	return pair
}

func (w *Walker) pair(tightness, deviation float64) *Pair {
	return &Pair{
		X: slices.Clone(w.x.Point), Y: slices.Clone(w.y.Point), Tightness: tightness, Error: deviation,
		Components: [2]int{w.x.chart.Component, w.y.chart.Component},
	}
}
