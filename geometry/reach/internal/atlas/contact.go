package atlas

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// ascents is the number of contacts that are followed to their tightest.
	ascents = 24
	// mostEdgePoints is the number of edge points that each chart is compared with.
	mostEdgePoints = 256
	// Noise decides the direction of a chord shorter than shortestChord deviations.
	shortestChord = 5
	// An ascent makes up to mostMoves, and halves its stride after one that gains less than leastGain.
	mostMoves, leastGain = 40, 1.002
	// An uncovered point is in a hole if holeAlike of its holeNeighbours nearest are uncovered too. Outliers are alone.
	holeAlike, holeNeighbours = 5, 7
	// mostExamined uncovered points are ample for a verdict.
	mostExamined = 2000
)

// touch is a pair of the cloud's points, with Federer's ratio less its margin of error.
type touch struct {
	x, y     int
	strength float64
}

// addContacts finds the contacts, and adds any bottleneck that one leads to.
func (a *Atlas) addContacts(ctx context.Context, walkers []*Walker, pairs *Pairs) error {
	edges := a.Edges()
	edges = edges[:min(len(edges), mostEdgePoints)]
	touches := make([]touch, len(a.Charts))
	err := parallel.For(ctx, len(a.Charts), 32, func(worker, from, to int) {
		for i := from; i < to; i++ {
			touches[i] = walkers[worker].tightestTouch(a.Charts[i], edges)
		}
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(touches, func(a, b touch) int { return cmp.Compare(b.strength, a.strength) })
	touches = slices.DeleteFunc(touches[:min(len(touches), ascents)], func(t touch) bool { return t.strength <= 0 })
	pairs.Contacts = make([]Pair, len(touches))
	bottlenecks := make([]*Pair, len(touches))
	err = parallel.For(ctx, len(touches), 1, func(worker, i, _ int) {
		w := walkers[worker]
		touches[i] = w.ascend(touches[i])
		pairs.Contacts[i] = w.contact(touches[i])
		bottlenecks[i] = w.refine()
	})
	for _, t := range touches {
		a.ChartOf(t.x).addRival(a.ChartOf(t.y))
		a.ChartOf(t.y).addRival(a.ChartOf(t.x))
	}
	for _, pair := range bottlenecks {
		if pair != nil {
			pairs.Bottlenecks = append(pairs.Bottlenecks, *pair)
		}
	}
	slices.SortStableFunc(pairs.Contacts, func(a, b Pair) int { return cmp.Compare(b.Strength, a.Strength) })
	return err
}

func (c *Chart) addRival(other *Chart) {
	if other != c && !slices.Contains(c.rivals, other) {
		c.rivals = append(c.rivals, other)
	}
}

// tightestTouch compares the chart with its rivals, the edges, and the points that it turned away.
func (w *Walker) tightestTouch(chart *Chart, edges []Edge) touch {
	var best touch
	for _, rival := range chart.rivals {
		w.try(&best, chart.Seed, rival.Seed)
	}
	nearest, tightest := none, 0.0
	for _, edge := range edges {
		site := &chart.Sites[0]
		if ratio, deviation := w.federer(site.Point, w.Points.At(edge.Point), chart.tangents, site.Errors, chart.Scatter()); ratio-significance*deviation > tightest {
			nearest, tightest = edge.Point, ratio-significance*deviation
		}
	}
	if nearest != none {
		w.try(&best, chart.Seed, nearest)
	}
	for _, y := range chart.foreign {
		if w.ChartOf(y) != nil {
			w.try(&best, chart.Seed, y)
			for _, neighbour := range w.search.Nearest(w.Points.At(y), w.startSize()) {
				w.try(&best, neighbour.Index, y)
			}
		}
	}
	return best
}

// try replaces best if the pair of points is stronger.
func (w *Walker) try(best *touch, x, y int) bool {
	if x == y || !w.lift(w.x, x) || !w.lift(w.y, y) {
		return false
	}
	if _, _, strength := w.cursorRatio(); strength > best.strength {
		*best = touch{x, y, strength}
		return true
	}
	return false
}

// cursorRatio returns Federer's ratio for the cursors, and the part of it that is beyond doubt.
func (w *Walker) cursorRatio() (ratio, deviation, strength float64) {
	w.x.Orient()
	// A fit may be off by its slack where its errors say less.
	positionError := w.y.errors().Position + w.x.chart.Slack + w.y.chart.Slack
	ratio, deviation = w.federer(w.x.Point, w.y.Locate().Point, w.x.Tangents, w.x.errors(), positionError)
	// Where the curvature jumps, a chart runs on past the jump until it is off by its slack, and
	// its slope there is off by the square root of that.
	span := distance(w.x.Point, w.y.Point)
	if span < shortestChord*max(w.noiseAt(w.x.chart.Seed), w.noiseAt(w.y.chart.Seed)) {
		return ratio, deviation, 0
	}
	overrun := math.Sqrt(2*significance*w.x.chart.Slack) / span
	return ratio, deviation, square(max(math.Sqrt(max(ratio-significance*deviation, 0))-overrun, 0))
}

// ascend moves the ends from point to point, in ever shorter strides, while that strengthens the touch.
func (w *Walker) ascend(t touch) touch {
	stride := max(w.ChartOf(t.x).Radius, w.ChartOf(t.y).Radius) / 2
	for moves := 0; moves < mostMoves && stride > min(w.spacingAt(t.x), w.spacingAt(t.y))/2; moves++ {
		from, before := t, t.strength
		for a := range w.Dim {
			for _, shift := range [2]float64{stride, -stride} {
				x, y := w.strideFrom(from.x, from.x, a, shift), w.strideFrom(from.y, from.y, a, shift)
				w.try(&t, x, from.y)
				w.try(&t, from.x, y)
				w.try(&t, x, w.strideFrom(from.y, from.x, a, shift))
			}
		}
		w.try(&t, t.y, t.x)
		if t.strength < before*leastGain {
			stride /= 2
		}
	}
	return t
}

// strideFrom returns the point of the same sheet nearest to a step from point, along a tangent of guide.
func (w *Walker) strideFrom(point, guide, tangent int, shift float64) int {
	w.lift(w.spare, guide)
	copy(w.place, w.Points.At(point))
	kernel.Axpy(w.place, shift, w.spare.Orient().Tangents.At(tangent))
	chart := w.ChartOf(point)
	near := w.search.Nearest(w.place, 4)
	for _, neighbour := range near {
		if w.offset(chart, w.Points.At(neighbour.Index)) < 3*chart.Tolerance() {
			return neighbour.Index
		}
	}
	return near[0].Index
}

// contact describes a touch, and leaves the cursors at its ends.
func (w *Walker) contact(t touch) Pair {
	_, xAtEdge := w.edgeFrom(w.ChartOf(t.x).Patch, t.x)
	_, yAtEdge := w.edgeFrom(w.ChartOf(t.y).Patch, t.y)
	spacing := max(w.spacingAt(t.x), w.spacingAt(t.y))
	w.lift(w.x, t.x)
	w.lift(w.y, t.y)
	ratio, deviation, strength := w.cursorRatio()
	pair := w.pair(ratio, deviation)
	// Ends that are all but neighbours are the two sides of a sharp crease.
	span := distance(pair.X, pair.Y)
	pair.AtEdge = (xAtEdge || yAtEdge) && span > max(4*spacing, 20*w.noiseAt(t.x))
	pair.Spacing, pair.Strength = spacing, strength
	return *pair
}

// Spacing is the typical distance between neighbours near a place.
func (w *Walker) Spacing(place []float64) float64 {
	return w.spacingAt(w.search.Nearest(place, 1)[0].Index)
}

// NoiseNear is the noise round a place.
func (w *Walker) NoiseNear(place []float64) float64 {
	return w.noiseAt(w.search.Nearest(place, 1)[0].Index)
}

// UncoveredWithin reports whether a point that no chart holds lies within a distance of a place.
func (w *Walker) UncoveredWithin(place []float64, radius float64) bool {
	return slices.ContainsFunc(indicesOf(w.search.Within(place, radius)), func(point int) bool { return w.owner[point] == none })
}

// Holes returns the number of points that no chart holds, and some of those that are not outliers:
// they have others like them close by, about as close as the points of the nearest chart are.
func (w *Walker) Holes() (uncovered int, holes []int) {
	for point, owner := range w.owner {
		if owner != none {
			continue
		}
		uncovered++
		if uncovered > mostExamined {
			continue
		}
		near := w.search.Nearest(w.Points.At(point), 8*w.startSize())
		alike, held := 0, none
		for i, neighbour := range near {
			if w.owner[neighbour.Index] == none && i < holeNeighbours {
				alike++
			} else if w.owner[neighbour.Index] != none && held == none {
				held = neighbour.Index
			}
		}
		if alike < holeAlike {
			continue
		}
		width := near[min(holeNeighbours, len(near))-1].Distance
		if held == none || width < 3*w.spacingAt(held)*math.Pow(3, 1/float64(w.Dim)) {
			holes = append(holes, point)
		}
	}
	return uncovered, holes
}
