package scene

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
)

// inUnits takes a position back to the cloud's space.
func (s *Scene) inUnits(p Position) []float64 {
	x := append([]float64(nil), s.centre...)
	for k := range s.axes.Len() {
		floats.AddScaled(x, float64(p[k])*s.Unit, s.axes.At(k))
	}
	return x
}

// checkEllipse checks the marks of x²/4 + y² = 1: a circle of radius ½ inside a tip, and the minor axis.
func checkEllipse(t *testing.T, s *Scene, marks Marks, tolerance float64) {
	t.Helper()
	if len(marks.Circle) != circleSegments || len(marks.Pair) != 2 || len(marks.Spine) < 50 || math.Abs(marks.Radius*s.Unit-0.5) > tolerance {
		t.Fatalf("marks %+v", marks)
	}
	for _, p := range marks.Circle {
		if x := s.inUnits(p); math.Abs(math.Hypot(math.Abs(x[0])-1.5, x[1])-0.5) > tolerance {
			t.Fatalf("%v is off the osculating circle", x)
		}
	}
	if a, b := s.inUnits(marks.Pair[0]), s.inUnits(marks.Pair[1]); math.Abs(a[0]) > 3*tolerance || math.Abs(math.Abs(a[1]-b[1])-2) > tolerance {
		t.Errorf("the bottleneck runs from %v to %v", a, b)
	}
	for _, p := range marks.Spine {
		if x := s.inUnits(p); math.Abs(math.Hypot(x[0]/2, x[1])-1) > tolerance/5 {
			t.Fatalf("the tube's spine leaves the ellipse at %v", x)
		}
	}
}

func markCloud(t *testing.T, points cloud.Cloud) (*Scene, Marks) {
	t.Helper()
	result, err := reach.Measure(t.Context(), points, reach.Options{})
	if err != nil {
		t.Fatal(err)
	}
	locals, _ := result.PerPoint(t.Context())
	s, _ := New(points)
	return s, s.MarkCloud(result, locals)
}

func TestMarksOfAnEllipse(t *testing.T) {
	for _, c := range []struct {
		dim   int
		noise float64
	}{{2, 0}, {2, 0.005}, {7, 0.005}} {
		known, _ := shape.Parse("ellipse")
		known, _ = known.In(c.dim)
		random := rand.New(rand.NewPCG(1, 1))
		points := known.Sample(1500, random)
		for i := range points.Coords {
			points.Coords[i] += c.noise * random.NormFloat64()
		}
		s, marks := markCloud(t, points)
		checkEllipse(t, s, marks, 0.02)
	}
}

func TestMarksOfAnEquation(t *testing.T) {
	result, set, err := reach.MeasureEquations(t.Context(), []string{"x^2/4 + y^2 = 1"}, -3, 3, reach.Options{})
	if err != nil {
		t.Fatal(err)
	}
	sample, _ := set.Sample(t.Context())
	s, _ := New(sample.Points)
	checkEllipse(t, s, s.MarkZeroSet(result, set), 1e-5)
}

// On the inner equator of a fat torus the bend round the hole is the sharper, and the other bends the opposite way.
func TestTheSharpestBendOfASaddle(t *testing.T) {
	along, toward := sharpestBend(shape.Torus{Major: 1.7, Minor: 1}, []float64{0.7, 0, 0}, 0.2)
	if math.Abs(along[1]) < 0.999 || toward[0] > -0.999 {
		t.Errorf("along %v, toward %v", along, toward)
	}
}

func TestACrossingIsMarkedAndHasNoTube(t *testing.T) {
	points := cloud.New(1500, 2)
	for i, point := range points.Rows() {
		angle := 2 * math.Pi * (float64(i) + 0.3) / 1500
		point[0], point[1] = 2*math.Cos(angle), math.Sin(2*angle)
	}
	s, marks := markCloud(t, points)
	if marks.Spine != nil || len(marks.Singular) == 0 || floats.Norm(s.inUnits(marks.Singular[0]), 2) > 0.1 {
		t.Errorf("marks %+v", marks)
	}
}
