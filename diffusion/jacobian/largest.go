package jacobian

import (
	"context"
	"errors"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// LanczosSteps is the most products that Largest takes. An eigenvalue of 2, over any others from 0 to 1,
// grows beside them by Chebyshev's T₅(3) = 3363, which is enough to find it among 12,288.
const LanczosSteps = 6

// Largest finds the largest eigenvalue of each Jacobian by Lanczos's method. It is exact where J has fewer
// than LanczosSteps distinct eigenvalues besides 0, and else a little low. A network's Jacobian is not quite
// symmetric, and the value is then that of its symmetric part. Each point needs a stream.
func (j *Jacobians) Largest(streams []*rand.Rand) ([]float64, error) {
	next := normals(streams, j.x.Dim)
	var krylov basis
	var products []cloud.Cloud
	for step := range min(LanczosSteps, j.x.Dim) {
		krylov = krylov.extend(next)
		product, err := j.Times(krylov[step])
		if err != nil {
			return nil, err
		}
		products, next = append(products, product), product.Clone()
	}
	largest, within := make([]float64, j.x.Len()), mat.NewSymDense(len(krylov), nil)
	var eigen mat.EigenSym
	for i := range largest {
		for a := range krylov {
			for b := range a + 1 {
				both := kernel.Dot(krylov[a].At(i), products[b].At(i)) + kernel.Dot(krylov[b].At(i), products[a].At(i))
				within.SetSym(a, b, both/2)
			}
		}
		if !eigen.Factorize(within, false) {
			return nil, errors.New("the denoiser's Jacobian could not be diagonalised")
		}
		largest[i] = eigen.RawValues()[len(krylov)-1]
	}
	return largest, nil
}

// Stretches adds noise of level sigma to each clean point, and gives the largest eigenvalue there: the most
// by which the denoiser pulls neighbours apart. A point has the same noise, scaled, at every level.
func Stretches(ctx context.Context, denoiser diffusion.Denoiser, clean cloud.Cloud, sigma float64, seed uint64) ([]float64, error) {
	stretches := make([]float64, clean.Len())
	err := inBlocks(clean, seed, func(first int, block cloud.Cloud, streams []*rand.Rand) error {
		j, err := At(ctx, denoiser, noised(block, sigma, streams), sigma)
		if err != nil {
			return err
		}
		largest, err := j.Largest(streams)
		copy(stretches[first:], largest)
		return err
	})
	return stretches, err
}
