package atlas

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach/internal/loop"
	"github.com/tubular/tubular/internal/kernel"
)

// A curve is walked in at most mostSteps steps, stepsPerRadius to the radius of the chart underfoot.
const stepsPerRadius, mostSteps = 10, 1500

// waypoint is a place on a walk along a curve.
type waypoint struct {
	chart *Chart
	point []float64
	// angle is the parameter that a series is likely to give it.
	angle float64
}

// LoopPeaks fits one series to a component of a noisy curve, and returns its peaks of curvature. There
// are none unless the component is closed and the series explains it.
func (a *Atlas) LoopPeaks(component int) []loop.Peak {
	if a.Points.Dim > loop.MaxDim {
		return nil
	}
	w := a.NewWalker()
	walk := w.walkRound(a.Charts[slices.IndexFunc(a.Charts, func(chart *Chart) bool { return chart.Component == component })])
	if walk == nil {
		return nil
	}
	curve := loop.Fit(w.bins(walk, component))
	if curve == nil {
		return nil
	}
	return curve.Peaks()
}

// walkRound follows a curve from a chart's seed until it is back there, or returns nil.
func (w *Walker) walkRound(from *Chart) []waypoint {
	c := w.x.under(from, w.Points.At(from.Seed))
	// A tangent's sign depends on the coordinates, and a chord's does not.
	heading := floats.SubTo(make([]float64, w.Points.Dim), w.Points.At(1), w.Points.At(0))
	var walk []waypoint
	for angle := 0.0; len(walk) < mostSteps && length(c.U) < 1.2; {
		curvature, step := c.Bend().Curvature(nil), c.chart.Radius/stepsPerRadius
		if len(walk) > stepsPerRadius && distance(c.Point, walk[0].point) < 0.7*step+c.chart.Tolerance() {
			for i := range walk {
				walk[i].angle *= 2 * math.Pi / angle
			}
			return walk
		}
		walk = append(walk, waypoint{c.chart, slices.Clone(c.Point), angle})
		// An ellipse's own parameter runs as the cube root of the curvature.
		angle += step * math.Cbrt(math.Hypot(curvature, w.typicalCurvature))
		floats.ScaleTo(heading, math.Copysign(1, kernel.Dot(heading, c.Tangents.At(0))), c.Tangents.At(0))
		c.Move([]float64{step * kernel.Dot(heading, c.Tangents.At(0))})
		copy(w.place, c.Locate().Point)
		for _, neighbour := range w.search.Nearest(w.place, 3) {
			if chart := w.ChartOf(neighbour.Index); chart != nil {
				c.under(chart, w.place)
				break
			}
		}
	}
	return nil
}

// bins averages the component's points round each waypoint. Their offsets from its chart are
// averaged, and not the points, whose mean lies inside the bend.
func (w *Walker) bins(walk []waypoint, component int) []loop.Bin {
	places := cloud.New(len(walk), w.Points.Dim)
	for i, foot := range walk {
		copy(places.At(i), foot.point)
	}
	search, offsets := neighbours.New(places).NewSearcher(), cloud.New(len(walk), w.Points.Dim)
	counts, positions := make([]float64, len(walk)), make([]float64, len(walk))
	variances := make([]float64, len(walk))
	for point := range w.Points.Len() {
		if chart := w.ChartOf(point); chart != nil && chart.Component == component {
			x := w.Points.At(point)
			i := search.Nearest(x, 1)[0].Index
			floats.Add(offsets.At(i), floats.SubTo(w.chord, x, w.x.under(walk[i].chart, x).Locate().Point))
			counts[i], positions[i] = counts[i]+1, positions[i]+w.x.U[0]
			variances[i] += square(w.noiseAt(point))
		}
	}
	var bins []loop.Bin
	for i, foot := range walk {
		if counts[i] > 0 {
			w.x.under(foot.chart, foot.point).U[0] = positions[i] / counts[i]
			point := slices.Clone(w.x.Locate().Point)
			kernel.Axpy(point, 1/counts[i], offsets.At(i))
			bins = append(bins, loop.Bin{Point: point, Precision: square(counts[i]) / variances[i], Angle: foot.angle})
		}
	}
	return bins
}
