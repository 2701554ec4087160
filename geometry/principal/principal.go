// Package principal finds the principal axes of large clouds, on all cores and with vector instructions.
package principal

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// blockRows is the number of rows that are worked on together, which stay in the cache.
	blockRows = 256
	// The leading axes are sought on so many points, in so many rounds of subspace iteration. Each
	// round multiplies an axis's share of the subspace by its variance.
	searchRows, searchRounds = 2048, 2
)

// Leading returns the first count principal axes, or as many as the points span. If count is less than
// the dimension, they are approximate: exact within a subspace that holds nearly the most variance
// that one of its size can. The axes' Rest is what lies outside it.
func Leading(ctx context.Context, points cloud.Cloud, count int) (cloud.Axes, error) {
	mean, unit, err := points.Extent()
	if err != nil {
		return cloud.Axes{}, err
	}
	data := centred{points, mean, unit}
	if count >= points.Dim {
		return data.axes(ctx)
	}
	basis, err := data.leadingSubspace(ctx, count)
	if err != nil {
		return cloud.Axes{}, err
	}
	within, outside := cloud.Cloud{Dim: basis.Len()}, 0.0
	for from := 0; from < points.Len(); from += searchRows {
		offsets := data.offsets(from, from+searchRows)
		along, err := dots(ctx, offsets, basis)
		if err != nil {
			return cloud.Axes{}, err
		}
		within.Coords = append(within.Coords, along.Coords...)
		outside += kernel.Dot(offsets.Coords, offsets.Coords) - kernel.Dot(along.Coords, along.Coords)
	}
	axes, err := centred{within, make([]float64, within.Dim), 1}.axes(ctx)
	if err != nil {
		return axes, err
	}
	floats.Scale(unit, axes.Spread)
	axes.Mean = mean
	axes.Rest = unit * math.Sqrt(max(outside, 0)/float64(points.Len()*(points.Dim-basis.Len())))
	axes.Directions, err = dots(ctx, axes.Directions, Transposed(basis))
	return axes, err
}

// centred is a cloud, to be seen from its mean in some unit.
type centred struct {
	points cloud.Cloud
	mean   []float64
	unit   float64
}

func (c centred) offsets(from, to int) cloud.Cloud {
	offsets := c.points.Slice(from, min(to, c.points.Len())).Clone()
	for _, offset := range offsets.Rows() {
		for j, v := range offset {
			offset[j] = (v - c.mean[j]) / c.unit
		}
	}
	return offsets
}

func (c centred) axes(ctx context.Context) (cloud.Axes, error) {
	n, dim := c.points.Len(), c.points.Dim
	sum := make([]float64, dim*dim)
	for from := 0; from < n; from += blockRows {
		columns := Transposed(c.offsets(from, from+blockRows))
		products, err := dots(ctx, columns, columns)
		if err != nil {
			return cloud.Axes{}, err
		}
		kernel.Axpy(sum, 1/float64(n), products.Coords)
	}
	return cloud.AxesOf(c.mean, mat.NewSymDense(dim, sum), c.unit)
}

// leadingSubspace returns an orthonormal basis of at least one vector.
func (c centred) leadingSubspace(ctx context.Context, count int) (cloud.Cloud, error) {
	random := rand.New(rand.NewPCG(1, 1))
	sample := centred{c.points.Subset(searchRows, random), c.mean, c.unit}.offsets(0, searchRows)
	columns := Transposed(sample)
	weights := cloud.New(min(count, sample.Len()), sample.Len())
	for k := range weights.Coords {
		weights.Coords[k] = random.NormFloat64()
	}
	for round := 1; ; round++ {
		basis, err := dots(ctx, weights, columns)
		if err != nil {
			return basis, err
		}
		basis = orthonormal(basis)
		if round == searchRounds {
			return basis, nil
		}
		if weights, err = dots(ctx, basis, sample); err != nil {
			return basis, err
		}
	}
}

// orthonormal is Gram–Schmidt. It drops each vector that adds no direction, and gives the first
// coordinate axis if none does.
func orthonormal(vectors cloud.Cloud) cloud.Cloud {
	const negligible = 1e-12
	basis := cloud.Cloud{Dim: vectors.Dim}
	for _, v := range vectors.Rows() {
		before := floats.Norm(v, 2)
		// A second pass takes out what rounding left.
		for k := range 2 * basis.Len() {
			earlier := basis.At(k % basis.Len())
			kernel.Axpy(v, -kernel.Dot(v, earlier), earlier)
		}
		if after := floats.Norm(v, 2); after > negligible*before {
			floats.Scale(1/after, v)
			basis.Coords = append(basis.Coords, v...)
		}
	}
	if basis.Len() == 0 {
		basis = cloud.New(1, vectors.Dim)
		basis.Coords[0] = 1
	}
	return basis
}

// dots is a·bᵀ.
func dots(ctx context.Context, a, b cloud.Cloud) (cloud.Cloud, error) {
	products, block := cloud.New(a.Len(), b.Len()), kernel.NewBlock(b)
	err := parallel.For(ctx, b.Len(), kernel.Tile, func(_, from, to int) {
		tile := block.Slice(from, to)
		for i := range a.Len() {
			tile.Dots(products.At(i)[from:to], a.At(i))
		}
	})
	return products, err
}

// Transposed has a point for each coordinate, which lists that coordinate of every point.
func Transposed(c cloud.Cloud) cloud.Cloud {
	turned := cloud.New(c.Dim, c.Len())
	for i := range c.Len() {
		for j, v := range c.At(i) {
			turned.Coords[j*turned.Dim+i] = v
		}
	}
	return turned
}
