package sectional

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/metric"
)

const (
	minPoints = 12
	// Larger sets are sampled at random.
	maxPoints = 3000
	// Outside this range of scales a curvature, in 1/length², would not fit a float64.
	leastScale, greatestScale = 1e-140, 1e140
)

// OfMetric estimates the curvature of n points from their geodesic distances. distance must be
// finite, symmetric and safe for concurrent calls. The seed picks the triangles.
func OfMetric(ctx context.Context, n int, distance func(i, j int) float64, seed uint64) (Result, error) {
	if n < minPoints {
		return unclear(n, "at least %d points are needed, and the data has %d", minPoints, n), nil
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	sample := rng.Perm(n)[:min(n, maxPoints)]
	c, err := newChart(ctx, len(sample), func(dst []float64, landmark int) {
		for k, i := range sample {
			dst[k] = distance(sample[landmark], i)
		}
	})
	if err != nil {
		return Result{}, err
	}
	if c.scale == 0 {
		return unclear(len(sample), "most of the distances are 0: the points coincide, or a matrix lists neighbours in place of distances"), nil
	}
	if err := checkScale(c.scale); err != nil {
		return Result{}, err
	}
	return c.judgeExact(rng), nil
}

// OfMatrix is OfMetric on a table whose row i holds the distances from point i. If one half of the
// table is all zeros, the other half is used.
func OfMatrix(ctx context.Context, table cloud.Cloud, seed uint64) (Result, error) {
	m, err := metric.NewMatrix(table)
	if err != nil {
		return Result{}, err
	}
	return OfMetric(ctx, m.Len(), m.At, seed)
}

// judgeExact gives the verdict on distances that were given, not traced through a cloud.
func (c chart) judgeExact(rng *rand.Rand) Result {
	triangles := c.triangles(rng)
	return estimateOn(c, triangles, c.fansOut(triangles)).judge(c.isTree(rng))
}

func checkScale(scale float64) error {
	if !(leastScale < scale && scale < greatestScale) {
		return fmt.Errorf("distances of about %.1g give a curvature beyond a float64's range; use other units", scale)
	}
	return nil
}
