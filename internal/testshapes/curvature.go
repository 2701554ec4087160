package testshapes

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

const signNoise = 0.05

// NoisySphere draws n points of the unit sphere of a dimension, in R¹⁶ with noise.
func NoisySphere(dim, n int, random *rand.Rand) cloud.Cloud {
	points := cloud.New(n, 16)
	for _, point := range points.Rows() {
		addNormal(point[:dim+1], 1, random)
		floats.Scale(1/floats.Norm(point, 2), point)
		addNormal(point, signNoise, random)
	}
	return points
}

// NoisyTree draws n points along the edges of a full tree, in R⁵⁰ with noise. Each edge is a random
// step of about unit length.
func NoisyTree(branches, depth, n int, random *rand.Rand) cloud.Cloud {
	const dim = 50
	nodes := cloud.New((int(math.Pow(float64(branches), float64(depth+1)))-1)/(branches-1), dim)
	parent := func(node int) []float64 { return nodes.At((node - 1) / branches) }
	for node := 1; node < nodes.Len(); node++ {
		copy(nodes.At(node), parent(node))
		addNormal(nodes.At(node), 1/math.Sqrt(dim), random)
	}
	points := cloud.New(n, dim)
	for _, point := range points.Rows() {
		node, along := 1+random.IntN(nodes.Len()-1), random.Float64()
		floats.AddScaled(floats.ScaleTo(point, along, nodes.At(node)), 1-along, parent(node))
		addNormal(point, signNoise, random)
	}
	return points
}

func addNormal(x []float64, deviation float64, random *rand.Rand) {
	for j := range x {
		x[j] += deviation * random.NormFloat64()
	}
}
