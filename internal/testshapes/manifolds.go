package testshapes

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// A Manifold is a random smooth image of a cube, a bell, a ball or a sphere, of known dimension.
type Manifold struct {
	Name string
	Dim  int
	// Bend is 0 for a flat manifold, and 1 for one that is about as far from flat as it is wide.
	Bend   float64
	Points cloud.Cloud
}

// A bending maps latent points, whose coordinates have unit variance, into so many columns.
type bending struct {
	name string
	bend func(latent cloud.Cloud, columns int, strength float64, random *rand.Rand) cloud.Cloud
}

var bendings = []bending{
	{"waves", waves}, {"network", network}, {"quadric", quadric}, {"coils", coils}, {"flat", flat},
}

// RandomManifold draws n points of a manifold of the given dimension, in more columns than that but at most 256,
// or 4·dim if that is more.
func RandomManifold(seed uint64, n, dim int) Manifold {
	random := rand.New(rand.NewPCG(seed, 77))
	law, latent := latentPoints(n, dim, random)
	how := bendings[random.IntN(2*len(bendings)-1)%len(bendings)]
	fewest := float64(2*latent.Dim + 1)
	columns := int(fewest * math.Pow(max(256, 2*fewest)/fewest, random.Float64()))
	strength := 0.3 + 1.2*random.Float64()
	if how.name == "flat" {
		strength = 0
	}
	name := fmt.Sprintf("%s of a %s in %d columns, bent %.1f", how.name, law, columns, strength)
	return Manifold{name, dim, strength, how.bend(latent, columns, strength, random)}
}

// AddColumnNoise adds normal noise of a share of each column's standard deviation.
func (m Manifold) AddColumnNoise(share float64, seed uint64) {
	random, column := rand.New(rand.NewPCG(seed, 78)), make([]float64, m.Points.Len())
	for j := range m.Points.Dim {
		for i := range column {
			column[i] = m.Points.At(i)[j]
		}
		sigma := share * stat.StdDev(column, nil)
		for i := range column {
			m.Points.At(i)[j] += sigma * random.NormFloat64()
		}
	}
}

func latentPoints(n, dim int, random *rand.Rand) (law string, points cloud.Cloud) {
	law = []string{"cube", "cube", "bell", "bell", "ball", "sphere"}[random.IntN(6)]
	if law == "sphere" {
		dim++
	}
	points = normalPoints(n, dim, 1, random)
	for _, point := range points.Rows() {
		switch law {
		case "cube":
			for j := range point {
				point[j] = math.Sqrt(12) * (random.Float64() - 0.5)
			}
		case "ball":
			floats.Scale(math.Sqrt(float64(dim+2))*math.Pow(random.Float64(), 1/float64(dim))/floats.Norm(point, 2), point)
		case "sphere":
			floats.Scale(math.Sqrt(float64(dim))/floats.Norm(point, 2), point)
		}
	}
	return law, points
}

func normalPoints(n, dim int, sigma float64, random *rand.Rand) cloud.Cloud {
	points := cloud.New(n, dim)
	for k := range points.Coords {
		points.Coords[k] = sigma * random.NormFloat64()
	}
	return points
}

// mixed multiplies by a random matrix, which scales the coordinates' spread by about gain.
func mixed(points cloud.Cloud, columns int, gain float64, random *rand.Rand) cloud.Cloud {
	weights := kernel.NewBlock(normalPoints(columns, points.Dim, gain/math.Sqrt(float64(points.Dim)), random))
	out := cloud.New(points.Len(), columns)
	for i := range points.Len() {
		weights.Dots(out.At(i), points.At(i))
	}
	return out
}

// shifted applies f to each coordinate, after a random shift for each column.
func shifted(points cloud.Cloud, shift float64, f func(float64) float64, random *rand.Rand) cloud.Cloud {
	shifts := normalPoints(1, points.Dim, shift, random).Coords
	for k, v := range points.Coords {
		points.Coords[k] = f(v + shifts[k%points.Dim])
	}
	return points
}

func flat(latent cloud.Cloud, columns int, _ float64, random *rand.Rand) cloud.Cloud {
	return mixed(latent, columns, 1, random)
}

func waves(latent cloud.Cloud, columns int, strength float64, random *rand.Rand) cloud.Cloud {
	return shifted(mixed(latent, columns, strength, random), 10, math.Sin, random)
}

func network(latent cloud.Cloud, columns int, strength float64, random *rand.Rand) cloud.Cloud {
	hidden := shifted(mixed(latent, max(16, 4*latent.Dim), 1.5*strength, random), 0.5, math.Tanh, random)
	return mixed(hidden, columns, 1, random)
}

func quadric(latent cloud.Cloud, columns int, strength float64, random *rand.Rand) cloud.Cloud {
	points, factor := mixed(latent, columns, 1, random), mixed(latent, columns, strength, random)
	floats.Mul(factor.Coords, mixed(latent, columns, 1, random).Coords)
	floats.Add(points.Coords, factor.Coords)
	return points
}

// coils winds each coordinate round an arc of its own, as far as a whole torus.
func coils(latent cloud.Cloud, columns int, strength float64, random *rand.Rand) cloud.Cloud {
	wound := cloud.New(latent.Len(), 2*latent.Dim)
	for k, v := range latent.Coords {
		wound.Coords[2*k], wound.Coords[2*k+1] = math.Sincos(1.2 * strength * v)
	}
	if random.IntN(2) == 0 {
		return wound
	}
	return mixed(wound, max(columns, 2*wound.Dim), 1, random)
}

// RandomUnion draws n points from two to four manifolds of different dimensions up to 10, in 40 columns. The pieces
// differ in size and in their share of the points, and lie about their own width apart. dims has each point's dimension.
func RandomUnion(seed uint64, n int) (points cloud.Cloud, dims []int) {
	const columns, mostDim = 40, 10
	random := rand.New(rand.NewPCG(seed, 79))
	shares := make([]float64, 2+random.IntN(3))
	for i := range shares {
		shares[i] = 1 + 2*random.Float64()
	}
	points.Dim = columns
	for i, less := range random.Perm(mostDim)[:len(shares)] {
		count := int(float64(n) * shares[i] / floats.Sum(shares))
		_, latent := latentPoints(count, less+1, random)
		piece := bendings[random.IntN(len(bendings))].bend(latent, columns, 0.2+0.5*random.Float64(), random)
		if piece.Dim != columns {
			piece = mixed(piece, columns, 1, random)
		}
		floats.Scale(0.5+random.Float64(), piece.Coords)
		piece = shifted(piece, 1, func(v float64) float64 { return v }, random)
		points.Coords = append(points.Coords, piece.Coords...)
		dims = append(dims, slices.Repeat([]int{less + 1}, count)...)
	}
	return points, dims
}
