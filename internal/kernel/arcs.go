package kernel

import "math"

// The kernels of this file fit distances in spaces of constant curvature. Their rows are multiples of Lanes long.

const (
	// seriesAngle is the largest angle at which arcSeries is good to 1e-10.
	seriesAngle = 0.45
	// leastCosine keeps the slope of an arc between antipodes finite.
	leastCosine = 1e-7
	// leastSquare keeps the slope of a distance of 0 finite.
	leastSquare = 1e-20
)

// arcSeries holds the coefficients of φ/sin φ = Σ k!/(2k+1)!! · (1 − cos φ)ᵏ, highest first.
var arcSeries = [7]float64{16.0 / 3003, 8.0 / 693, 8.0 / 315, 2.0 / 35, 2.0 / 15, 1.0 / 3, 1}

// Halvings is what Arcs needs for distances of up to longest, at a curvature.
func Halvings(curvature, longest float64) int {
	angle := math.Sqrt(math.Abs(curvature)) * longest / 2
	if curvature > 0 {
		angle = min(angle, math.Pi/2)
	}
	return int(math.Ceil(math.Log2(max(angle/seriesAngle, 1))))
}

// Arcs replaces each squared chord q by the squared length of its arc, at a curvature K of either sign, and
// sets slopes to the derivative in q. The arc is φ/sin φ times the chord, where sin²φ = Kq/4. Halving φ takes one
// square root, and φ/sin φ = (φ/2)/sin(φ/2)/cos(φ/2), so no logarithm or arc sine is needed.
func Arcs(squares, slopes []float64, curvature float64, halvings int) {
	arcs(squares, slopes, curvature, halvings)
	settle()
}

func plainArcs(squares, slopes []float64, curvature float64, halvings int) {
	for i, q := range squares {
		q = max(q, 0)
		first := math.Sqrt(max(1-curvature*q/4, leastCosine*leastCosine))
		cosine, product := first, first
		for range halvings {
			cosine = math.Sqrt((1 + cosine) / 2)
			product *= cosine
		}
		series := 0.0
		for _, coefficient := range arcSeries {
			series = series*(1-cosine) + coefficient
		}
		slopes[i] = series / product
		squares[i] = q * (slopes[i] * first) * (slopes[i] * first)
	}
}

// Misfit compares the roots d of squares with targets t, and skips those whose target is 0. It returns the sums of
// √((d − t)² + softness²·t′)/t′ and of |d − t|/t′, where t′ = max(t, floor), and replaces each square by the first
// sum's derivative in it.
func Misfit(squares, targets []float64, softness, floor float64) (smooth, absolute float64) {
	return misfit(squares, targets, softness, floor)
}

func plainMisfit(squares, targets []float64, softness, floor float64) (smooth, absolute float64) {
	for i, square := range squares {
		squares[i] = 0
		if targets[i] > 0 {
			d, weight := math.Sqrt(max(square, leastSquare)), 1/max(targets[i], floor)
			miss := d - targets[i]
			soft := math.Sqrt(miss*miss + softness*softness/weight)
			smooth += weight * soft
			absolute += weight * math.Abs(miss)
			squares[i] = weight * miss / (2 * soft * d)
		}
	}
	return smooth, absolute
}

// Weigh multiplies each of the slopes by its pull, and returns Σ pulls[j]·squares[j].
func Weigh(slopes, pulls, squares []float64) float64 { return weigh(slopes, pulls, squares) }

func plainWeigh(slopes, pulls, squares []float64) float64 {
	plainMultiply(slopes, slopes, pulls)
	return plainDot(pulls, squares)
}

// Exchange lets a point and many others add up each other's coordinates, by weight. With the others' coordinate k
// at others[k·stride:], it adds Σⱼ weights[j]·others[k·stride + j] to sums[k], and weights[j]·point[k] to
// otherSums[k·stride + j].
func Exchange(sums, otherSums, point, others, weights []float64, stride int) {
	exchange(sums, otherSums, point, others, weights, stride)
}

func plainExchange(sums, otherSums, point, others, weights []float64, stride int) {
	for k, coordinate := range point {
		sums[k] += plainDot(weights, others[k*stride:])
		plainAxpy(otherSums[k*stride:][:len(weights)], coordinate, weights)
	}
}
