package space

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A DiagonalNormal is a wrapped normal with a deviation for each dimension: the law of Exp(mean, v),
// where v is drawn in the origin's orthonormal coordinates and transported to the mean.
// It has scratch memory, so serves one goroutine.
type DiagonalNormal struct {
	space                  Space
	origin, mean           []float64
	deviations, steps, tan []float64
}

// NewDiagonalNormal takes a point and Dim deviations.
func (s Space) NewDiagonalNormal(mean, deviations []float64) *DiagonalNormal {
	return &DiagonalNormal{s, s.Origin(), mean, deviations, make([]float64, s.Dim()), make([]float64, s.Width())}
}

// Sample draws a point, and returns its log-density against the manifold's volume.
func (d *DiagonalNormal) Sample(dst []float64, random *rand.Rand) (logDensity float64) {
	deviations := d.deviations
	for _, p := range d.space.parts {
		steps, tangent, stretch := d.steps[:p.Dim], p.Of(d.tan), p.originStretch()
		clear(tangent)
		for i := range steps {
			steps[i] = deviations[i] * random.NormFloat64()
			tangent[len(tangent)-p.Dim+i] = steps[i] / stretch
		}
		p.geometry.transport(tangent, p.Of(d.origin), p.Of(d.mean), tangent)
		p.geometry.exp(p.Of(dst), p.Of(d.mean), tangent)
		logDensity += p.logDiagonalNormal(steps, deviations[:p.Dim])
		deviations = deviations[p.Dim:]
	}
	return logDensity
}

// logDiagonalNormal is the log-density at the end of the tangent vector v. On a sphere it sums every
// length along v's line that ends there.
func (f Factor) logDiagonalNormal(v, deviations []float64) (sum float64) {
	if f.Periodic() {
		for i := range v {
			sum += unitCircle.logRadialNormal(math.Abs(Wrap(v[i])), deviations[i])
		}
		return sum
	}
	length, square, product := floats.Norm(v, 2), 0.0, 1.0
	for i, deviation := range deviations {
		square += v[i] * v[i] / (deviation * deviation)
		if product *= deviation; product < 1e-200 || product > 1e200 || i == len(v)-1 {
			sum, product = sum-math.Log(product), 1
		}
	}
	// Along v's line the law is that of a round normal of this deviation, but for a constant.
	along := length / math.Sqrt(square)
	if f.Compact() {
		length = math.Abs(math.Remainder(length, f.turn()))
	}
	return sum + float64(f.Dim)*math.Log(along) + f.logRadialNormal(length, along)
}
