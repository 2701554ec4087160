package dimension

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/principal"
	"github.com/tubular/tubular/internal/kernel"
)

// centred moves the points to their mean, in place.
func centred(points cloud.Cloud) cloud.Cloud {
	sum := make([]float64, points.Dim)
	for i := range points.Len() {
		kernel.Axpy(sum, 1, points.At(i))
	}
	for i := range points.Len() {
		kernel.Axpy(points.At(i), -1/float64(points.Len()), sum)
	}
	return points
}

// gram holds the dot product of every two points.
func gram(points cloud.Cloud) cloud.Cloud {
	n := points.Len()
	products, block := cloud.New(n, n), kernel.NewBlock(points)
	for from := 0; from < n; from += kernel.Tile {
		to := min(n, from+kernel.Tile)
		tile := block.Slice(from, to)
		for i := from; i < n; i++ {
			tile.Dots(products.At(i)[from:to], points.At(i))
		}
	}
	for i := range n {
		for j := range i {
			products.At(j)[i] = products.At(i)[j]
		}
	}
	return products
}

// spectrum lists the variances along the points' principal axes, largest first. It overwrites the points.
func spectrum(points cloud.Cloud) []float64 {
	n := points.Len()
	points = centred(points)
	if points.Dim < n {
		points = principal.Transposed(points)
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(points.Len(), gram(points).Coords), false) {
		return make([]float64, min(n-1, points.Len()))
	}
	variances := eigen.Values(nil)
	slices.Reverse(variances)
	floats.Scale(1/float64(n-1), variances)
	return variances[:min(n-1, len(variances))]
}

// concentration estimates tr(Σ²)/tr(Σ)² for the covariance Σ of four or more points, which it overwrites.
// That is the mean squared cosine between two of their chords, and 1/d where they fill d dimensions evenly.
// U-centring the Gram matrix leaves tr(Σ²) unbiased even among far fewer points than d: see Székely and Rizzo,
// "Partial distance correlation with methods for dissimilarities".
func concentration(points cloud.Cloud) float64 {
	products, n := gram(centred(points)), float64(points.Len())
	trace, squares := 0.0, 0.0
	for i := range points.Len() {
		trace += products.At(i)[i]
	}
	if trace == 0 {
		return 1
	}
	for i := range points.Len() {
		for j, product := range products.At(i)[:i] {
			// Each row of a centred Gram matrix sums to 0, and so to minus its diagonal without that.
			u := product + (products.At(i)[i]+products.At(j)[j])/(n-2) - trace/((n-1)*(n-2))
			squares += 2 * u * u
		}
	}
	variance := trace / (n - 1)
	return squares / (n * (n - 3)) / (variance * variance)
}

func medianOf[Item any](items []Item, value func(Item) float64) float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return median(values)
}

// median sorts the values, of which there is at least one.
func median(values []float64) float64 {
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}
