package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestArcsMatchTheClosedForms(t *testing.T) {
	for _, curvature := range []float64{-100, -1, -1e-9, 0, 1e-9, 1, 1.09} {
		root := math.Sqrt(math.Abs(curvature))
		lengths := floats.Span(make([]float64, 3*Lanes), 0.01, 3)
		squares, slopes := make([]float64, len(lengths)), make([]float64, len(lengths))
		wantSlopes := make([]float64, len(lengths))
		for i, d := range lengths {
			chord, cosine := d, 1.0
			if curvature > 0 {
				chord, cosine = 2*math.Sin(root*d/2)/root, math.Cos(root*d/2)
			} else if curvature < 0 {
				chord, cosine = 2*math.Sinh(root*d/2)/root, math.Cosh(root*d/2)
			}
			squares[i], wantSlopes[i] = chord*chord, d/chord/cosine
		}
		for _, form := range []func([]float64, []float64, float64, int){Arcs, plainArcs} {
			got := slices.Clone(squares)
			form(got, slopes, curvature, Halvings(curvature, 3))
			for i, d := range lengths {
				if math.Abs(got[i]/(d*d)-1) > 1e-9 || math.Abs(slopes[i]/wantSlopes[i]-1) > 1e-9 {
					t.Fatalf("K = %g, d = %g: square %g with slope %g", curvature, d, got[i], slopes[i])
				}
			}
		}
	}
}

func TestFittingKernelsMatchTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(random.IntN(8)) * random.Float64()
		}
		return values
	}
	for n := Lanes; n <= 5*Lanes; n += Lanes {
		const width = 14
		squares, targets, slopes, point, others := draw(n), draw(n), draw(n), draw(width), draw(width*n)
		results := func(
			misfit func([]float64, []float64, float64, float64) (float64, float64),
			weigh func(_, _, _ []float64) float64, exchange func(_, _, _, _, _ []float64, _ int),
		) []float64 {
			pulls, weights := slices.Clone(squares), slices.Clone(slopes)
			smooth, absolute := misfit(pulls, targets, 0.1, 0.5)
			growth := weigh(weights, pulls, squares)
			sums, otherSums := slices.Clone(point), slices.Clone(others)
			exchange(sums, otherSums, point, others, weights, n)
			return slices.Concat([]float64{smooth, absolute, growth}, pulls, weights, sums, otherSums)
		}
		if !floats.EqualApprox(results(Misfit, Weigh, Exchange), results(plainMisfit, plainWeigh, plainExchange), 1e-9) {
			t.Errorf("the forms differ on rows of %d", n)
		}
	}
}
