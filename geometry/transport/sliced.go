package transport

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

// Sliced is the mean, over so many random unit directions, of W1 between the clouds' projections.
// It is at most W1, takes O(n log n) time a direction, and has no size limit.
// The same seed and dimension give the same directions, so that several clouds can be compared.
func Sliced(ctx context.Context, a, b cloud.Cloud, directions int, seed uint64) (float64, error) {
	if directions < 1 {
		return 0, fmt.Errorf("%d directions; use at least 1", directions)
	}
	scale, err := commonScale(a, b)
	if err != nil {
		return 0, err
	}
	// Offsets from one of the points keep their digits in a projection, far from the origin too.
	blockA, blockB := offsets(a, a.At(0), scale), offsets(b, a.At(0), scale)
	distances, scratch := make([]float64, directions), make([][]float64, parallel.Workers())
	err = parallel.For(ctx, directions, 1, func(worker, k, _ int) {
		if scratch[worker] == nil {
			scratch[worker] = make([]float64, a.Len()+b.Len())
		}
		x, y := scratch[worker][:a.Len()], scratch[worker][a.Len():]
		direction := randomDirection(rand.New(rand.NewPCG(seed, uint64(k))), a.Dim)
		blockA.Dots(x, direction)
		blockB.Dots(y, direction)
		slices.Sort(x)
		slices.Sort(y)
		distances[k] = costOnLine(x, y, 1)
	})
	if err != nil {
		return 0, err
	}
	mean := floats.Sum(distances) / float64(directions) / scale
	if math.IsInf(mean, 0) {
		return 0, errOverflow
	}
	return mean, nil
}

func offsets(points cloud.Cloud, origin []float64, scale float64) kernel.Block {
	offset := make([]float64, points.Dim)
	return kernel.BlockOf(points.Len(), points.Dim, func(i int) []float64 {
		for j, v := range points.At(i) {
			offset[j] = scale*v - scale*origin[j]
		}
		return offset
	})
}

func randomDirection(rng *rand.Rand, dim int) []float64 {
	direction := make([]float64, dim)
	for j := range direction {
		direction[j] = rng.NormFloat64()
	}
	floats.Scale(1/floats.Norm(direction, 2), direction)
	return direction
}

// costOnLine is the mean of |x − y|^order under the optimal plan between sorted values, which
// matches their quantiles. Each x holds len(y) units of mass and each y holds len(x).
func costOnLine(x, y []float64, order int) float64 {
	n, m := int64(len(x)), int64(len(y))
	sum := 0.0
	for i, j, done := int64(0), int64(0), int64(0); i < n; {
		next := min((i+1)*m, (j+1)*n)
		cost := math.Abs(x[i] - y[j])
		if order == 2 {
			cost *= cost
		}
		sum, done = sum+float64(next-done)*cost, next
		if next == (i+1)*m {
			i++
		}
		if next == (j+1)*n {
			j++
		}
	}
	return sum / float64(n*m)
}
