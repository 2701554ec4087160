package reach_test

import (
	"math"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/internal/testshapes"
)

// drawn has n noisy points of a shape, from two random angles each.
func drawn(n int, noise float64, at func(u, v float64) []float64) cloud.Cloud {
	return testshapes.Drawn(n, noise, uint64(n), func(_ int, u, v float64) []float64 { return at(u, v) })
}

func polar(radius func(angle float64) float64) func(u, _ float64) []float64 {
	return func(u, _ float64) []float64 { return []float64{radius(u) * math.Cos(u), radius(u) * math.Sin(u)} }
}

var (
	rippled = polar(func(u float64) float64 { return 1 + 0.01*math.Sin(80*u) })
	square  = polar(func(u float64) float64 { return 1 / max(math.Abs(math.Cos(u)), math.Abs(math.Sin(u))) })
)

func smoothed(t *testing.T, points cloud.Cloud, scale float64, options reach.Options) *reach.Smoothed {
	t.Helper()
	s, err := reach.Smooth(t.Context(), points, scale, options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSmoothingKeepsTheRadiusOfLargeFeatures(t *testing.T) {
	twoCircles := func(u, v float64) []float64 { return []float64{math.Cos(u) + 2.3*math.Floor(v/math.Pi), math.Sin(u)} }
	for name, c := range map[string]struct {
		points        cloud.Cloud
		scale, radius float64
	}{
		"ripples":            {drawn(10000, 0, rippled), 0.1, 1},
		"ripples, much blur": {drawn(10000, 0, rippled), 0.3, 1},
		"ripples, turned":    {testshapes.Turn(drawn(10000, 0, rippled), 20, 1), 0.1, 1},
		"ellipse":            {drawn(4000, 0, func(u, _ float64) []float64 { return []float64{2 * math.Cos(u), math.Sin(u)} }), 0.02, 0.5},
		"neck":               {drawn(5000, 0.002, twoCircles), 0.05, 0.15},
		"torus":              {drawn(20000, 0, testshapes.OnTorus), 0.18, 1},
		"noisy torus in R⁴":  {drawn(20000, 0.02, func(u, v float64) []float64 { return []float64{math.Cos(u), math.Sin(u), math.Cos(v), math.Sin(v)} }), 0.25, 1},
	} {
		s := smoothed(t, c.points, c.scale, reach.Options{})
		if s.Radius == nil {
			t.Errorf("%s: %+v", name, s)
		} else if math.Abs(*s.Radius/c.radius-1) > 0.03 || s.Interval.Low > c.radius || s.Interval.High < c.radius {
			t.Errorf("%s: %v in %v, want %v", name, *s.Radius, s.Interval, c.radius)
		}
	}
}

func TestASmoothedLocalRadiusIsThatOfTheWidestBall(t *testing.T) {
	for noise, tolerance := range map[float64]float64{0: 0.09, 0.005: 0.2} {
		points := drawn(5000, noise, func(u, _ float64) []float64 { return []float64{2 * math.Cos(u), math.Sin(u)} })
		locals, err := smoothed(t, points, 0.08, reach.Options{}).At(t.Context(), points)
		if err != nil {
			t.Fatal(err)
		}
		worst := 0.0
		for i, x := range points.Rows() {
			// The ball's centre is where the normal meets the long axis. A row takes the radius of a patch nearby.
			want := math.Hypot(x[0]/4, x[1])
			worst = max(worst, math.Abs(locals[i].Radius/want-1))
		}
		if worst > tolerance {
			t.Errorf("under noise %g a local radius is off by %.2f", noise, worst)
		}
	}
}

func TestTheSmoothedShapeDoesNotShrink(t *testing.T) {
	shape, nearest := smoothed(t, drawn(10000, 0, rippled), 0.2, reach.Options{}).Shape(), make([]float64, 2)
	for _, query := range drawn(200, 0.2, rippled).Rows() {
		distance := shape.Nearest(nearest, query)
		// Blurring alone would leave a circle of radius 0.98.
		if math.Abs(math.Hypot(nearest[0], nearest[1])-1) > 0.005 || math.Abs(distance-math.Abs(math.Hypot(query[0], query[1])-1)) > 0.005 {
			t.Fatalf("%v is %v from %v", query, distance, nearest)
		}
	}
}

func TestAtACreaseTheSmoothedRadiusFollowsTheScale(t *testing.T) {
	cube := testshapes.Cube(1)
	for name, m := range map[string]testshapes.Mesh{
		"cube": cube, "square": {Points: drawn(6000, 0, square)}, "turned square": {Points: testshapes.Turn(drawn(6000, 0, square), 3, 1)},
	} {
		for _, scale := range []float64{0.05, 0.1, 0.2} {
			s := smoothed(t, m.Points, scale, reach.Options{Faces: m.Faces})
			if s.Radius == nil || math.Abs(*s.Radius/scale-1.12) > 0.15 || !s.FollowsScale() {
				t.Errorf("%s at %v: %+v", name, scale, s)
			}
		}
	}
}

// Queries along the diagonal inside a rounded corner share a nearest point until they pass its centre of curvature.
func TestTheSmoothedRadiusIsThatOfTheSmoothedShape(t *testing.T) {
	s := smoothed(t, drawn(20000, 0, square), 0.1, reach.Options{})
	tip, nearest := make([]float64, 2), make([]float64, 2)
	s.Shape().Nearest(tip, []float64{1.1, 1.1})
	for share, isInside := range map[float64]bool{0.7: true, 2: false} {
		depth := share * *s.Radius
		distance := s.Shape().Nearest(nearest, []float64{tip[0] - depth/math.Sqrt2, tip[1] - depth/math.Sqrt2})
		if (distance > 0.96*depth) != isInside {
			t.Errorf("%v below the tip, the distance is %v", depth, distance)
		}
	}
}

func TestAScaleThatThePointsCannotSupportGetsNoNumber(t *testing.T) {
	for name, c := range map[string]struct {
		points cloud.Cloud
		scale  float64
	}{
		"too fine":   {drawn(500, 0, rippled), 0.005},
		"far finer":  {drawn(500, 0, rippled), 1e-300},
		"too coarse": {drawn(500, 0, rippled), 5},
		"noise":      {drawn(3000, 0.1, rippled), 0.03},
		"a blob":     {drawn(3000, 1, func(_, _ float64) []float64 { return []float64{0, 0, 0} }), 0.5},
		"a plane":    {drawn(3000, 0.01, func(u, v float64) []float64 { return []float64{u, v, 0} }), 0.3},
		"a crossing": {drawn(5000, 0, func(u, _ float64) []float64 { return []float64{math.Cos(u), math.Sin(2*u) / 2} }), 0.02},
	} {
		s := smoothed(t, c.points, c.scale, reach.Options{})
		if s.Radius != nil || s.Interval != nil || s.Reason == "" || s.Refusal() == nil {
			t.Errorf("%s: %+v", name, s)
		}
	}
}

func TestTheCurveScalesWithThePointsAndIsOnlyForDataWithoutARadius(t *testing.T) {
	curveOf := func(points cloud.Cloud) []*reach.Smoothed {
		r, err := reach.Measure(t.Context(), points, reach.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if err := r.AddSmoothed(t.Context(), points, 0, reach.Options{}); err != nil {
			t.Fatal(err)
		}
		return r.Smoothed
	}
	points := drawn(2000, 0, square)
	moved := points.Clone()
	for i, v := range points.Coords {
		moved.Coords[len(points.Coords)-1-i] = 1e6 + 8*v
	}
	curve, other := curveOf(points), curveOf(moved)
	if len(curve) < 8 || len(other) != len(curve) {
		t.Fatalf("curves of %d and %d scales", len(curve), len(other))
	}
	for i, s := range curve {
		if (s.Radius == nil) != (other[i].Radius == nil) || s.Radius != nil && math.Abs(*other[i].Radius / *s.Radius - 8) > 1e-3 {
			t.Errorf("%+v became %+v", s, other[i])
		}
	}
	if curve := curveOf(drawn(500, 0, polar(func(float64) float64 { return 1 }))); curve != nil {
		t.Errorf("a circle has the curve %v", curve)
	}
}

func TestAScanOfDenseLinesIsFittedOnlyAsASurface(t *testing.T) {
	points := testshapes.TorusScan(48, 500, false, 0)
	fits := 0
	r, err := reach.Measure(t.Context(), points, reach.Options{Progress: func(stage string, _ float64) {
		if stage == "searching for bottlenecks" {
			fits++
		}
	}})
	if err != nil || fits != 1 || r.Dimension != 2 || r.Radius == nil || math.Abs(*r.Radius-1) > 0.005 {
		t.Errorf("%d fits gave %+v, %v", fits, r, err)
	}
}
