package cloud

import (
	"math"
	"testing"
)

func TestPrincipalAxesOfATiltedEllipseInAnyUnits(t *testing.T) {
	for _, frame := range []struct{ unit, origin float64 }{{1, 0}, {1e-200, 0}, {1e200, 0}, {1, 1e9}} {
		points := New(1000, 3)
		for i := range points.Len() {
			s, c := math.Sincos(2 * math.Pi * float64(i) / 1000)
			copy(points.At(i), []float64{frame.origin + frame.unit*(1.8*c-0.8*s), frame.unit * (2.4*c + 0.6*s), 0.1})
		}
		axes, err := points.PrincipalAxes()
		if err != nil {
			t.Fatal(err)
		}
		for k, want := range []float64{3 / math.Sqrt2, 1 / math.Sqrt2, 0} {
			if got := axes.Spread[k] / frame.unit; math.Abs(got-want) > 1e-6 {
				t.Errorf("%+v: spread %d is %g, want %g", frame, k, got, want)
			}
		}
		if got := math.Abs(axes.Directions.At(0)[1]); math.Abs(got-0.8) > 1e-6 || axes.Mean[2] != 0.1 {
			t.Errorf("%+v: first direction %v, mean %v", frame, axes.Directions.At(0), axes.Mean)
		}
	}
}

func TestPrincipalAxesRefusesUnusableClouds(t *testing.T) {
	for _, points := range []Cloud{{}, {Dim: 1, Coords: []float64{1, math.NaN()}}} {
		if _, err := points.PrincipalAxes(); err == nil {
			t.Errorf("no error for %v", points)
		}
	}
}
