package reach_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/internal/testshapes"
)

// grid samples a surface at even steps of its parameters, from 0 and short of 1.
func grid(piece testshapes.Piece, rows, columns int) cloud.Cloud {
	return generate(rows*columns, func(i int, _ *rand.Rand) []float64 {
		return piece([]float64{float64(i/columns) / float64(rows), float64(i%columns) / float64(columns)})
	})
}

func wantHeld(t *testing.T, result *reach.Result, truth float64) {
	t.Helper()
	if result.Interval.Low > truth || result.Interval.High < truth {
		t.Errorf("%s in %v, which misses %g", result.Verdict, result.Interval, truth)
	}
}

func TestAskewReadingsOfARidgeAreOverruled(t *testing.T) {
	peanut := testshapes.Named("peanut")
	for _, points := range []cloud.Cloud{peanut.Sample(6000, 0, 1), peanut.Sample(6000, 0, 3), grid(peanut.Pieces[0], 77, 77)} {
		wantRadius(t, measure(t, points), 0.45, 0.005)
	}
}

func TestRoundingToSignificantDigitsIsNoCorner(t *testing.T) {
	flower := testshapes.Named("flower")
	for _, digits := range []int{5, 6, 7} {
		points := flower.Sample(4000, 0, 1)
		for i, v := range points.Coords {
			points.Coords[i], _ = strconv.ParseFloat(fmt.Sprintf("%.*g", digits, v), 64)
		}
		wantRadius(t, measure(t, points), flower.Radius(), 0.005)
	}
}

func TestTheRowsOfAGridAreNotSeparateCurves(t *testing.T) {
	result := measure(t, grid(testshapes.Surface(func(u, v float64) []float64 {
		r := 3 + 0.3*math.Cos(v)
		return []float64{r * math.Cos(u), r * math.Sin(u), 0.3*math.Sin(v) + 0.1*math.Sin(3*u)}
	}), 50, 50))
	if wantHeld(t, result, 0.29); result.Dimension != 2 {
		t.Errorf("dimension %d, %d components", result.Dimension, result.Components)
	}
}

func TestASingularPointIsNeitherAnOutlierNorATip(t *testing.T) {
	cone := grid(testshapes.Surface(func(u, v float64) []float64 { return []float64{v * math.Cos(u), v * math.Sin(u), v} }), 63, 63)
	wantRefusal(t, measure(t, cone), reach.Singular, 0)
	horn := testshapes.Shape{Dim: 2, Pieces: []testshapes.Piece{testshapes.Surface(func(u, v float64) []float64 {
		return []float64{(1 + math.Cos(v)) * math.Cos(u), (1 + math.Cos(v)) * math.Sin(u), math.Sin(v)}
	})}}
	wantRefusal(t, measure(t, horn.Sample(6000, 0, 22)), reach.Singular, 0)
}

func TestNoisyTipsOfALoopPoolAllItsPoints(t *testing.T) {
	for _, name := range []string{"flower", "clover", "coil"} {
		shape := testshapes.Named(name)
		truth := shape.Radius()
		for seed := range uint64(2) {
			result := measure(t, shape.Sample(shape.Points, truth/100, seed))
			wantRadius(t, result, truth, 0.02)
			wantHeld(t, result, truth)
		}
	}
}

func TestFewPointsDoNotStepOverAPeak(t *testing.T) {
	wantHeld(t, measure(t, testshapes.Named("peanut").Sample(300, 0, 2)), 0.45)
	wantHeld(t, measure(t, testshapes.Named("clover").Sample(60, 0, 2)), 0.375)
}

func TestCurvatureRisingToANoisyEdgeWidensTheInterval(t *testing.T) {
	roll := testshapes.Shape{Dim: 2, Open: true, Pieces: []testshapes.Piece{testshapes.Surface(func(u, v float64) []float64 {
		t := 3 + 1.2*u
		return []float64{t * math.Cos(t), 2 * v, t * math.Sin(t)}
	})}}
	// An Archimedean spiral's radius of curvature is (1 + t²)^(3/2) / (2 + t²).
	truth := math.Pow(10, 1.5) / 11
	wantHeld(t, measure(t, roll.Sample(6000, truth/100, 1)), truth)
}

func TestATubeHasTheRadiusOfItsBottleneck(t *testing.T) {
	tube := testshapes.Shape{Dim: 2, Pieces: []testshapes.Piece{testshapes.Surface(func(u, v float64) []float64 {
		return []float64{math.Cos(u), math.Sin(u), 0.5 * math.Cos(v), 0.5 * math.Sin(v)}
	})}}
	wantRadius(t, measure(t, tube.Sample(2000, 0, 4)), 0.5, 0.001)
}

func TestLocalRadiiAreSmallAtACrossingAndOnlyThere(t *testing.T) {
	eight := testshapes.Shape{Dim: 1, Pieces: []testshapes.Piece{testshapes.Curve(func(t float64) []float64 { return []float64{2 * math.Cos(t), math.Sin(2 * t)} })}}
	for seed := range uint64(6) {
		points := eight.Sample(1500, 0.002, seed)
		locals, err := measure(t, points).PerPoint(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		atCrossing, elsewhere := math.Inf(1), math.Inf(1)
		for i, local := range locals {
			if math.Abs(points.At(i)[0]) < 0.5 {
				atCrossing = min(atCrossing, local.Radius)
			} else {
				elsewhere = min(elsewhere, local.Radius)
			}
		}
		// The shoulders bend with a radius of about 0.4.
		if atCrossing > 0.15 || elsewhere < 0.3 {
			t.Errorf("seed %d: the least local radius is %g at the crossing, and %g elsewhere", seed, atCrossing, elsewhere)
		}
	}
}
