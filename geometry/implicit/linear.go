package implicit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The matrices here are small and stored row by row in plain slices, so that hot loops allocate little.

func row(matrix []float64, i, width int) []float64 { return matrix[i*width : (i+1)*width] }

// combine sets dst to the sum of the matrix's rows, each times its weight.
func combine(dst, weights, matrix []float64) []float64 {
	clear(dst)
	for i, weight := range weights {
		if weight != 0 {
			floats.AddScaled(dst, weight, row(matrix, i, len(dst)))
		}
	}
	return dst
}

// apply sets dst to matrix · v.
func apply(dst, matrix, v []float64) []float64 {
	for i := range dst {
		dst[i] = floats.Dot(row(matrix, i, len(v)), v)
	}
	return dst
}

func vector(n int) []float64 { return make([]float64, n) }

func squaredDistance(a, b []float64) (sum float64) {
	for i, v := range a {
		sum += (v - b[i]) * (v - b[i])
	}
	return sum
}

func setIdentity(matrix []float64, n int) []float64 {
	clear(matrix)
	for i := range n {
		matrix[i*n+i] = 1
	}
	return matrix
}

func finite(values []float64) bool {
	sum := floats.Sum(values)
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

// roundoff is the distance below which float64 cannot tell points near x apart.
func roundoff(x []float64) float64 { return 1e-15 * floats.Norm(x, math.Inf(1)) }

// quantile is the value that the given share of the values lie below.
func quantile(values []float64, share float64) float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return sorted[int(share*float64(len(sorted)-1))]
}

// complement returns orthonormal rows that span what the given orthonormal rows of width d leave out.
func complement(rows []float64, d int) []float64 {
	basis := setIdentity(vector(d*d), d)
	mirror, direction := vector(d), vector(d)
	for k := range len(rows) / d {
		// A Householder reflection of the remaining basis turns its first vector into the given row.
		rest := basis[k*d:]
		weights := apply(mirror[:d-k], rest, row(rows, k, d))
		weights[0] += math.Copysign(1, weights[0])
		combine(direction, weights, rest)
		scale := -2 / floats.Dot(weights, weights)
		for i, weight := range weights {
			floats.AddScaled(row(rest, i, d), scale*weight, direction)
		}
	}
	return basis[len(rows):]
}
