package implicit

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
)

// Up to tinyMatrix rows, Jacobi's method is several times faster than LAPACK.
const tinyMatrix = 4

// eigenSolver diagonalises symmetric matrices, reusing its memory.
type eigenSolver struct{ values, vectors, work []float64 }

func (e *eigenSolver) reserve(n int) {
	if len(e.values) < n {
		e.values, e.vectors, e.work = vector(n), vector(n*n), vector(34*n)
	}
}

// solve reads the upper triangle of an n × n matrix, and returns the eigenvalues in rising order with
// an eigenvector in each row. They last until the next call. A matrix that is not finite gives NaNs.
func (e *eigenSolver) solve(matrix []float64, n int) (values, vectors []float64) {
	e.reserve(n)
	values, vectors = e.values[:n], e.vectors[:n*n]
	copy(vectors, matrix)
	if n <= tinyMatrix && finite(vectors) {
		jacobi(values, vectors)
		return values, vectors
	}
	if !finite(vectors) || !(gonum.Implementation{}).Dsyev(lapack.EVCompute, blas.Upper, n, vectors, n, values, e.work, len(e.work)) {
		for i := range values {
			values[i] = math.NaN()
		}
	}
	for i := range n {
		for j := range i {
			vectors[i*n+j], vectors[j*n+i] = vectors[j*n+i], vectors[i*n+j]
		}
	}
	return values, vectors
}

// jacobi is solve for a tiny matrix, which it replaces by the eigenvectors.
func jacobi(values, matrix []float64) {
	n := len(values)
	var a, v [tinyMatrix][tinyMatrix]float64
	for i := range n {
		v[i][i] = 1
		for j := i; j < n; j++ {
			a[i][j], a[j][i] = matrix[i*n+j], matrix[i*n+j]
		}
	}
	for sweep, turned := 0, true; turned && sweep < 20; sweep++ {
		turned = false
		for p := range n {
			for q := p + 1; q < n; q++ {
				if math.Abs(a[p][q]) > 1e-16*(math.Abs(a[p][p])+math.Abs(a[q][q])) {
					rotate(&a, &v, p, q)
					turned = true
				}
			}
		}
	}
	for i := range n {
		rank := 0
		for j := range n {
			if a[j][j] < a[i][i] || a[j][j] == a[i][i] && j < i {
				rank++
			}
		}
		values[rank] = a[i][i]
		copy(row(matrix, rank, n), v[i][:])
	}
}

// rotate turns axes p and q of the symmetric a so that a[p][q] vanishes, and the rows of v with them.
func rotate(a, v *[tinyMatrix][tinyMatrix]float64, p, q int) {
	cotangent := (a[q][q] - a[p][p]) / (2 * a[p][q])
	tan := math.Copysign(1, cotangent) / (math.Abs(cotangent) + math.Sqrt(cotangent*cotangent+1))
	cos := 1 / math.Sqrt(tan*tan+1)
	sin, pp, qq := tan*cos, a[p][p]-tan*a[p][q], a[q][q]+tan*a[p][q]
	for k := range tinyMatrix {
		kp, kq := cos*a[k][p]-sin*a[k][q], sin*a[k][p]+cos*a[k][q]
		a[k][p], a[k][q] = kp, kq
		v[p][k], v[q][k] = cos*v[p][k]-sin*v[q][k], sin*v[p][k]+cos*v[q][k]
	}
	for k := range tinyMatrix {
		a[p][k], a[q][k] = a[k][p], a[k][q]
	}
	a[p][p], a[q][q], a[p][q], a[q][p] = pp, qq, 0, 0
}

// dampedSolve returns the x that minimises ‖Ax − b‖² + damping·‖x‖², for a symmetric A.
// Directions in which A vanishes to rounding error are left alone.
func (e *eigenSolver) dampedSolve(a, b []float64, damping float64) []float64 {
	values, vectors := e.solve(a, len(b))
	floor := 1e-14 * floats.Norm(values, math.Inf(1))
	weights := apply(vector(len(b)), vectors, b)
	for i, value := range values {
		weights[i] *= value / (value*value + damping + floor*floor)
	}
	return combine(vector(len(b)), weights, vectors)
}

// leadingSpan sets span to orthonormal rows that span the leading eigenvectors of a positive semidefinite
// n × n matrix. Where their eigenvalues stand far above the others, a few rounds of subspace iteration
// from a pivoted Cholesky factor find them in a fraction of solve's time.
func (e *eigenSolver) leadingSpan(span, matrix []float64, n int) {
	const widestRatio = 0.02
	e.reserve(n)
	ratio := pivotedCholesky(span, matrix, e.values[:n])
	if !(ratio < widestRatio) {
		_, vectors := e.solve(matrix, n)
		copy(span, vectors[n*n-len(span):])
		return
	}
	for miss := ratio; ; miss *= ratio {
		for k := range len(span) / n {
			v := row(span, k, n)
			for j := range k {
				floats.AddScaled(v, -floats.Dot(v, row(span, j, n)), row(span, j, n))
			}
			floats.Scale(1/math.Sqrt(floats.Dot(v, v)), v)
		}
		if miss < 1e-13 {
			return
		}
		for k := range len(span) / n {
			copy(row(span, k, n), apply(e.values[:n], matrix, row(span, k, n)))
		}
	}
}

// pivotedCholesky fills factor with the first rows of a matrix's Cholesky factor, each on the largest pivot
// left, and returns the sum of those then left over the last one used. pivots is scratch space for a row.
func pivotedCholesky(factor, matrix, pivots []float64) (ratio float64) {
	n, pivot := len(pivots), 0.0
	for i := range pivots {
		pivots[i] = matrix[i*n+i]
	}
	for k := range len(factor) / n {
		at, v := floats.MaxIdx(pivots), row(factor, k, n)
		pivot = pivots[at]
		copy(v, row(matrix, at, n))
		for j := range k {
			floats.AddScaled(v, -factor[j*n+at], row(factor, j, n))
		}
		floats.Scale(1/math.Sqrt(pivot), v)
		for i := range pivots {
			pivots[i] -= v[i] * v[i]
		}
	}
	return floats.Norm(pivots, 1) / pivot
}
