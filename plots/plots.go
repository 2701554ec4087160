// Package plots draws every picture and report, for the command and the server alike.
// A function that takes a path writes PNG, SVG or PDF by its extension, whole or not at all.
package plots

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/principal"
)

// A flattening takes a point to the page.
type flattening func(point []float64) (x, y float64)

func (f flattening) all(rows [][]float64) (xs, ys []float64) {
	xs, ys = make([]float64, len(rows)), make([]float64, len(rows))
	for i, row := range rows {
		xs[i], ys[i] = f(row)
	}
	return xs, ys
}

// principalCoordinates returns a point's coordinate along a cloud's k-th principal axis, from its mean.
// That is 0 where the cloud has no such axis.
func principalCoordinates(ctx context.Context, points cloud.Cloud) (func(point []float64, k int) float64, error) {
	// The first few axes of a subspace this large are all but exact.
	const searched = 32
	axes, err := principal.Leading(ctx, points, searched)
	return func(point []float64, k int) float64 {
		if k >= axes.Directions.Len() {
			return 0
		}
		return floats.Dot(point, axes.Directions.At(k)) - floats.Dot(axes.Mean, axes.Directions.At(k))
	}, err
}

// evenIndices picks at most n of a total, evenly spread.
func evenIndices(total, n int) []int {
	indices := make([]int, min(n, total))
	for i := range indices {
		indices[i] = i * total / len(indices)
	}
	return indices
}
