package patch

import (
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// posterior is the uncertainty of a patch's heights, in units of the variance of a residual.
type posterior struct {
	// system factorises the inverse covariance of each height's own coefficients. Its right-hand
	// sides are Xᵀy for each height, and then XᵀX·round for each.
	system
	// round holds the terms that the roundness multiplies, and leftover what of them remains once
	// the other coefficients have absorbed all they can.
	round, leftover          cloud.Cloud
	roundness, roundVariance float64
	extra, projection        []float64
}

func newPosterior(terms, codim int) *posterior {
	return &posterior{
		system: newSystem(terms, 2*codim), round: cloud.New(codim, terms), leftover: cloud.New(codim, terms),
		extra: make([]float64, blockSize), projection: make([]float64, blockSize),
	}
}

// solveHeights sets the posterior mean, after factorise.
func (s *posterior) solveHeights(heights cloud.Cloud) {
	for side := range heights.Len() {
		leftover := s.leftover.At(side)
		s.solve(heights.At(side), side)
		s.solve(leftover, heights.Len()+side)
		for j, v := range s.round.At(side) {
			leftover[j] = v - leftover[j]
		}
		kernel.Axpy(heights.At(side), s.roundness, leftover)
	}
}

// variances sets dst[i] to the variance of the linear function of a height whose weights are column
// i of a matrix with rows as long as dst. It overwrites the matrix.
func (s *posterior) variances(dst, columns []float64) {
	extra, projection := s.extra[:len(dst)], s.projection[:len(dst)]
	clear(extra)
	for side := range s.leftover.Len() {
		clear(projection)
		kernel.Combine(projection, s.leftover.At(side), columns, len(dst))
		kernel.AddSquares(extra, projection)
	}
	s.quadraticForms(dst, columns)
	kernel.Axpy(dst, s.roundVariance, extra)
}

// fitRoundness finds the roundness after factorise, given y·y, y·Xround and ‖Xround‖² summed over
// the heights. It returns the part of the deviance that the residuals and the roundness make.
func (s *posterior) fitRoundness(yy, yr, rr, variance float64) float64 {
	codim := s.round.Len()
	for j := range s.size {
		sides := s.row(j)[s.size:]
		for h, y := range sides[:codim] {
			r := sides[codim+h]
			yy, yr, rr = yy-y*y, yr-y*r, rr-r*r
		}
	}
	prior := variance / square(roundDeviation)
	s.roundVariance = 1 / (max(rr, 0) + prior)
	s.roundness = (yr + prior*roundMean) * s.roundVariance
	return (yy-square(s.roundness)/s.roundVariance)/variance - math.Log(prior*s.roundVariance)
}
