package transport

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/space"
)

// SolveOn is Solve for points of a space, with its geodesic distance in place of the straight one.
func SolveOn(
	ctx context.Context, s space.Space, a, b cloud.Cloud, order int, progress func(stage string, done float64),
) (Result, error) {
	if a.Dim != s.Width() {
		return Result{}, fmt.Errorf("a point of %s has %d coordinates, and these have %d", s, s.Width(), a.Dim)
	}
	c := cost{order: order}
	if slices.ContainsFunc(s.Parts(), func(p space.Part) bool { return !p.Linear() }) {
		c.geodesic = s.Distance
	}
	return c.solve(ctx, a, b, progress)
}

// A Report is a Result and what it is of.
type Report struct {
	Result
	Order  int    `json:"order"`
	Points [2]int `json:"points"`
	// Manifold is empty for straight distances.
	Manifold string `json:"manifold,omitempty"`
	// Degrees is the Distance in degrees, where that is an angle in radians.
	Degrees *float64 `json:"degrees,omitempty"`
}

// Compare is SolveOn, or Solve if the space is nil.
func Compare(
	ctx context.Context, s *space.Space, a, b cloud.Cloud, order int, progress func(stage string, done float64),
) (r Report, err error) {
	r.Order, r.Points = order, [2]int{a.Len(), b.Len()}
	if s == nil {
		r.Result, err = Solve(ctx, a, b, order, progress)
		return r, err
	}
	r.Manifold = s.String()
	r.Result, err = SolveOn(ctx, *s, a, b, order, progress)
	if !slices.ContainsFunc(s.Parts(), func(p space.Part) bool { return !p.Angular() }) {
		r.Degrees = new(r.Distance * 180 / math.Pi)
	}
	return r, err
}

// A cost is a distance to the power order.
type cost struct {
	order int
	// geodesic is nil for the straight distance, which has vector kernels.
	geodesic func(x, y []float64) float64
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
