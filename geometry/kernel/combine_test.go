package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestRowKernelsMatchTheirPlainTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const stride = 80
	values := make([]float64, 12*stride)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	for length := range stride {
		got, want := slices.Clone(values[:length]), slices.Clone(values[:length])
		weights, rows := values[stride:stride+length%10], values[2*stride:]
		Combine(got, weights, rows, stride)
		plainCombine(want, weights, rows, stride)
		AddSquares(got, rows)
		plainAddSquares(want, rows)
		if !floats.EqualApprox(got, want, 1e-12) {
			t.Fatalf("Combine and AddSquares at length %d: got %v, want %v", length, got, want)
		}
		Multiply(got, values, rows)
		if plainMultiply(want, values, rows); !slices.Equal(got, want) {
			t.Fatalf("Multiply at length %d: got %v, want %v", length, got, want)
		}
	}
}
