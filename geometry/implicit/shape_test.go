package implicit_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/equation"
	"github.com/tubular/tubular/geometry/implicit"
	"github.com/tubular/tubular/geometry/shape"
)

func TestNearestPointsAreNoFurtherThanThoseOfAFineGrid(t *testing.T) {
	const lines = 500
	for text, at := range map[string]func(u, v float64) []float64{
		"z = sin(3x)*cos(3y)": func(u, v float64) []float64 { return []float64{2 * u, 2 * v, math.Sin(6*u) * math.Cos(6*v)} },
		"x^2 + y^2 + 100z^2 = 1": func(u, v float64) []float64 {
			sin, cos := math.Sincos(math.Pi * v / 2)
			return []float64{cos * math.Cos(math.Pi*u), cos * math.Sin(math.Pi*u), sin / 10}
		},
	} {
		system, err := equation.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		set, err := system.Search(t.Context(), implicit.Box{Low: -2, High: 2}, nil)
		if err != nil {
			t.Fatal(err)
		}
		grid := cloud.Cloud{Dim: 3}
		for i := range (lines + 1) * (lines + 1) {
			grid.Coords = append(grid.Coords, at(2*float64(i%(lines+1))/lines-1, 2*float64(i/(lines+1))/lines-1)...)
		}
		exact, brute, random := set.Shape(), shape.OfPoints(grid), rand.New(rand.NewPCG(1, 1))
		foot, missed := make([]float64, 3), 0
		for range 1000 {
			x := at(2*random.Float64()-1, 2*random.Float64()-1)
			for j := range x {
				x[j] += 2 * set.Radius() * random.NormFloat64()
			}
			// The grid's points are at most 0.03 apart.
			got, want := exact.Nearest(foot, x), brute.Nearest(foot, x)
			if got < want-0.02 || got > want+1e-3*set.Radius() {
				missed++
				t.Logf("%s: %v is %v away, and %v from the grid", text, x, got, want)
			}
		}
		if missed > 0 {
			t.Errorf("%s: %d distances are wrong", text, missed)
		}
	}
}
