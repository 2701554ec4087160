package loop

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/internal/kernel"
)

// peakSteps is the number of angles at which the curvature is read.
const peakSteps = 2048

// Peak is a local maximum of curvature, with its standard error.
type Peak struct {
	Point            []float64
	Curvature, Error float64
}

// Peaks lists the local maxima of the curvature.
func (c *Curve) Peaks() []Peak {
	const step = 2 * math.Pi / peakSteps
	curvatures := make([]float64, peakSteps)
	for i := range curvatures {
		curvatures[i] = curvature(c.at(float64(i)*step, 1), c.at(float64(i)*step, 2))
	}
	var peaks []Peak
	for i, here := range curvatures {
		if here > curvatures[(i+1)%peakSteps] && here >= curvatures[(i+peakSteps-1)%peakSteps] {
			peaks = append(peaks, Peak{c.at(float64(i)*step, 0), here, c.curvatureError(float64(i) * step)})
		}
	}
	return peaks
}

// curvature is the part of the acceleration across the velocity, over the speed squared.
func curvature(velocity, acceleration []float64) float64 {
	squared, along := kernel.Dot(velocity, velocity), kernel.Dot(velocity, acceleration)
	return math.Sqrt(max(kernel.Dot(acceleration, acceleration)-along*along/squared, 0)) / squared
}

// curvatureError carries the covariance of the coefficients through the curvature's gradient.
func (c *Curve) curvatureError(angle float64) float64 {
	size := c.coefficients.Dim
	derivatives := [2][]float64{c.at(angle, 1), c.at(angle, 2)}
	here, gradient, terms := curvature(derivatives[0], derivatives[1]), make([]float64, c.dim*size), make([]float64, size)
	for i, derivative := range derivatives {
		c.terms(terms, angle, i+1)
		nudge := 1e-6 * floats.Norm(derivative, 2)
		for a, v := range derivative {
			derivative[a] = v + nudge
			kernel.Axpy(gradient[a*size:][:size], (curvature(derivatives[0], derivatives[1])-here)/nudge, terms)
			derivative[a] = v
		}
	}
	g := mat.NewVecDense(len(gradient), gradient)
	return math.Sqrt(mat.Inner(g, &c.covariance, g))
}
