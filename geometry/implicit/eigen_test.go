package implicit

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// withSpectrum returns a random symmetric matrix with the eigenvalues, and its eigenvectors.
func withSpectrum(values []float64, random *rand.Rand) (matrix, vectors []float64) {
	n := len(values)
	first := vector(n)
	for i := range first {
		first[i] = random.NormFloat64()
	}
	floats.Scale(1/floats.Norm(first, 2), first)
	matrix, vectors = vector(n*n), append(first, complement(first, n)...)
	for k, value := range values {
		for i, v := range row(vectors, k, n) {
			floats.AddScaled(row(matrix, i, n), value*v, row(vectors, k, n))
		}
	}
	return matrix, vectors
}

func TestEigenSolverRecoversASpectrum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var solver eigenSolver
	for _, want := range [][]float64{{3}, {-1, 1}, {0, 0, 0}, {-2, 5, 5}, {-3, 1e-9, 1, 2}, {-1, 0, 1, 1, 4}} {
		n := len(want)
		matrix, _ := withSpectrum(want, random)
		values, vectors := solver.solve(matrix, n)
		for k, value := range values {
			v := row(vectors, k, n)
			scaled := floats.ScaleTo(vector(n), want[k], v)
			if math.Abs(value-want[k])+math.Abs(floats.Norm(v, 2)-1)+floats.Distance(apply(vector(n), matrix, v), scaled, 2) > 1e-13 {
				t.Errorf("spectrum %v: eigenvalue %g with vector %v", want, value, v)
			}
		}
	}
}

func TestLeadingSpanWithAndWithoutAGap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var solver eigenSolver
	for _, rest := range []float64{0, 1e-8, 1e-3, 0.5} {
		const n, leading = 6, 3
		matrix, vectors := withSpectrum([]float64{rest, rest / 2, rest / 3, 1, 2, 30}, random)
		span := vector(leading * n)
		solver.leadingSpan(span, matrix, n)
		for k := range leading {
			if inside := floats.Norm(apply(vector(leading), span, row(vectors, n-1-k, n)), 2); math.Abs(inside-1) > 1e-12 {
				t.Errorf("with others up to %g, eigenvector %d has length %g in the span", rest, k, inside)
			}
			if leak := floats.Norm(apply(vector(leading), span, row(vectors, k, n)), 2); leak > 1e-11 {
				t.Errorf("with others up to %g, %g of one leaks into the span", rest, leak)
			}
		}
	}
}
