package atlas

import (
	"cmp"
	"slices"
)

const (
	// A chart is overruled by one whose error is overrulingGain times smaller, within overrulingCore of its middle.
	overrulingGain, overrulingCore = 3, 0.85
	// mostBends is the number of points in the tail of the noise that a chart can bend to reach.
	mostBends = 3
	// Under faintNoise times the spacing, such as rounding leaves, a point off a chart is a detail of the shape.
	faintNoise = 0.002
)

// prune drops the small charts whose points far sharper charts describe as well. Such a chart only
// bends to the noise, or steps from one strand to the next, and would pass for a kink or a bridge.
func (c *covering) prune() {
	// The sharpest go first, so that no new owner is dropped later.
	slices.SortStableFunc(c.small, func(a, b *claim) int { return cmp.Compare(a.chart.Error, b.chart.Error) })
	w := c.NewWalker()
	for _, claim := range c.small {
		newOwners, overruled := w.newOwners(claim)
		if !overruled {
			c.join(claim)
			continue
		}
		claim.chart.overruled = true
		for point, newOwner := range newOwners {
			if newOwner != none {
				c.pieces.Join(point, c.Charts[newOwner].Seed)
			}
			c.owner[point] = newOwner
		}
	}
	numbers, kept := make([]int32, len(c.Charts)), c.Charts[:0]
	for i, chart := range c.Charts {
		numbers[i] = int32(len(kept))
		// Without noise a vague chart may still mark a tip between the points, so its readings stay.
		if !chart.overruled || !chart.noisy() {
			kept = append(kept, chart)
		}
	}
	c.Charts = kept
	for point, owner := range c.owner {
		if owner != none {
			c.owner[point] = numbers[owner]
		}
	}
}

// newOwners finds a sharper owner for each point that the chart owns, or none for a few that hover over one.
func (w *Walker) newOwners(claim *claim) (newOwners map[int]int32, ok bool) {
	chart, hovering := claim.chart, 0
	newOwners = map[int]int32{}
	for _, point := range claim.members {
		if point != chart.Seed && w.ChartOf(point) != chart {
			continue
		}
		newOwner, beneath := w.sharperAt(point, chart)
		if newOwner == none {
			hovering++
			if !beneath || hovering > mostBends || !chart.noisy() {
				return nil, false
			}
		}
		if w.ChartOf(point) == chart {
			newOwners[point] = newOwner
		}
	}
	return newOwners, true
}

// overrules reports a far sharper chart. Under noise a far larger one does too, as a few points flatter the error.
func (c *Chart) overrules(vague *Chart) bool {
	larger := vague.noisy() && c.Count > overrulingGain*vague.Count
	return overrulingGain*c.Error < vague.Error || larger && c.Error < vague.Error
}

// sharperAt returns the number of a chart that overrules the given one and holds the point, or none.
// beneath reports one that overrules it and runs under the point.
func (w *Walker) sharperAt(point int, vague *Chart) (holder int32, beneath bool) {
	x := w.Points.At(point)
	var tried []*Chart
	for _, neighbour := range w.search.Nearest(x, 2*w.startSize()) {
		chart := w.ChartOf(neighbour.Index)
		if chart == nil || !chart.overrules(vague) || slices.Contains(tried, chart) {
			continue
		}
		tried = append(tried, chart)
		offset := w.offset(chart, x)
		if chart.Centrality(w.spare.U) < overrulingCore {
			if offset < chart.Tolerance() {
				return w.owner[neighbour.Index], true
			}
			beneath = true
		}
	}
	return none, beneath
}

func (c *Chart) noisy() bool { return c.Noise > max(c.Slack, faintNoise*c.Spacing()) }
