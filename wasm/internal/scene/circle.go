package scene

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/shape"
)

// A circle leaves its point along one unit vector, and bends towards another.
type circle struct {
	point, along, toward []float64
	radius               float64
}

// at is the circle's point at an angle from where it touches the shape.
func (c circle) at(angle float64) []float64 {
	sin, cos := math.Sincos(angle)
	x := floats.AddScaledTo(make([]float64, len(c.point)), c.point, c.radius*sin, c.along)
	floats.AddScaled(x, c.radius*(1-cos), c.toward)
	return x
}

// sharpestBend finds the tangent along which a shape bends most at one of its points, and the normal towards
// which it bends, from nearest points alone. A step h along a unit tangent u and back onto the shape
// sinks by h²·II(u, u)/2, so it climbs that sag over directions. The step must be well inside the tube.
func sharpestBend(s shape.Shape, point []float64, step float64) (along, toward []float64) {
	const tries, fresh = 240, 40
	random, deepest := rand.New(rand.NewPCG(1, 1)), 0.0
	for try := range tries {
		direction := make([]float64, len(point))
		for j := range direction {
			direction[j] = random.NormFloat64()
		}
		// The first chord turns a direction of the space into a tangent.
		tangent, _ := chord(s, point, unit(direction), step)
		if try >= fresh && along != nil {
			floats.AddScaledTo(tangent, along, math.Pow(0.02, float64(try-fresh)/(tries-fresh)), tangent)
		}
		tangent, sag := chord(s, point, unit(tangent), step)
		if depth := floats.Norm(sag, 2); depth > deepest {
			along, toward, deepest = tangent, unit(sag), depth
		}
	}
	return along, toward
}

// chord joins the shape's points nearest to a step either way from one of its points. It returns
// the chord's direction, and the way from the point to the chord's middle, at right angles to that.
func chord(s shape.Shape, point, direction []float64, step float64) (along, sag []float64) {
	ahead, behind, x := make([]float64, len(point)), make([]float64, len(point)), make([]float64, len(point))
	s.Nearest(ahead, floats.AddScaledTo(x, point, step, direction))
	s.Nearest(behind, floats.AddScaledTo(x, point, -step, direction))
	floats.Sub(ahead, point)
	floats.Sub(behind, point)
	along, sag = unit(floats.SubTo(x, ahead, behind)), floats.AddTo(ahead, ahead, behind)
	floats.AddScaled(sag, -floats.Dot(sag, along), along)
	return along, sag
}

// unit scales a vector to length 1 in place, unless it is zero.
func unit(v []float64) []float64 {
	if length := floats.Norm(v, 2); length > 0 {
		floats.Scale(1/length, v)
	}
	return v
}
