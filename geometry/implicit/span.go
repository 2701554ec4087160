package implicit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// span is an affine subspace that holds a cloud up to noise, with coordinates along the cloud's principal
// axes in which the points' root mean square norm is 1.
type span struct {
	origin, axes []float64
	dim          int
	unit         float64
	// thinnest is the spread along the last axis, and strayHeight the height above the span that marks a stray.
	thinnest, strayHeight float64
}

// likelySpans returns the one or two smallest spans after which the cloud's spread drops sharply.
func likelySpans(points cloud.Cloud) (spans []span) {
	axes, err := points.PrincipalAxes()
	if err != nil {
		return nil
	}
	spread := append(slices.Clone(axes.Spread), 0)
	for dim := 2; dim <= points.Dim && len(spans) < 2 && spread[dim-1] > exactNoise*spread[0]; dim++ {
		if spread[dim] < 0.4*spread[dim-1] {
			spans = append(spans, robustSpan(points, axes, dim))
		}
	}
	return spans
}

// robustSpan fits the span again without the points that lie far off it.
func robustSpan(points cloud.Cloud, axes cloud.Axes, dim int) span {
	for round := 0; ; round++ {
		s := span{origin: axes.Mean, axes: axes.Directions.Slice(0, dim).Coords, dim: dim, unit: floats.Norm(axes.Spread[:dim], 2)}
		_, heights := s.flatten(points)
		s.thinnest, s.strayHeight = axes.Spread[dim-1]/s.unit, max(8*quantile(heights, 0.5), exactNoise)
		if round == 4 || floats.Max(heights) <= s.strayHeight {
			return s
		}
		points = atMost(points, heights, s.strayHeight)
		var err error
		if axes, err = points.PrincipalAxes(); err != nil || axes.Spread[0] == 0 {
			return s
		}
	}
}

// split sets inside to x's coordinates in the span, and outside to the vector from the span to x, in the span's unit.
func (s span) split(inside, outside, x []float64) {
	for i, v := range x {
		outside[i] = (v - s.origin[i]) / s.unit
	}
	for k, along := range apply(inside, s.axes, outside) {
		floats.AddScaled(outside, -along, row(s.axes, k, len(x)))
	}
}

// flatten gives the points' coordinates in the span, and their heights above it.
func (s span) flatten(points cloud.Cloud) (inside cloud.Cloud, heights []float64) {
	inside, heights = cloud.New(points.Len(), s.dim), vector(points.Len())
	outside := vector(points.Dim)
	for i := range heights {
		s.split(inside.At(i), outside, points.At(i))
		heights[i] = math.Sqrt(floats.Dot(outside, outside))
	}
	return inside, heights
}

// lift turns coordinates in the span into a point of the cloud's space. It passes nil through.
func (s span) lift(inside []float64) []float64 {
	if inside == nil {
		return nil
	}
	x := combine(vector(len(s.origin)), inside, s.axes)
	return floats.AddScaledTo(x, s.origin, s.unit, x)
}

// liftRadii puts radii measured in the span into the cloud's own coordinates and units.
func (s span) liftRadii(r Radii) Radii {
	return Radii{
		R1: r.R1 * s.unit, Peak: s.lift(r.Peak), Federer: r.Federer * s.unit,
		R2: r.R2 * s.unit, Pair: [2][]float64{s.lift(r.Pair[0]), s.lift(r.Pair[1])},
	}
}
