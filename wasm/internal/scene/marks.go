package scene

import (
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/implicit"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
)

const (
	circleSegments = 180
	// Balls a fifth of their radius apart leave a ripple of half a percent of it in their union's outline.
	// On a surface the balls before and behind fill that in, so they can be further apart.
	curveSpacing, surfaceSpacing = 0.2, 0.5
	// bendStep is the share of the radius over which a fitted shape's bend is read.
	bendStep = 0.3
)

// Marks are what a measurement adds to a scene. Each is left out where the result has none.
type Marks struct {
	// The tube is the union of the balls of Radius round the points of Spine. A projection takes balls
	// to discs, so from any side its outline is that of the union of those discs.
	Radius float64    `json:"radius,omitempty"`
	Spine  []Position `json:"spine,omitempty"`
	// Circle runs once round the osculating circle, from the point of highest curvature.
	Circle []Position `json:"circle,omitempty"`
	// Pair holds the ends of the narrowest bottleneck.
	Pair []Position `json:"pair,omitempty"`
	// Singular holds corners and crossings.
	Singular []Position `json:"singular,omitempty"`
}

// MarkCloud marks what reach.Measure found in the scene's cloud, given the result's PerPoint.
func (s *Scene) MarkCloud(result *reach.Result, locals []reach.Local) Marks {
	if result.Radius == nil {
		return Marks{Singular: s.Place(result.Witness)}
	}
	fitted, foot := result.Shape(), make([]float64, s.Dim)
	peak, pair := result.Landmarks()
	marks := s.markTube(fitted, *result.Radius, result.Dimension, locals)
	marks.Pair = s.Place(pair)
	if peak != nil {
		fitted.Nearest(foot, peak)
		along, toward := sharpestBend(fitted, foot, bendStep**result.Radius)
		marks.Circle = s.trace(circle{foot, along, toward, *result.R1})
	}
	return marks
}

// MarkSmoothed marks a smoothed shape that has a radius, given its At for the scene's cloud.
func (s *Scene) MarkSmoothed(smoothed *reach.Smoothed, locals []reach.Local) Marks {
	marks := s.markTube(smoothed.Shape(), *smoothed.Radius, smoothed.Dimension, locals)
	if smoothed.LimitedBy == reach.Bottleneck {
		marks.Pair = s.Place(smoothed.Witness)
	}
	return marks
}

// markTube draws the tube round the feet of the points that belong to the shape.
func (s *Scene) markTube(fitted shape.Shape, radius float64, dimension int, locals []reach.Local) Marks {
	var inliers []int
	for _, point := range s.shown {
		if locals[point].Component >= 0 {
			inliers = append(inliers, point)
		}
	}
	points := s.points.Pick(inliers)
	points.Coords = append(points.Coords, s.filling.Coords...)
	spine, foot := s.thin(points, radius, dimension), make([]float64, s.Dim)
	for _, point := range spine {
		fitted.Nearest(foot, point)
		copy(point, foot)
	}
	return Marks{Radius: radius / s.Unit, Spine: s.Place(spine)}
}

// MarkZeroSet marks what reach.MeasureEquations found, in a scene of the zero set's sample.
func (s *Scene) MarkZeroSet(result *reach.Result, set *implicit.ZeroSet) Marks {
	if result.Radius == nil {
		return Marks{Singular: s.Place(result.Witness)}
	}
	along, toward := set.Bend()
	marks := Marks{
		Radius: *result.Radius / s.Unit,
		Spine:  s.Place(s.thin(s.points.Pick(s.shown), *result.Radius, result.Dimension)),
		Circle: s.trace(circle{set.Peak, along, toward, set.R1}),
	}
	if result.R2 != nil {
		marks.Pair = s.Place(set.Pair[:])
	}
	return marks
}

// thin keeps those of the points that are needed to draw the tube round a shape of that dimension.
func (s *Scene) thin(points cloud.Cloud, radius float64, dimension int) (kept [][]float64) {
	spacing := curveSpacing
	if dimension > 1 {
		spacing = surfaceSpacing
	}
	seen := cloud.Cloud{Dim: s.axes.Len()}
	for _, point := range points.Rows() {
		seen.Coords = append(seen.Coords, s.project(point)...)
	}
	search, covered := neighbours.New(seen).NewSearcher(), make([]bool, seen.Len())
	for i := range covered {
		if covered[i] {
			continue
		}
		kept = append(kept, points.At(i))
		for _, near := range search.Within(seen.At(i), spacing/2*radius) {
			covered[near.Index] = true
		}
	}
	return kept
}

func (s *Scene) trace(c circle) []Position {
	if c.along == nil {
		return nil
	}
	points := make([][]float64, circleSegments)
	for i := range points {
		points[i] = c.at(2 * math.Pi * float64(i) / circleSegments)
	}
	return s.Place(points)
}
