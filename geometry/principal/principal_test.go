package principal_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/principal"
)

// decaying has a spread of size/(1 + j)² along coordinate j.
func decaying(n, dim int, size float64) cloud.Cloud {
	points, random := cloud.New(n, dim), rand.New(rand.NewPCG(2, 3))
	for k := range points.Coords {
		points.Coords[k] = size * (1e3 + random.NormFloat64()/math.Pow(float64(1+k%dim), 2))
	}
	return points
}

func TestLeadingAxesAreThoseOfTheWholeCovariance(t *testing.T) {
	for _, size := range []float64{1, 1e-200, 1e200} {
		for _, c := range []struct{ n, dim, count int }{{300, 1, 1}, {700, 40, 40}, {3000, 60, 20}, {8, 60, 20}} {
			points := decaying(c.n, c.dim, size)
			want, _ := points.PrincipalAxes()
			got, err := principal.Leading(t.Context(), points, c.count)
			if err != nil {
				t.Fatal(err)
			}
			for k := range min(c.dim, 3) {
				if math.Abs(got.Spread[k]/want.Spread[k]-1) > 1e-4 || math.Abs(floats.Dot(got.Directions.At(k), want.Directions.At(k))) < 0.9999 {
					t.Errorf("%v: axis %d spreads %g, want %g", c, k, got.Spread[k], want.Spread[k])
				}
			}
			whole := math.Hypot(floats.Norm(got.Spread, 2), got.Rest*math.Sqrt(float64(c.dim-len(got.Spread))))
			if math.Abs(whole/floats.Norm(want.Spread, 2)-1) > 1e-9 {
				t.Errorf("%v: the axes and the rest do not add up to the whole spread", c)
			}
		}
	}
}

func TestEqualPointsHaveNoSpread(t *testing.T) {
	if axes, err := principal.Leading(t.Context(), cloud.New(30, 10), 2); err != nil || axes.Spread[0] != 0 || axes.Rest != 0 {
		t.Errorf("got %v, %v", axes, err)
	}
}

func ExampleLeading() {
	points := cloud.Cloud{Dim: 3, Coords: []float64{2, 0, 0, -2, 0, 0}}
	axes, _ := principal.Leading(context.Background(), points, 1)
	fmt.Printf("%.1f %.1f\n", axes.Spread, axes.Rest)
	// Output: [2.0] 0.0
}
