//go:build !goexperiment.simd

package kernel

func combine(dst, weights, rows []float64, stride int) { plainCombine(dst, weights, rows, stride) }

func addSquares(dst, x []float64) { plainAddSquares(dst, x) }

func multiply(dst, a, b []float64) { plainMultiply(dst, a, b) }

func eliminate(m Matrix, first int, weights []float64, stride int) {
	plainEliminate(m, first, weights, stride)
}

func substitute(m Matrix, first int, t *Triangle) { plainSubstitute(m, first, t) }

func addDots(m Matrix, dst, x []float64) { plainAddDots(m, dst, x) }
