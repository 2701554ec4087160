package testshapes

import (
	"math"
	"math/rand/v2"

	"github.com/tubular/tubular/geometry/cloud"
)

// Drawn has n points of a shape, each from its number and two random angles, with noise on every coordinate.
func Drawn(n int, noise float64, seed uint64, at func(i int, u, v float64) []float64) (points cloud.Cloud) {
	random := rand.New(rand.NewPCG(seed, 5))
	for i := range n {
		point := at(i, 2*math.Pi*random.Float64(), 2*math.Pi*random.Float64())
		points.Dim = len(point)
		for _, v := range point {
			points.Coords = append(points.Coords, v+noise*random.NormFloat64())
		}
	}
	return points
}

// OnTorus is a point of the torus with radii 3 and 1, by its angles round the axis and round the tube.
func OnTorus(u, v float64) []float64 {
	return []float64{(3 + math.Cos(v)) * math.Cos(u), (3 + math.Cos(v)) * math.Sin(u), math.Sin(v)}
}

// TorusScan has so many lines on that torus, of so many evenly spaced points each. They run round its tube, or along it.
func TorusScan(lines, each int, along bool, noise float64) cloud.Cloud {
	return Drawn(lines*each, noise, 1, func(i int, _, _ float64) []float64 {
		line, place := 2*math.Pi*float64(i/each)/float64(lines), 2*math.Pi*float64(i%each)/float64(each)
		if along {
			return OnTorus(place, line)
		}
		return OnTorus(line, place)
	})
}
