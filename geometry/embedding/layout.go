package embedding

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// Lengths in this package are in units of the mean distance, and curvatures in that unit's inverse square.
const (
	// leastCurvature is the size below which a curved factor is flat to within rounding.
	leastCurvature = 1e-6
	// mostCurvature is the size at which a factor has shrunk to a point. One that the data has no use for would shrink without end.
	mostCurvature = 1e8
	// rim is how far a hyperbolic point may go from the origin, in radii of curvature. Its coordinates there are
	// near 10⁶, so that the Lorentz product of two neighbours keeps about four digits of a float64.
	rim = 14.0
	// hardRim is never passed. Between the two, a spring pulls a point back.
	hardRim = 15.0
)

// freedom says how a factor's curvature may change.
type freedom int

const (
	anySign freedom = iota
	sameSign
	fixed
)

type factor struct {
	dim       int
	curvature float64
	freedom   freedom
}

// parameter is the number that stands for the curvature while it is fitted. It acts as a logarithm at large sizes.
func (f factor) parameter() float64 {
	if f.freedom == sameSign {
		return math.Log(max(math.Abs(f.curvature)-leastCurvature, leastCurvature))
	}
	return math.Asinh(f.curvature)
}

// at is the curvature that a parameter stands for, and its derivative.
func (f factor) at(parameter float64) (curvature, slope float64) {
	curvature, slope = f.unboundedAt(parameter)
	if f.freedom != fixed && math.Abs(curvature) >= mostCurvature {
		return math.Copysign(mostCurvature, curvature), 0
	}
	return curvature, slope
}

func (f factor) unboundedAt(parameter float64) (curvature, slope float64) {
	switch f.freedom {
	case sameSign:
		slope = math.Copysign(math.Exp(parameter), f.curvature)
		return slope + math.Copysign(leastCurvature, f.curvature), slope
	case anySign:
		// The curvature's gradient is found by dividing by it.
		return math.Copysign(max(math.Abs(math.Sinh(parameter)), leastCurvature/100), parameter), math.Cosh(parameter)
	}
	return f.curvature, 0
}

// trigonometry gives sin(√K·r)/√K and (1 − cos(√K·r))/K, both continued through K = 0.
func (f factor) trigonometry(r float64) (sine, versine float64) {
	root := math.Sqrt(math.Abs(f.curvature))
	halfSine, halfCosine := r/2, 1.0
	if f.curvature > 0 {
		halfSine, halfCosine = math.Sincos(root * r / 2)
		halfSine /= root
	} else if f.curvature < 0 {
		halfSine = math.Sinh(root*r/2) / root
		halfCosine = math.Sqrt(1 - f.curvature*halfSine*halfSine)
	}
	return 2 * halfSine * halfCosine, 2 * halfSine * halfSine
}

// steepness is √−K, or 0 unless the factor is hyperbolic.
func (f factor) steepness() float64 { return math.Sqrt(max(-f.curvature, 0)) }

// A layout places nodes in a product of factors. A point is a tangent vector at the origin, which makes sense
// at any curvature, so that a factor can pass from a sphere to a hyperbolic space as it is fitted.
type layout struct {
	factors []factor
	// blocks holds each factor's coordinates.
	blocks []cloud.Cloud
	// distortion is that of the pairs that it was last fitted to.
	distortion float64
}

func (l *layout) add(f factor, block cloud.Cloud) {
	f.dim = block.Dim
	l.factors, l.blocks = append(l.factors, f), append(l.blocks, block)
}

// without is a copy that lacks some factors.
func (l *layout) without(dropped ...int) *layout {
	rest := &layout{distortion: l.distortion}
	for f := range l.factors {
		if !slices.Contains(dropped, f) {
			rest.add(l.factors[f], l.blocks[f].Clone())
		}
	}
	return rest
}

// keepInside draws the points that lie beyond the rim back to it.
func (l *layout) keepInside() {
	for f, block := range l.blocks {
		for i := range block.Len() {
			if out := l.factors[f].steepness() * norm(block.At(i)); out > hardRim {
				floats.Scale(rim/out, block.At(i))
			}
		}
	}
}

func norm(v []float64) float64 { return math.Sqrt(dot(v, v)) }

// dot is quicker than a kernel on a point's few coordinates.
func dot(u, v []float64) (sum float64) {
	for k, value := range u {
		sum += value * v[k]
	}
	return sum
}

// spreadOf is the root mean square of the points' distances from the origin.
func spreadOf(block cloud.Cloud) float64 {
	return max(norm(block.Coords)/math.Sqrt(float64(block.Len())), leastRadius)
}
