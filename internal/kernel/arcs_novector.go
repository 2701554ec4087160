//go:build !goexperiment.simd

package kernel

func arcs(squares, slopes []float64, curvature float64, halvings int) {
	plainArcs(squares, slopes, curvature, halvings)
}

func misfit(squares, targets []float64, softness, floor float64) (smooth, absolute float64) {
	return plainMisfit(squares, targets, softness, floor)
}

func exchange(sums, otherSums, point, others, weights []float64, stride int) {
	plainExchange(sums, otherSums, point, others, weights, stride)
}

func weigh(slopes, pulls, squares []float64) float64 { return plainWeigh(slopes, pulls, squares) }
