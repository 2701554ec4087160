//go:build !goexperiment.simd

package kernel

func combine(dst, weights, rows []float64, stride int) { plainCombine(dst, weights, rows, stride) }

func addSquares(dst, x []float64) { plainAddSquares(dst, x) }

func multiply(dst, a, b []float64) { plainMultiply(dst, a, b) }
