package testshapes

import (
	"math"
	"slices"
)

const turn = 2 * math.Pi

var sin, cos = math.Sin, math.Cos

func at(coordinates ...float64) []float64 { return coordinates }

// Curve is a piece traced by an angle from 0 to 2π.
func Curve(f func(t float64) []float64) Piece {
	return func(t []float64) []float64 { return f(turn * t[0]) }
}

// Surface is a piece traced by two angles from 0 to 2π.
func Surface(f func(u, v float64) []float64) Piece {
	return func(t []float64) []float64 { return f(turn*t[0], turn*t[1]) }
}

// OnSphere is the image of the unit sphere under f.
func OnSphere(f func(x, y, z float64) []float64) Piece {
	return Surface(func(u, v float64) []float64 { return f(sin(v/2)*cos(u), sin(v/2)*sin(u), cos(v/2)) })
}

func polar(radius func(t float64) float64) Piece {
	return Curve(func(t float64) []float64 { return at(radius(t)*cos(t), radius(t)*sin(t)) })
}

func star(radius func(x, y, z float64) float64) Piece {
	return OnSphere(func(x, y, z float64) []float64 {
		r := radius(x, y, z)
		return at(r*x, r*y, r*z)
	})
}

// Ball is the sphere of a radius about (x, 0, 0).
func Ball(centre, radius float64) Piece {
	return OnSphere(func(x, y, z float64) []float64 { return at(centre+radius*x, radius*y, radius*z) })
}

func torus(major float64, minor func(u float64) float64) Piece {
	return Surface(func(u, v float64) []float64 {
		return at((major+minor(u)*cos(v))*cos(u), (major+minor(u)*cos(v))*sin(u), minor(u)*sin(v))
	})
}

func torusKnot(p, q, minor float64) Piece {
	return Curve(func(t float64) []float64 {
		return at((2+minor*cos(q*t))*cos(p*t), (2+minor*cos(q*t))*sin(p*t), minor*sin(q*t))
	})
}

func rotations(t []float64) []float64 {
	a, b, c := turn*t[0], math.Pi*t[1], turn*t[2]
	return at(
		cos(a)*cos(b)*cos(c)-sin(a)*sin(c), -cos(a)*cos(b)*sin(c)-sin(a)*cos(c), cos(a)*sin(b),
		sin(a)*cos(b)*cos(c)+cos(a)*sin(c), -sin(a)*cos(b)*sin(c)+cos(a)*cos(c), sin(a)*sin(b),
		-sin(b)*cos(c), sin(b)*sin(c), cos(b))
}

func closed(name string, dim, points int, pieces ...Piece) Shape {
	return Shape{Name: name, Dim: dim, Points: points, Pieces: pieces}
}

func open(name string, dim, points int, pieces ...Piece) Shape {
	return Shape{Name: name, Dim: dim, Points: points, Pieces: pieces, Open: true}
}

// Named returns the shape of the suite with the name, which must be there.
func Named(name string) Shape {
	suite := Suite()
	return suite[slices.IndexFunc(suite, func(s Shape) bool { return s.Name == name })]
}

// Suite lists smooth shapes of many kinds.
func Suite() []Shape { return slices.Concat(curves(), surfaces(), withEdges()) }

func curves() []Shape {
	return []Shape{
		closed("ellipse", 1, 2000, Curve(func(t float64) []float64 { return at(2*cos(t), sin(t)) })),
		closed("thin ellipse", 1, 4000, Curve(func(t float64) []float64 { return at(5*cos(t), sin(t)) })),
		closed("flower", 1, 3000, polar(func(t float64) float64 { return 1 + 0.3*cos(5*t) })),
		closed("blob", 1, 2000, polar(func(t float64) float64 { return math.Exp(0.2*cos(2*t) + 0.15*sin(3*t+1)) })),
		closed("clover", 1, 2000, polar(func(t float64) float64 { return 1 + 0.25*cos(3*t) })),
		closed("ring with a bump", 1, 3000, polar(func(t float64) float64 { return 1 + 0.25*math.Exp(12*(cos(t)-1)) })),
		closed("waist", 1, 3000, Curve(func(t float64) []float64 { return at(2*cos(t), sin(t)*(0.15+1.5*cos(t)*cos(t))) })),
		closed("trefoil", 1, 2000, Curve(func(t float64) []float64 { return at(sin(t)+2*sin(2*t), cos(t)-2*cos(2*t), -sin(3*t)) })),
		closed("figure-eight knot", 1, 3000, Curve(func(t float64) []float64 {
			return at((2+cos(2*t))*cos(3*t), (2+cos(2*t))*sin(3*t), sin(4*t))
		})),
		closed("(2,7) torus knot", 1, 4000, torusKnot(2, 7, 0.6)),
		closed("coil", 1, 4000, torusKnot(1, 12, 0.3)),
		closed("saddle curve", 1, 2000, Curve(func(t float64) []float64 { return at(cos(t), sin(t), 0.4*sin(3*t)) })),
		closed("Hopf link", 1, 2000,
			Curve(func(t float64) []float64 { return at(cos(t), sin(t), 0) }),
			Curve(func(t float64) []float64 { return at(1.4+cos(t), 0, sin(t)) })),
		closed("nested curves", 1, 4000, polar(func(float64) float64 { return 1 }), polar(func(t float64) float64 { return 1.2 + 0.1*sin(3*t) })),
		closed("curve in R⁶", 1, 2000, Curve(func(t float64) []float64 {
			return at(cos(t), sin(t), 0.5*cos(2*t), 0.6*sin(2*t), 0.3*cos(5*t), 0.2*sin(5*t))
		})),
	}
}

func surfaces() []Shape {
	return []Shape{
		closed("torus", 2, 5000, torus(3, func(float64) float64 { return 1 })),
		closed("fat torus", 2, 5000, torus(1.6, func(float64) float64 { return 1 })),
		closed("uneven torus", 2, 8000, torus(2, func(u float64) float64 { return 0.7 + 0.15*sin(3*u) })),
		closed("ellipsoid", 2, 3000, OnSphere(func(x, y, z float64) []float64 { return at(1.5*x, y, 0.8*z) })),
		closed("potato", 2, 4000, star(func(x, y, z float64) float64 { return math.Exp(0.2*sin(2*x+y) + 0.15*cos(3*z+x)) })),
		closed("bumpy sphere", 2, 10000, star(func(x, y, z float64) float64 { return 1 + 0.12*sin(4*x)*cos(3*y+2*z) })),
		closed("dumbbell", 2, 8000, OnSphere(func(x, y, z float64) []float64 { return at(x*(0.35+z*z), y*(0.35+z*z), 1.6*z) })),
		closed("peanut", 2, 6000, star(func(_, _, z float64) float64 { return 0.6 + 0.7*z*z })),
		closed("blood cell", 2, 8000, OnSphere(func(x, y, z float64) []float64 { return at(x, y, z*(0.12+0.7*(1-z*z))) })),
		closed("nested shells", 2, 10000, Ball(0, 1), Ball(0.04, 1.15)),
		closed("two spheres", 2, 4000, Ball(0, 1), Ball(1.9, 0.7)),
		closed("ellipse × circle", 2, 6000, Surface(func(u, v float64) []float64 { return at(1.4*cos(u), sin(u), cos(v), sin(v)) })),
		closed("wavy flat torus", 2, 6000, Surface(func(u, v float64) []float64 {
			return at(cos(u), sin(u), cos(v), sin(v), 0.3*sin(2*u+v))
		})),
		closed("Klein bottle", 2, 8000, Surface(func(u, v float64) []float64 {
			return at((2+cos(v))*cos(u), (2+cos(v))*sin(u), sin(v)*cos(u/2), sin(v)*sin(u/2))
		})),
		closed("projective plane", 2, 3000, OnSphere(func(x, y, z float64) []float64 {
			return at(x*x, y*y, z*z, math.Sqrt2*x*y, math.Sqrt2*y*z, math.Sqrt2*x*z)
		})),
		closed("SO(3)", 3, 6000, rotations),
	}
}

func withEdges() []Shape {
	return []Shape{
		open("300° arc", 1, 2000, Curve(func(t float64) []float64 { return at(cos(t*5/6), sin(t*5/6)) })),
		open("helix", 1, 3000, Curve(func(t float64) []float64 { return at(cos(3*t), sin(3*t), 0.4*t) })),
		open("sine wave", 1, 2000, Curve(func(t float64) []float64 { return at(t, 0.5*sin(2*t)) })),
		open("Möbius band", 2, 5000, Surface(func(u, v float64) []float64 {
			w := 0.8 * (v/turn - 0.5)
			return at((1+w*cos(u/2))*cos(u), (1+w*cos(u/2))*sin(u), w*sin(u/2))
		})),
		open("Swiss roll", 2, 5000, Surface(func(u, v float64) []float64 {
			t := 1.5 * (math.Pi + u)
			return at(t*cos(t), 3*v, t*sin(t))
		})),
		open("hills", 2, 5000, Surface(func(u, v float64) []float64 { return at(u, v, 0.8*sin(u)*cos(v+0.5)) })),
	}
}
