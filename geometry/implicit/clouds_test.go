package implicit_test

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/cloud"
)

// form draws one point of a test shape.
type form func(random *rand.Rand) []float64

func angle(random *rand.Rand) float64 { return 2 * math.Pi * random.Float64() }

func gaussian(d int) form {
	return func(random *rand.Rand) []float64 {
		x := make([]float64, d)
		for i := range x {
			x[i] = random.NormFloat64()
		}
		return x
	}
}

func sphere(d int) form {
	return func(random *rand.Rand) []float64 {
		x := gaussian(d)(random)
		floats.Scale(1/floats.Norm(x, 2), x)
		return x
	}
}

func ellipsoid(axes ...float64) form {
	return func(random *rand.Rand) []float64 {
		x := sphere(len(axes))(random)
		floats.Mul(x, axes)
		return x
	}
}

func curve(from, to float64, at func(t float64) []float64) form {
	return func(random *rand.Rand) []float64 { return at(from + (to-from)*random.Float64()) }
}

func arc(a, b, from, to float64) form {
	return curve(from, to, func(t float64) []float64 { return []float64{a * math.Cos(t), b * math.Sin(t)} })
}

func polar(radius func(t float64) float64) form {
	return curve(0, 2*math.Pi, func(t float64) []float64 { return []float64{radius(t) * math.Cos(t), radius(t) * math.Sin(t)} })
}

func onTorus(major, minor, u, v float64) []float64 {
	ring := major + minor*math.Cos(v)
	return []float64{ring * math.Cos(u), ring * math.Sin(u), minor * math.Sin(v)}
}

func torus(major, minor float64) form {
	return func(random *rand.Rand) []float64 { return onTorus(major, minor, angle(random), angle(random)) }
}

func product(a, b form) form {
	return func(random *rand.Rand) []float64 { return append(a(random), b(random)...) }
}

// moved scales a form and shifts it along the first axis.
func moved(f form, scale, shift float64) form {
	return func(random *rand.Rand) []float64 {
		x := f(random)
		floats.Scale(scale, x)
		x[0] += shift
		return x
	}
}

// mixture draws the given share of its points from b.
func mixture(a, b form, share float64) form {
	return func(random *rand.Rand) []float64 {
		if random.Float64() < share {
			return b(random)
		}
		return a(random)
	}
}

func draw(f form, n int, noise float64, seed uint64) cloud.Cloud {
	random := rand.New(rand.NewPCG(seed, 7))
	var points cloud.Cloud
	for range n {
		x := f(random)
		floats.AddScaled(x, noise, gaussian(len(x))(random))
		points = cloud.Cloud{Dim: len(x), Coords: append(points.Coords, x...)}
	}
	return points
}

// turned puts a form into R^dim by a fixed isometry.
func turned(f form, dim int) form {
	var qr mat.QR
	var rotation mat.Dense
	qr.Factorize(mat.NewDense(dim, dim, draw(gaussian(dim), dim, 0, 1).Coords))
	qr.QTo(&rotation)
	return func(random *rand.Rand) []float64 {
		x := make([]float64, dim)
		for i, v := range f(random) {
			floats.AddScaled(x, v, rotation.RawRowView(i))
		}
		floats.AddConst(5, x)
		return x
	}
}
