package sectional

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// A shape draws one point.
type shape func(rng *rand.Rand) []float64

func (s shape) sample(n int, scale float64, rng *rand.Rand) cloud.Cloud {
	var c cloud.Cloud
	for range n {
		point := s(rng)
		c = cloud.Cloud{Dim: len(point), Coords: append(c.Coords, point...)}
	}
	floats.Scale(scale, c.Coords)
	return c
}

func (s shape) noisy(deviation float64) shape {
	return func(rng *rand.Rand) []float64 {
		point := s(rng)
		floats.AddScaled(point, deviation, normal(len(point))(rng))
		return point
	}
}

func normal(dim int) shape {
	return func(rng *rand.Rand) []float64 {
		point := make([]float64, dim)
		for j := range point {
			point[j] = rng.NormFloat64()
		}
		return point
	}
}

func sphere(dim int) shape {
	return func(rng *rand.Rand) []float64 {
		point := normal(dim + 1)(rng)
		floats.Scale(1/floats.Norm(point, 2), point)
		return point
	}
}

func square(rng *rand.Rand) []float64 { return []float64{rng.Float64(), rng.Float64(), 0} }

func swissRoll(rng *rand.Rand) []float64 {
	t := 1.5 * math.Pi * (1 + 2*rng.Float64())
	return []float64{t * math.Cos(t), 21 * rng.Float64(), t * math.Sin(t)}
}

// flatTorus is the product of circles of radius 1 and ½.
func flatTorus(rng *rand.Rand) []float64 {
	large, small := sphere(1)(rng), sphere(1)(rng)
	return append(large, small[0]/2, small[1]/2)
}

func bowl(rng *rand.Rand) []float64 {
	x, y := 2*rng.Float64()-1, 2*rng.Float64()-1
	return []float64{x, y, x*x + y*y}
}

func saddle(rng *rand.Rand) []float64 {
	x, y := 2*rng.Float64()-1, 2*rng.Float64()-1
	return []float64{x, y, x*x - y*y}
}

// branches forks three times.
func branches(rng *rand.Rand) []float64 {
	point, heading, length := []float64{0, 0}, 0.0, 1.0
	for range rng.IntN(4) {
		point[0], point[1] = point[0]+length*math.Cos(heading), point[1]+length*math.Sin(heading)
		heading, length = heading+0.7*length*float64(2*rng.IntN(2)-1), 0.75*length
	}
	length *= rng.Float64()
	return []float64{point[0] + length*math.Cos(heading), point[1] + length*math.Sin(heading)}
}

// disc is uniform in a hyperbolic disc of curvature −1, in Poincaré's coordinates.
func disc(radius float64) shape {
	return func(rng *rand.Rand) []float64 {
		point := sphere(1)(rng)
		floats.Scale(math.Tanh(math.Acosh(1+rng.Float64()*(math.Cosh(radius)-1))/2), point)
		return point
	}
}

func straight(x, y []float64) float64 { return floats.Distance(x, y, 2) }

func arc(x, y []float64) float64 { return 2 * math.Asin(min(straight(x, y)/2, 1)) }

func poincare(x, y []float64) float64 {
	return 2 * math.Asinh(straight(x, y)/math.Sqrt((1-floats.Dot(x, x))*(1-floats.Dot(y, y))))
}

// randomTree gives the distances between n nodes, each hung from an earlier one.
func randomTree(n int, edge func() float64, rng *rand.Rand) cloud.Cloud {
	matrix := cloud.New(n, n)
	for i := 1; i < n; i++ {
		parent, length := rng.IntN(i), edge()
		for j := range i {
			matrix.At(i)[j] = matrix.At(parent)[j] + length
			matrix.At(j)[i] = matrix.At(i)[j]
		}
	}
	return matrix
}
