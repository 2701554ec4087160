package atlas

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/reach/internal/patch"
	"github.com/tubular/tubular/internal/kernel"
)

// fewestSupports is the number of points that bear out a claim, where one or two may be outliers.
const fewestSupports = 3

// cursor is a jet that knows its chart.
type cursor struct {
	*patch.Jet
	chart *Chart
}

func (c *cursor) under(chart *Chart, x []float64) *cursor {
	c.chart = chart
	c.Under(chart.Patch, x)
	return c
}

func (c *cursor) errors() patch.Errors { return c.chart.errorsNear(c.U) }

// Walker moves over a covered atlas, for one goroutine.
type Walker struct {
	*grower
	x, y, spare *cursor
	// chord and place are ambient vectors, and the rest hold a Newton system for two cursors.
	chord, place                  []float64
	gradient, step, hessian, work []float64
}

// NewWalker returns a walker over the atlas.
func (a *Atlas) NewWalker() *Walker {
	newCursor := func() *cursor { return &cursor{Jet: patch.NewJet(a.basis, a.Points.Dim)} }
	vector := func(n int) []float64 { return make([]float64, n) }
	n := 2 * a.Dim
	return &Walker{
		grower: &grower{Atlas: a, search: a.index.NewSearcher(), jet: patch.NewJet(a.basis, a.Points.Dim)},
		x:      newCursor(), y: newCursor(), spare: newCursor(), chord: vector(a.Points.Dim), place: vector(a.Points.Dim),
		gradient: vector(n), step: vector(n), hessian: vector(n * n), work: vector(n * n),
	}
}

// lift puts the cursor at a point of the cloud, on its own chart, unless it has none.
func (w *Walker) lift(c *cursor, point int) bool {
	chart := w.ChartOf(point)
	if chart != nil {
		c.under(chart, w.Points.At(point))
	}
	return chart != nil
}

// offset is how far x lies above or below the chart.
func (w *Walker) offset(chart *Chart, x []float64) float64 {
	return distance(x, w.spare.under(chart, x).Locate().Point)
}

// liesOn reports whether x is on the chart, with a margin for the chart's own error.
func (w *Walker) liesOn(chart *Chart, x []float64) bool {
	return w.offset(chart, x) < 2*chart.Tolerance()
}

// settle hands a cursor that has left its chart's core to the chart of a near point on the same sheet.
func (w *Walker) settle(c *cursor) {
	if length(c.U) <= w.coreSize() {
		return
	}
	copy(w.place, c.Locate().Point)
	best, least := c.chart, math.Inf(1)
	for _, neighbour := range w.search.Nearest(w.place, 6) {
		if chart := w.ChartOf(neighbour.Index); chart != nil && chart != c.chart {
			miss := w.offset(chart, w.place) / (chart.Tolerance() + c.chart.Tolerance())
			if score := length(w.spare.U) + max(miss-4, 0); score < min(least, length(c.U)) {
				best, least = chart, score
			}
		}
	}
	c.under(best, w.place)
}

// pullBack moves a cursor that lies beyond the last points of its sheet back level with them, and
// reports whether it had to.
func (w *Walker) pullBack(c *cursor) bool {
	return (c.chart.lopsided || length(c.U) > w.coreSize()) && w.pullInside(c.Jet, w.edgeNeighbours())
}

// Project sets dst to the nearest point of the atlas to x, searching from the points of the cloud
// nearest to x. The later ones are used only if they lie on another sheet than the first.
func (w *Walker) Project(dst, x []float64, starts []int) {
	w.descend(dst, x, starts[0])
	chart := w.ChartOf(starts[0])
	for _, start := range starts[1:] {
		if chart != nil && len(chart.foreign) > 0 && w.offset(chart, w.Points.At(start)) > 2*chart.Tolerance() {
			other := make([]float64, len(dst))
			if w.descend(other, x, start); distance(other, x) < distance(dst, x) {
				copy(dst, other)
			}
		}
	}
}

// descend sets dst to the nearest point of the atlas to x that is reached downhill from a point of
// the cloud, which stands for itself if no chart holds it.
func (w *Walker) descend(dst, x []float64, from int) {
	c, d := w.x, w.Dim
	if !w.lift(c, from) {
		copy(dst, w.Points.At(from))
		return
	}
	copy(dst, c.Bend().Point)
	start := distance(dst, x)
	for range 20 {
		floats.SubTo(w.chord, c.Point, x)
		w.fillBlock(c, 0, d, 1)
		// Where the distance is not convex, plain descent replaces Newton's step.
		dampedSolve(w.step[:d], w.hessian, w.gradient[:d], w.work, kernel.Dot(w.gradient[:d], w.gradient)/square(c.chart.Radius))
		if kernel.Dot(w.step[:d], w.gradient) > 0 {
			floats.Scale(-1, w.step[:d])
		}
		moved := length(w.step[:d]) / c.chart.Radius
		c.Move(w.step[:d])
		w.settle(c)
		stopped := w.pullBack(c)
		if c.Bend(); moved < 1e-6 || stopped && d == 1 {
			break
		}
	}
	if distance(c.Point, x) <= start {
		copy(dst, c.Point)
	}
}

// fillBlock writes the cursor's part of the gradient and Hessian of ½‖chord‖², from row first of a
// system of the size. sign is that of the cursor's point in the chord.
func (w *Walker) fillBlock(c *cursor, first, size int, sign float64) {
	for a := range w.Dim {
		w.gradient[first+a] = sign * kernel.Dot(c.Tangents.At(a), w.chord)
		row := w.hessian[(first+a)*size+first:]
		for b := range w.Dim {
			row[b] = sign * kernel.Dot(c.Second(a, b), w.chord)
		}
		row[a]++
	}
}

// Local returns the largest curvature at a point that a chart holds, and the radius of the widest
// ball that touches the shape there and holds none of it.
func (w *Walker) Local(point int) (curvature, radius float64) {
	w.lift(w.x, point)
	curvature = w.x.Bend().Curvature(nil)
	tightest, errors := curvature, w.x.errors()
	proven := func(y []float64, positionError float64) float64 {
		ratio, deviation := w.federer(w.x.Point, y, w.x.Tangents, errors, positionError)
		if ratio-significance*deviation > curvature && distance(w.x.Point, y) >= finestGap*w.x.chart.Spacing() {
			return ratio
		}
		return 0
	}
	for _, rival := range w.x.chart.rivals {
		for i := range rival.Sites {
			tightest = max(tightest, proven(rival.Sites[i].Point, rival.Sites[i].Errors.Position))
		}
	}
	for _, rival := range w.x.chart.rivals {
		if length(w.y.under(rival, w.x.Point).U) >= 0.8 || rival.lopsided {
			continue
		}
		// Past its last points a chart peels off its own sheet, so a much tighter ball needs points to stop it.
		ratio := proven(w.y.Locate().Point, w.y.errors().Position)
		if ratio < 1.5*tightest || distance(w.x.Point, w.y.Point) > 2*(rival.Tolerance()+w.x.chart.Tolerance()) && w.supported(w.y) {
			tightest = max(tightest, ratio)
		}
	}
	return curvature, 1 / tightest
}

// supported reports whether a located cursor is among points of the cloud that lie on its chart, and not beyond them.
func (w *Walker) supported(c *cursor) bool {
	support := 0
	for _, neighbour := range w.search.Nearest(c.Point, w.startSize()) {
		if w.liesOn(c.chart, w.Points.At(neighbour.Index)) {
			support++
			if support == fewestSupports {
				return !w.pullBack(c)
			}
		}
	}
	return false
}

// FlankCurvature is the larger of the curvatures at a distance to either side of a place, in the
// direction that bends most there. It is +Inf where no chart holds the place.
func (w *Walker) FlankCurvature(place []float64, away float64) float64 {
	chart := w.ChartOf(w.search.Nearest(place, 1)[0].Index)
	if chart == nil {
		return math.Inf(1)
	}
	across, highest := make([]float64, w.Dim), 0.0
	w.x.under(chart, place).Bend().Curvature(across)
	for _, shift := range [2]float64{away, -away} {
		kernel.Axpy(w.x.under(chart, place).U, shift/chart.Radius, across)
		w.settle(w.x)
		highest = max(highest, w.x.Bend().Curvature(nil))
	}
	return highest
}
