package dimension

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// The simulations span these ranges of log(spread/growth), log(growth) and depth. Beyond them the correction is
// that at their edge.
const (
	leastExcess, mostExcess = -0.3, 1.3
	mostLogGrowth           = 4.7
	leastDepth, mostDepth   = 1, 8
)

// calibrated is the dimension of the simulated manifolds that show this growth and spread at this depth.
// Balls reach the edge of the data ever sooner as its dimension rises, so growth alone reads 70 as 40.
func calibrated(growth, spread, depth float64) float64 {
	return growth * math.Exp(floats.Dot(calibrationWeights, calibrationTerms(growth, spread, depth)))
}

// calibrationTerms are those of the polynomial for log(dimension/growth).
func calibrationTerms(growth, spread, depth float64) []float64 {
	excess := min(max(math.Log(spread/growth), leastExcess), mostExcess)
	size := min(max(math.Log(growth), 0), mostLogGrowth)
	width := 1 / min(max(depth, leastDepth), mostDepth)
	return []float64{
		1, size, excess, width,
		size * size, size * excess, size * width, excess * excess, excess * width, width * width,
		size * size * size, size * size * excess, size * excess * excess, size * excess * width, size * size * width,
	}
}
