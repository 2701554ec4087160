package testshapes

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// waves returns a random smooth function of dim variables, of about the amplitude.
func (d draws) waves(dim int, amplitude float64) func(x ...float64) float64 {
	frequencies := [][]float64{d.normal(dim), d.normal(dim), d.normal(dim)}
	phases := d.normal(len(frequencies))
	return func(x ...float64) (sum float64) {
		for i, frequency := range frequencies {
			sum += amplitude / 2 * sin(1.3*floats.Dot(frequency, x)+turn*phases[i])
		}
		return sum
	}
}

// smoothShape draws a curve, a surface or a solid's boundary in R⁴, with enough points for most to be resolved.
func (d draws) smoothShape() Shape {
	curve, surface := int(d.logUniform(700, 3000)), int(d.logUniform(2500, 5000))
	a, b := d.uniform(1.1, 2), d.uniform(0.7, 1)
	f, g, h := d.waves(2, 0.3), d.waves(2, 0.5), d.waves(3, 0.2)
	shapes := []Shape{
		closed("ellipse", 1, curve, Curve(func(t float64) []float64 { return at(a*cos(t), b*sin(t)) })),
		closed("blob", 1, curve, polar(func(t float64) float64 { return math.Exp(f(1.5*cos(t), 1.5*sin(t))) })),
		closed("space curve", 1, curve, Curve(func(t float64) []float64 {
			return at(a*cos(t), sin(t), g(cos(t), sin(t)), f(cos(2*t), sin(2*t)))
		})),
		closed("torus knot", 1, curve, torusKnot(2, float64(3+2*d.IntN(2)), 0.8*b)),
		open("wave", 1, curve, Curve(func(t float64) []float64 { return at(t, 0.5*b*sin(a*t)+f(t/2, 0)) })),
		closed("torus", 2, surface, torus(1+a, func(float64) float64 { return b })),
		closed("uneven torus", 2, surface, torus(1+a, func(u float64) float64 { return b + f(cos(u), sin(u))/2 })),
		closed("ellipsoid", 2, surface, OnSphere(func(x, y, z float64) []float64 { return at(math.Sqrt(a)*x, y, b*z) })),
		closed("potato", 2, surface, star(func(x, y, z float64) float64 { return math.Exp(h(x, y, z)) })),
		closed("wavy flat torus", 2, surface, Surface(func(u, v float64) []float64 {
			return at(a*cos(u), a*sin(u), cos(v), sin(v), h(cos(u), sin(u), cos(v)))
		})),
		open("hills", 2, surface, Surface(func(u, v float64) []float64 { return at(u, v, b*sin(u)*cos(v+0.5)) })),
		closed("ellipsoid in R⁴", 3, surface, func(t []float64) []float64 {
			u, v, w := turn*t[0], turn*t[1], turn*t[2]/4
			return at(math.Sqrt(a)*cos(u)*cos(w), sin(u)*cos(w), cos(v)*sin(w), sin(v)*sin(w))
		}),
	}
	return shapes[d.IntN(len(shapes))]
}

// nearParallelShape draws a shape whose parts run side by side, 2 apart, and returns its radius.
// On a curve the points are 4 to 20 times closer along it than across.
func (d draws) nearParallelShape() (shape Shape, radius float64) {
	spacing, turns := 2/d.logUniform(4, 20), math.Round(d.logUniform(3, 24))
	points := int(d.logUniform(1500, 4000))
	wide := max(float64(points)*spacing/(turn*turns), 2)
	switch d.IntN(6) {
	case 0, 1:
		shape = open("coil", 1, points, Curve(func(t float64) []float64 {
			return at(wide*cos(turns*t), wide*sin(turns*t), 2*turns*t/turn)
		}))
		// Its turns slant, so they are a little closer than its pitch.
		oneTurn := open("", 1, 0, func(t []float64) []float64 { return shape.Pieces[0](at(1.5 * t[0] / turns)) })
		return shape, oneTurn.Radius()
	case 2:
		turns = min(turns, math.Floor(math.Sqrt(float64(points)*spacing/turn)))
		inner := max(float64(points)*spacing/(turn*turns)-turns, 4)
		return open("spiral", 1, points, Curve(func(t float64) []float64 {
			r := inner + 2*turns*t/turn
			return at(r*cos(turns*t), r*sin(turns*t))
		})), spiralRadius(inner)
	case 3:
		shape = closed("rings", 1, points)
		count, slope := 2+d.IntN(4), d.uniform(0, turn/4)
		for ring := range count {
			r, z := float64(points)*spacing/(turn*float64(count))+2*float64(ring)*cos(slope), 2*float64(ring)*sin(slope)
			shape.Pieces = append(shape.Pieces, Curve(func(t float64) []float64 { return at(r*cos(t), r*sin(t), z) }))
		}
		return shape, 1
	case 4:
		inner, shift := d.logUniform(4, 20), d.uniform(0, 1)
		return closed("nested shells", 2, 5000, Ball(0, inner), Ball(shift, inner+shift+2)), 1
	}
	inner, turns, length := d.uniform(4, 10), d.uniform(1.5, 4), d.uniform(10, 20)
	return open("roll", 2, 5000, Surface(func(u, v float64) []float64 {
		r := inner + 2*turns*u/turn
		return at(r*cos(turns*u), r*sin(turns*u), length*v/turn)
	})), spiralRadius(inner)
}

// spiralRadius is that of a spiral of pitch 2, which is tightest between its first two turns.
func spiralRadius(inner float64) float64 {
	return open("", 1, 0, Curve(func(t float64) []float64 {
		r := inner + 3*t/turn
		return at(r*cos(1.5*t), r*sin(1.5*t))
	})).Radius()
}
