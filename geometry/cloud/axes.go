package cloud

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Axes are the principal axes of a cloud: the Gaussian with its mean and covariance.
type Axes struct {
	Mean []float64
	// Spread holds the standard deviation along each direction, largest first.
	Spread []float64
	// Directions holds one unit vector for each spread.
	Directions Cloud
}

// Mean is the centroid. It sums offsets from the first point, so that a constant
// column comes back exactly and data far from the origin keeps its digits.
func (c Cloud) Mean() []float64 {
	mean := make([]float64, c.Dim)
	n := c.Len()
	if n == 0 {
		return mean
	}
	first := c.At(0)
	for i := range n {
		for j, v := range c.At(i) {
			mean[j] += (v - first[j]) / float64(n)
		}
	}
	floats.Add(mean, first)
	return mean
}

// PrincipalAxes diagonalises the covariance Σ (x − mean)(x − mean)ᵀ / n.
// It fails for an empty cloud and for coordinates that are not finite.
func (c Cloud) PrincipalAxes() (Axes, error) {
	n := c.Len()
	if n == 0 {
		return Axes{}, errors.New("the cloud has no points")
	}
	mean := c.Mean()
	// Working in units of the largest offset keeps the squares within float64's range.
	unit := math.SmallestNonzeroFloat64
	for i := range n {
		for j, v := range c.At(i) {
			unit = max(unit, math.Abs(v-mean[j]))
		}
	}
	if math.IsNaN(unit) || math.IsInf(unit, 0) {
		return Axes{}, errors.New("the cloud has a coordinate that is not finite")
	}
	const blockRows = 512
	covariance := mat.NewSymDense(c.Dim, nil)
	block := make([]float64, min(n, blockRows)*c.Dim)
	for from := 0; from < n; from += blockRows {
		part := c.Slice(from, min(from+blockRows, n))
		for k, v := range part.Coords {
			block[k] = (v - mean[k%c.Dim]) / unit
		}
		offsets := mat.NewDense(part.Len(), c.Dim, block[:len(part.Coords)])
		covariance.SymRankK(covariance, 1/float64(n), offsets.T())
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(covariance, true) {
		return Axes{}, errors.New("the cloud's covariance could not be diagonalised")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	variances := eigen.Values(nil)
	axes := Axes{Mean: mean, Spread: make([]float64, c.Dim), Directions: New(c.Dim, c.Dim)}
	for k := range c.Dim {
		axes.Spread[k] = unit * math.Sqrt(max(variances[c.Dim-1-k], 0))
		mat.Col(axes.Directions.At(k), c.Dim-1-k, &vectors)
	}
	return axes, nil
}
