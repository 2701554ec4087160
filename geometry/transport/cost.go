package transport

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

// A cost is a distance to the power order.
type cost struct {
	order int
	// geodesic is nil for the straight distance, which has vector kernels.
	geodesic func(x, y []float64) float64
	// sphere is the curvature where the space is one sphere, whose arcs the vector kernels get from chords, and else 0.
	sphere float64
}

// between is a geodesic cost.
func (c cost) between(x, y []float64) float64 {
	distance := c.geodesic(x, y)
	if c.order == 1 {
		return distance
	}
	return distance * distance
}

// fill writes the geodesic costs from x to the points, as far as dst is long.
func (c cost) fill(dst, x []float64, points cloud.Cloud) {
	for j := range min(len(dst), points.Len()) {
		dst[j] = c.between(x, points.At(j))
	}
	clear(dst[min(len(dst), points.Len()):])
}

// nearestAmong returns a function that finds the point of least cost from x.
func (c cost) nearestAmong(points cloud.Cloud) func(x []float64) (index int, cost float64) {
	if c.geodesic == nil {
		searcher := neighbours.New(points).NewSearcher()
		return func(x []float64) (int, float64) {
			nearest := searcher.Nearest(x, 1)[0]
			return nearest.Index, math.Pow(nearest.Distance, float64(c.order))
		}
	}
	costs := make([]float64, points.Len())
	return func(x []float64) (int, float64) {
		c.fill(costs, x, points)
		index := floats.MinIdx(costs)
		return index, costs[index]
	}
}
