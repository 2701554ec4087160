package testshapes

import "math"

// between is the straight piece from a to b.
func between(a, b []float64) Piece {
	return func(t []float64) []float64 { return at(a[0]+t[0]*(b[0]-a[0]), a[1]+t[0]*(b[1]-a[1])) }
}

func polygon(sides int) []Piece {
	corner := func(i int) []float64 {
		return at(cos(turn*float64(i)/float64(sides)), sin(turn*float64(i)/float64(sides)))
	}
	pieces := make([]Piece, sides)
	for i := range pieces {
		pieces[i] = between(corner(i), corner(i+1))
	}
	return pieces
}

func cube() []Piece {
	var faces []Piece
	for face := range 6 {
		faces = append(faces, func(t []float64) []float64 {
			x := make([]float64, 3)
			x[face%3], x[(face+1)%3], x[(face+2)%3] = float64(face/3), t[0], t[1]
			return x
		})
	}
	return faces
}

// Singular lists shapes about 2 across whose radius is 0.
func Singular() []Shape {
	circle := func(centre float64) Piece {
		return Curve(func(t float64) []float64 { return at(centre+cos(t), sin(t)) })
	}
	return []Shape{
		open("square", 1, 2000, polygon(4)...),
		open("twelve-sided polygon", 1, 3000, polygon(12)...),
		open("V", 1, 2000, between(at(0, 0), at(2, 0.2)), between(at(0, 0), at(2, -0.2))),
		open("T", 1, 2000, between(at(-1, 0), at(1, 0)), between(at(0, 0), at(0, 2))),
		closed("figure of eight", 1, 2000, Curve(func(t float64) []float64 { return at(sin(t), sin(t)*cos(t)) })),
		closed("cardioid", 1, 3000, polar(func(t float64) float64 { return 1 - cos(t) })),
		closed("crossing circles", 1, 3000, circle(0), circle(1)),
		closed("touching circles", 1, 3000, circle(0), circle(2)),
		open("cube", 2, 6000, cube()...),
		open("cone", 2, 4000, Surface(func(u, v float64) []float64 { return at(v/turn*cos(u), v/turn*sin(u), v/turn) })),
		open("roof", 2, 4000, Surface(func(u, v float64) []float64 { return at(u/3, v/3, 0.2*math.Abs(u/3-1)) })),
		closed("lens", 2, 5000, OnSphere(func(x, y, z float64) []float64 { return at(x, y, 0.4*z*math.Abs(z)) })),
		closed("crossing spheres", 2, 6000, Ball(0, 1), Ball(1, 1)),
	}
}
