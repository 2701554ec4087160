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
		if length > 0 && length%Lanes == 0 {
			AddSquares(got, rows[:3*length])
			plainAddSquares(want, rows[:3*length])
		}
		if !floats.EqualApprox(got, want, 1e-12) {
			t.Fatalf("Combine and AddSquares at length %d: got %v, want %v", length, got, want)
		}
		Multiply(got, values, rows)
		if plainMultiply(want, values, rows); !slices.Equal(got, want) {
			t.Fatalf("Multiply at length %d: got %v, want %v", length, got, want)
		}
	}
}

func TestPanelKernelsMatchTheirPlainTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const stride, rows = 43, 13
	values := make([]float64, rows*stride)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	triangle := Triangle{{2, 1, -1, 3}, {0, 0.5, 2, 1}, {0, 0, 1.5, -2}, {0, 0, 0, 0.25}}
	for width := Lanes; width < stride; width += Lanes {
		for first := range rows - Panel {
			got, want := Matrix{slices.Clone(values), width, stride}, Matrix{slices.Clone(values), width, stride}
			got.Eliminate(first, values, 5)
			got.Substitute(first, &triangle)
			got.AddDots(got.Cells[(rows-1)*stride:][:first], values)
			plainEliminate(want, first, values, 5)
			plainSubstitute(want, first, &triangle)
			plainAddDots(want, want.Cells[(rows-1)*stride:][:first], values[:width])
			if !floats.EqualApprox(got.Cells, want.Cells, 1e-12) {
				t.Fatalf("they differ at width %d, from row %d", width, first)
			}
		}
	}
}
