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
	// Rest is the root mean square spread along the other directions, where only some are listed.
	Rest float64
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

// Extent returns the mean, and the largest offset from it in any coordinate. Working in units of that
// keeps squares within float64's range. It fails for an empty cloud and for coordinates that are not finite.
func (c Cloud) Extent() (mean []float64, unit float64, err error) {
	if c.Len() == 0 {
		return nil, 0, errors.New("the cloud has no points")
	}
	mean, unit = c.Mean(), math.SmallestNonzeroFloat64
	for i := range c.Len() {
		for j, v := range c.At(i) {
			unit = max(unit, math.Abs(v-mean[j]))
		}
	}
	if math.IsNaN(unit) || math.IsInf(unit, 0) {
		return nil, 0, errors.New("the cloud has a coordinate that is not finite")
	}
	return mean, unit, nil
}

// PrincipalAxes diagonalises the covariance Σ (x − mean)(x − mean)ᵀ / n.
// It fails as Extent does. Package principal is quicker on large clouds.
func (c Cloud) PrincipalAxes() (Axes, error) {
	n := c.Len()
	mean, unit, err := c.Extent()
	if err != nil {
		return Axes{}, err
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
	return AxesOf(mean, covariance, unit)
}

// AxesOf diagonalises a covariance that is given in units of unit².
func AxesOf(mean []float64, covariance *mat.SymDense, unit float64) (Axes, error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(covariance, true) {
		return Axes{}, errors.New("the cloud's covariance could not be diagonalised")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	variances := eigen.Values(nil)
	dim := len(variances)
	axes := Axes{Mean: mean, Spread: make([]float64, dim), Directions: New(dim, dim)}
	for k := range dim {
		axes.Spread[k] = unit * math.Sqrt(max(variances[dim-1-k], 0))
		mat.Col(axes.Directions.At(k), dim-1-k, &vectors)
	}
	return axes, nil
}

// Spreads holds each column's standard deviation.
func (c Cloud) Spreads() []float64 {
	mean, all := c.Mean(), make([]float64, c.Dim)
	for i := range c.Len() {
		for j, v := range c.At(i) {
			all[j] += (v - mean[j]) * (v - mean[j])
		}
	}
	for j, sum := range all {
		all[j] = math.Sqrt(sum / float64(c.Len()))
	}
	return all
}
