package dimension

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/principal"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

// In many dimensions no neighbourhood is small, and curvature's variances close the gap after the tangents'.
// But curvature is a function of the tangents. So directions are taken one at a time, each the widest of what
// a quadratic in the earlier ones leaves unexplained. Those variances drop once the tangents are all in.

const (
	// A fit has pointsPerTerm points for each term, or at least fewestPerTerm.
	pointsPerTerm, fewestPerTerm = 3, 1.5
	// The work grows as the sixth power of the directions, and is about a second for mostUnbent.
	mostUnbent = 48
	// Patches are fitted until they hold patchedPoints in all, or number mostPatches.
	patchedPoints, mostPatches = 5000, 16
	// Fewer points than fewestToUnbend give patches that overlap, and so share their chance gaps.
	fewestToUnbend = 800
)

// leastUnbentDrop is the log of the least drop that counts, as leastDrop is. A power law drops by about 2/dim.
func leastUnbentDrop(dim int) float64 { return 0.12 + 3.5/float64(dim) }

// unbentGap finds the deepest drop in the variances of curved patches, near the dimension that a fine reading shows.
// The last quarter of the span's directions drop whatever the dimension.
func (s *space) unbentGap(ctx context.Context, fine reading, span int) (gap, error) {
	const spare = 3
	count := min(span, mostUnbent, int(min(1.2*fine.spread, 2*fine.growth))+spare)
	for fewestPerTerm*float64(quadraticTerms(count)) > float64(s.len()) {
		count--
	}
	fewest := max(leastUnbent, int(fine.growth/mostGrowth))
	if fine.growth < leastUnbent || count <= fewest+1 || s.len() < fewestToUnbend {
		return gap{}, nil
	}
	members := min(s.len()-1, pointsPerTerm*quadraticTerms(count))
	near, err := s.search(ctx, min(mostPatches, max(1, patchedPoints/members)), 1, members, func(float64) {})
	if err != nil {
		return gap{}, err
	}
	spectra, failures := make([][]float64, len(near)), make([]error, len(near))
	err = parallel.For(ctx, len(near), 1, func(_, i, _ int) {
		var points cloud.Cloud
		points, failures[i] = s.gather(near[i].levels[0], members)
		spectra[i] = unbentSpectrum(ctx, points, count)
	})
	if err := errors.Join(append(failures, err)...); err != nil {
		return gap{}, err
	}
	drops := profile(spectra)
	typical, best := median(slices.Clone(drops)), gap{clarity: 1}
	for dim := fewest; dim < count; dim++ {
		clarity := drops[dim-1] / leastUnbentDrop(dim)
		if fine.doubts(float64(dim)) && 4*dim > 3*span {
			break
		}
		if clarity > best.clarity && drops[dim-1] > standOut*typical && !beforeThinTangent(drops, dim, span) {
			best = gap{dim, clarity}
		}
	}
	return best, nil
}

// quadraticTerms counts those of a quadratic in so many coordinates.
func quadraticTerms(dim int) int { return (dim + 1) * (dim + 2) / 2 }

// An unbending is a growing least-squares fit of a neighbourhood's columns, by Cholesky's method.
type unbending struct {
	// columns holds the centred points, column after column, and coordinates the directions taken so far.
	columns     kernel.Block
	points      kernel.Block
	coordinates [][]float64
	// tiles holds the terms' values at the points, kernel.Tile terms to a block, and loose the terms after those.
	tiles []kernel.Block
	loose [][]float64
	// factor is the lower triangle whose square is the terms' Gram matrix.
	factor [][]float64
	// explained holds each orthonormal term's products with the columns, and residual the scatter that they leave.
	explained []float64
	residual  cloud.Cloud
}

// unbentSpectrum lists the variances of the first count directions. It overwrites the points, of which there are
// more than quadraticTerms(count − 1).
func unbentSpectrum(ctx context.Context, points cloud.Cloud, count int) []float64 {
	columns := principal.Transposed(centred(points))
	u := unbending{columns: kernel.NewBlock(columns), points: kernel.NewBlock(points), residual: gram(columns)}
	u.addTerms([][]float64{slices.Repeat([]float64{1}, points.Len())})
	variances := make([]float64, count)
	for j := 0; j < count && ctx.Err() == nil; j++ {
		direction, scatter := leadingAxis(u.residual)
		variances[j] = scatter / float64(points.Len()-len(u.factor))
		if j == count-1 || !(variances[j] > roundingShare*variances[0]) {
			break
		}
		coordinate := make([]float64, points.Len())
		u.points.Dots(coordinate, direction)
		u.coordinates = append(u.coordinates, coordinate)
		terms := [][]float64{coordinate}
		for _, other := range u.coordinates {
			terms = append(terms, floats.MulTo(make([]float64, len(other)), coordinate, other))
		}
		u.addTerms(terms)
	}
	return variances
}

func (u *unbending) addTerms(terms [][]float64) {
	rows := make([][]float64, len(terms))
	for k, tile := range u.tiles {
		for i, term := range terms {
			rows[i] = append(rows[i], make([]float64, kernel.Tile)...)
			tile.Dots(rows[i][k*kernel.Tile:], term)
		}
	}
	for i, term := range terms {
		row := rows[i]
		for _, other := range u.loose {
			row = append(row, kernel.Dot(term, other))
		}
		u.addTerm(term, row)
	}
	for ; len(u.loose) >= kernel.Tile; u.loose = u.loose[kernel.Tile:] {
		u.tiles = append(u.tiles, kernel.BlockOf(kernel.Tile, len(terms[0]), func(i int) []float64 { return u.loose[i] }))
	}
}

// addTerm takes a term's products with the earlier ones. It passes over a term that they already span.
func (u *unbending) addTerm(term, products []float64) {
	for k := range products {
		products[k] = (products[k] - kernel.Dot(products[:k], u.factor[k])) / u.factor[k][k]
	}
	length := kernel.Dot(term, term)
	left := length - kernel.Dot(products, products)
	if !(left > dependentShare*length) {
		return
	}
	pivot, width := math.Sqrt(left), u.columns.Len()
	explained, earlier := make([]float64, width), make([]float64, width)
	u.columns.Dots(explained, term)
	kernel.Combine(earlier, products, u.explained, width)
	floats.Sub(explained, earlier)
	floats.Scale(1/pivot, explained)
	for j, v := range explained {
		kernel.Axpy(u.residual.At(j), -v, explained)
	}
	u.factor, u.loose = append(u.factor, append(products, pivot)), append(u.loose, term)
	u.explained = append(u.explained, explained...)
}

// leadingAxis is the power method on a scatter matrix. Among nearly equal variances any direction serves.
func leadingAxis(scatter cloud.Cloud) (direction []float64, value float64) {
	const rounds = 60
	widest := 0
	for j := range scatter.Dim {
		if scatter.At(j)[j] > scatter.At(widest)[widest] {
			widest = j
		}
	}
	direction, next := slices.Clone(scatter.At(widest)), make([]float64, scatter.Dim)
	for range rounds {
		value = floats.Norm(direction, 2)
		if value == 0 {
			return direction, 0
		}
		clear(next)
		floats.Scale(1/value, direction)
		kernel.Combine(next, direction, scatter.Coords, scatter.Dim)
		direction, next = next, direction
	}
	return next, floats.Norm(direction, 2)
}
