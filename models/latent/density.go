package latent

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

func (m *model) DensityMethod() (models.DensityMethod, error) {
	if m.design.Family != latent.Deterministic {
		return models.LowerBound, nil
	}
	if _, ok := m.prior.(models.Curved); ok {
		return models.OfLatent, nil
	}
	return "", fmt.Errorf("%s is a plain autoencoder without an rdm prior, so has no density; "+
		"train with --kind vae, svae or mvae", m.Name)
}

func (m *model) DensityCost(draws int) models.Cost {
	cost := models.Cost(draws+1) * m.CallCost()
	if m.prior != nil {
		cost += models.LikelihoodCost(m.prior)
	}
	return cost
}

func (m *model) LogDensities(ctx context.Context, rows cloud.Cloud, draws int, seed uint64) (none models.Densities, _ error) {
	method, err := m.DensityMethod()
	if err != nil {
		return none, err
	}
	if method == models.LowerBound {
		return m.lowerBounds(ctx, rows, draws, seed)
	}
	posteriors, err := m.Encode(rows)
	if err != nil {
		return none, err
	}
	return m.prior.(models.Curved).LogDensities(ctx, posteriors.Centres, draws, seed)
}

func (m *model) lowerBounds(ctx context.Context, rows cloud.Cloud, draws int, seed uint64) (d models.Densities, _ error) {
	bounds, err := m.bound(ctx, rows, draws, seed, nil)
	if err != nil {
		return d, err
	}
	d = models.Densities{LogDensity: bounds.LogLikelihood, ELBO: bounds.ELBO, KL: bounds.KL}
	if m.prior == nil || rows.Len() > models.MostGains {
		return d, nil
	}
	picked, gains, err := m.someGains(ctx, bounds.Resampled, seed, nil)
	if err != nil {
		return d, err
	}
	d.Diffusion = make([]float64, len(picked))
	for k, row := range picked {
		d.Diffusion[row] = d.LogDensity[row] + gains[k]
	}
	return d, nil
}

// someGains is log p(z) under the diffusion less that under the plain prior, at up to MostGains of the
// latents, picked at random.
func (m *model) someGains(
	ctx context.Context, latents cloud.Cloud, seed uint64, progress func(string, float64),
) (picked []int, gains []float64, err error) {
	picked = diffusion.Stream(seed, -2).Perm(latents.Len())[:min(latents.Len(), models.MostGains)]
	points := latents.Pick(picked)
	if gains, err = m.priorLogDensity(ctx, points, diffusion.Streams(seed, latents.Len(), len(picked)), progress); err != nil {
		return nil, nil, err
	}
	floats.Sub(gains, m.design.LogPrior(points))
	return picked, gains, nil
}

// ambientFloor is the noise level at which a DDPM's density is taken, as a share of the latents' spread.
// Lower, the bound would pay for errors across the tube that the projection removes anyway.
const ambientFloor = 0.05

// priorLogDensity is exact for a curved prior. For a flat one it is random, with a mean that is a lower
// bound; point i uses streams[i].
func (m *model) priorLogDensity(
	ctx context.Context, points cloud.Cloud, streams []*rand.Rand, progress func(string, float64),
) ([]float64, error) {
	if curved, ok := m.prior.(models.Curved); ok {
		whole, _, err := curved.Diffusion()
		if err != nil {
			return nil, err
		}
		return whole.LogLikelihood(ctx, points, riemann.Tolerance, progress)
	}
	denoiser, err := m.prior.(models.Flat).Denoiser()
	if err != nil {
		return nil, err
	}
	units := m.prior.Schema().Units
	ambient := latent.AmbientPrior{
		Latent: m.design.Latent, Denoiser: denoiser, Center: units.Center,
		Scale: units.Scale, Floor: ambientFloor,
	}
	if m.design.Family == latent.VonMisesFisher {
		sphere := m.design.Blocks()[0]
		ambient.Floor *= sphere.Radius() / (units.Scale * math.Sqrt(float64(sphere.To)))
	}
	return ambient.LogBound(ctx, points, streams)
}
