package tube

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/principal"
	"github.com/tubular/tubular/internal/kernel"
)

// pathsAnAxis keeps the regression's own error below the variance that it explains.
const pathsAnAxis = 3

// gaussianOfPaths is the Gaussian of at most the given rank whose flow best takes the paths' noise z to their waypoints x at
// the level sigma.
//
// For data of covariance C, x = mean + (C + σ²)^½·z, so the drift x − σ·z lies along C's leading axes, and is linear in z.
// The law of z is known exactly, so regressing on it removes most of the chance that the samples' own moments would have.
func gaussianOfPaths(ctx context.Context, p paths, sigma float64, rank int) (diffusion.Gaussian, error) {
	n, dim := p.count(), p.samples.Dim
	drift := p.waypoints.Clone()
	floats.AddScaled(drift.Coords, -sigma, p.noise.Coords)
	axes, err := principal.Leading(ctx, drift, max(1, min(rank, n/pathsAnAxis)))
	if err != nil {
		return diffusion.Gaussian{}, err
	}
	rank = axes.Directions.Len()
	along, noise := project(p.waypoints, axes.Directions), project(p.noise, axes.Directions)
	offset, covariance, err := regressOnNoise(along, noise)
	if err != nil {
		return diffusion.Gaussian{}, err
	}
	within, err := cloud.AxesOf(offset, covariance, 1)
	if err != nil {
		return diffusion.Gaussian{}, err
	}
	gaussian := diffusion.Gaussian{Mean: axes.Mean, Factors: [][]float64{}}
	for k := range rank {
		direction := axes.Directions.At(k)
		floats.AddScaled(gaussian.Mean, offset[k]-floats.Dot(gaussian.Mean, direction), direction)
	}
	if rank < dim {
		widening := scatterOutside(p.waypoints, along) / scatterOutside(p.noise, noise)
		gaussian.Spread = math.Sqrt(max(0, widening-sigma*sigma))
	}
	for k, spread := range within.Spread {
		variance := spread*spread - sigma*sigma - gaussian.Spread*gaussian.Spread
		if variance <= 0 {
			break
		}
		factor := make([]float64, dim)
		for j, share := range within.Directions.At(k) {
			floats.AddScaled(factor, share*math.Sqrt(variance), axes.Directions.At(j))
		}
		gaussian.Factors = append(gaussian.Factors, factor)
	}
	return gaussian, nil
}

// regressOnNoise fits y = offset + Bᵀ·z + residual, and returns y's mean and covariance for standard normal z.
func regressOnNoise(y, z cloud.Cloud) (offset []float64, covariance *mat.SymDense, err error) {
	n, rank := y.Len(), y.Dim
	design, answers := mat.NewDense(n, rank+1, nil), mat.NewDense(n, rank, y.Coords)
	for i := range n {
		copy(design.RawRowView(i), z.At(i))
		design.Set(i, rank, 1)
	}
	var fit, residuals mat.Dense
	if err := fit.Solve(design, answers); err != nil {
		return nil, nil, err
	}
	residuals.Mul(design, &fit)
	residuals.Sub(&residuals, answers)
	covariance = mat.NewSymDense(rank, nil)
	covariance.SymOuterK(1, fit.Slice(0, rank, 0, rank).T())
	covariance.SymRankK(covariance, 1/float64(n-rank-1), residuals.T())
	return fit.RawRowView(rank), covariance, nil
}

// project gives the points' coordinates along orthonormal directions.
func project(points, directions cloud.Cloud) cloud.Cloud {
	along, block := cloud.New(points.Len(), directions.Len()), kernel.NewBlock(directions)
	for i := range points.Len() {
		block.Dots(along.At(i), points.At(i))
	}
	return along
}

// scatterOutside is the part of the points' variance that their projection lacks.
func scatterOutside(points, projected cloud.Cloud) float64 {
	whole, within := radius(points), radius(projected)
	return whole*whole - within*within
}

// carry writes where a Gaussian's own flow takes the standard noise z by the level sigma: mean + (C + σ²)^½·z.
// The factors must be orthogonal.
func carry(dst []float64, g diffusion.Gaussian, z []float64, sigma float64) {
	spread := math.Hypot(g.Spread, sigma)
	floats.AddScaledTo(dst, g.Mean, spread, z)
	for _, factor := range g.Factors {
		variance := kernel.Dot(factor, factor)
		floats.AddScaled(dst, kernel.Dot(factor, z)/(math.Sqrt(variance+spread*spread)+spread), factor)
	}
}
