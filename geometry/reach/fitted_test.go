package reach_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/testshapes"
)

func TestFittedShapeProjectsAsTheFormulaDoes(t *testing.T) {
	for spec, tolerance := range map[string]float64{"torus:R=3,r=1": 1e-3, "ellipse:a=2,b=1": 1e-4, "arcs:a=1,b=2": 5e-3} {
		known, err := shape.ParseIn(spec, 5)
		if err != nil {
			t.Fatal(err)
		}
		random := rand.New(rand.NewPCG(1, 1))
		fitted := measure(t, known.Sample(4000, random)).Shape()
		queries := blur(known.Sample(300, random), 0.6)
		got, want := make([]float64, 5), make([]float64, 5)
		for i := range queries.Len() {
			distance, exact := fitted.Nearest(got, queries.At(i)), known.Nearest(want, queries.At(i))
			// Outside the tube the nearest point may jump, but the distance does not.
			if math.Abs(distance-exact) > 5*tolerance || exact < known.Radius()/2 && floats.Distance(got, want, 2) > 5*tolerance {
				t.Fatalf("%s: %v goes to %v at %g, want %v at %g", spec, queries.At(i), got, distance, want, exact)
			}
		}
	}
}

func TestPiecesHaveTheirOwnRadii(t *testing.T) {
	pieces := measure(t, testshapes.Named("two spheres").Sample(3000, 0, 1)).Pieces()
	if len(pieces) != 2 {
		t.Fatalf("%d pieces", len(pieces))
	}
	for i, want := range []struct{ radius, distance float64 }{{1, 4}, {0.7, 2.4}} {
		distance := pieces[i].Nearest(make([]float64, 3), []float64{5, 0, 0})
		if math.Abs(pieces[i].Radius-want.radius) > 0.005 || math.Abs(distance-want.distance) > 1e-3 {
			t.Errorf("piece %d has the radius %g and lies %g away, want %+v", i, pieces[i].Radius, distance, want)
		}
	}
}

func TestPerPointValuesFollowTheInput(t *testing.T) {
	ellipse := testshapes.Named("ellipse").Sample(2000, 0, 1)
	points := join(join(ellipse, ellipse.Slice(0, 10)), box(1, 2, 50))
	locals, err := measure(t, points).PerPoint(t.Context())
	if err != nil || len(locals) != points.Len() || locals[len(locals)-1].Component != -1 {
		t.Fatalf("%d values, error %v; the last point is an outlier", len(locals), err)
	}
	for i, local := range locals[:len(locals)-1] {
		// The widest ball inside the ellipse (2, 1) has its centre on the long axis.
		speed := math.Hypot(2*points.At(i)[1], points.At(i)[0]/2)
		curvature, radius := 2/(speed*speed*speed), speed/2
		if math.Abs(local.Curvature/curvature-1) > 0.01 || math.Abs(local.Radius/radius-1) > 0.03 || local.Dimension != 1 || local.Component != 0 {
			t.Fatalf("at %v: %+v, want the curvature %g and the radius %g", points.At(i), local, curvature, radius)
		}
	}
}

func ExampleMeasure() {
	torus, _ := shape.Parse("torus:R=3,r=0.5")
	points := torus.Sample(5000, rand.New(rand.NewPCG(1, 1)))
	result, _ := reach.Measure(context.Background(), points, reach.Options{})
	fmt.Printf("%s: dimension %d, radius %.2f\n", result.Verdict, result.Dimension, *result.Radius)

	nearest := make([]float64, 3)
	fmt.Printf("distance %.2f\n", result.Shape().Nearest(nearest, []float64{4, 0, 0}))
	// Output:
	// resolved: dimension 2, radius 0.50
	// distance 0.50
}

func TestAnEquationHasAShapeButNoPoints(t *testing.T) {
	result, _, err := reach.MeasureEquations(t.Context(), []string{"x^2 + y^2 = 1"}, -2, 2, reach.Options{})
	if err != nil || result.Verdict != reach.Resolved {
		t.Fatal(result, err)
	}
	if _, err := result.PerPoint(t.Context()); err == nil || result.Shape() == nil || result.Pieces() != nil {
		t.Errorf("an equation has local radii (%v), no shape, or pieces", err)
	}
}
