package transport

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

func drawnOn(t *testing.T, signature string, n int, random *rand.Rand) (space.Space, cloud.Cloud) {
	t.Helper()
	s, err := space.Parse(signature)
	if err != nil {
		t.Fatal(err)
	}
	points := cloud.New(n, s.Width())
	for _, point := range points.Rows() {
		s.SamplePrior(point, 1, random)
	}
	return s, points
}

func expectOn(t *testing.T, s space.Space, a, b cloud.Cloud, order int, want float64) {
	t.Helper()
	got, err := SolveOn(t.Context(), s, a, b, order, nil)
	if err != nil || !(math.Abs(got.Distance-want) <= 1e-9*want) || !(math.Abs(got.LowerBound-want) <= 1e-9*want) {
		t.Errorf("%s, %d and %d points: W%d = %v, %v; want %v", s, a.Len(), b.Len(), order, got, err, want)
	}
}

func TestGeodesicDistancesMatchTheHungarianMethod(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, signature := range []string{"e2", "t1", "t3", "s2:0.25", "h2", "p3", "so3", "e3,so3", "so3,so3"} {
		s, a := drawnOn(t, signature, 150, random)
		_, b := drawnOn(t, signature, 75, random)
		for order := 1; order <= 2; order++ {
			expectOn(t, s, a, b, order, hungarianBy(s.Distance, a, b, 150, order))
		}
	}
}

// Turning every rotation by one small angle moves each by that angle, and no plan does better.
func TestTurnedRotationsOfAnySignAreTheirAngleAway(t *testing.T) {
	const angle = 1e-3
	random := rand.New(rand.NewPCG(3, 4))
	s, a := drawnOn(t, "so3", 400, random)
	b := a.Clone()
	for _, q := range b.Rows() {
		floats.Scale(math.Copysign(1, random.NormFloat64()), q)
	}
	expectOn(t, s, a, b, 1, 0)
	for _, q := range b.Rows() {
		s.Exp(q, q, []float64{-q[1] * angle / 2, q[0] * angle / 2, -q[3] * angle / 2, q[2] * angle / 2})
	}
	expectOn(t, s, a, b, 2, angle)
}

func TestArcsFromChordsHoldFromNeighboursToAntipodes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	s, a := drawnOn(t, "s2", 120, random)
	_, b := drawnOn(t, "s2", 60, random)
	for _, width := range []float64{1e-5, 0.1} {
		for _, side := range []float64{1, -1} {
			capOf := func(points cloud.Cloud, pole float64) cloud.Cloud {
				points = points.Clone()
				for _, x := range points.Rows() {
					x[0], x[1], x[2] = width*x[0], width*x[1], pole
					floats.Scale(1/floats.Norm(x, 2), x)
				}
				return points
			}
			from, to := capOf(a, 1), capOf(b, side)
			expectOn(t, s, from, to, 1, hungarianBy(s.Distance, from, to, 120, 1))
		}
	}
}
