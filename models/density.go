package models

import (
	"context"
	"fmt"
	"slices"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

// DefaultDraws is the usual number of importance samples in an autoencoder's bounds, and MostGains the
// most rows whose latents' density under its diffusion is found.
const DefaultDraws, MostGains = 500, 1000

// A DensityMethod says what a model's log-densities are.
type DensityMethod string

const (
	// Exact is a Riemannian diffusion's own density, by its ODE.
	Exact DensityMethod = "exact"
	// LowerBound is a variational autoencoder's importance-weighted bound.
	LowerBound DensityMethod = "lower-bound"
	// OfLatent is the exact density of a row's latent point, under a plain autoencoder's Riemannian prior.
	OfLatent DensityMethod = "latent"
)

// DensityMethod fails for a model that has no density.
func (m *Model) DensityMethod() (DensityMethod, error) {
	switch {
	case m.Kind == KindRDM:
		return Exact, nil
	case m.Autoencoder == nil:
		return "", fmt.Errorf("%s is a ddpm, and a flat model of a thin shape has no density; measure distances to the shape instead, or train with --kind rdm", m.Name)
	case m.Autoencoder.Family != latent.Deterministic:
		return LowerBound, nil
	case m.Prior != nil && m.Prior.Kind == KindRDM:
		return OfLatent, nil
	}
	return "", fmt.Errorf("%s is a plain autoencoder without an rdm prior, so has no density; train with --kind vae, svae or mvae", m.Name)
}

// Densities hold a number in nats for each row.
type Densities struct {
	LogDensity []float64
	// ELBO and KL come with a LowerBound. So does Diffusion, the bound with the diffusion in place of the
	// plain prior, if there is one and there are at most MostGains rows.
	ELBO, KL, Diffusion []float64
}

// LogDensities applies the model's DensityMethod to points of its manifold, or to an autoencoder's data.
func (m *Model) LogDensities(ctx context.Context, points cloud.Cloud, draws int, seed uint64) (d Densities, err error) {
	method, err := m.DensityMethod()
	switch method {
	case Exact:
		var whole riemann.Model
		if whole, _, err = m.Diffusion(); err == nil {
			d.LogDensity, err = whole.LogLikelihood(ctx, points, riemann.Tolerance, nil)
		}
	case OfLatent:
		var posteriors Posteriors
		if posteriors, err = m.Encode(points); err == nil {
			return m.PriorModel().LogDensities(ctx, posteriors.Centres, draws, seed)
		}
	case LowerBound:
		return m.lowerBounds(ctx, points, draws, seed)
	}
	return d, err
}

func (m *Model) lowerBounds(ctx context.Context, data cloud.Cloud, draws int, seed uint64) (Densities, error) {
	bounds, err := m.Bound(ctx, m.Autoencoder.Observed(data, seed), draws, seed, nil)
	if err != nil {
		return Densities{}, err
	}
	d := Densities{LogDensity: bounds.LogLikelihood, ELBO: bounds.ELBO, KL: bounds.KL}
	if m.Prior == nil || data.Len() > MostGains {
		return d, nil
	}
	rows, gains, err := m.SomeGains(ctx, bounds.Resampled, seed, nil)
	if err != nil {
		return Densities{}, err
	}
	d.Diffusion = make([]float64, len(rows))
	for k, row := range rows {
		d.Diffusion[row] = d.LogDensity[row] + gains[k]
	}
	return d, nil
}

// Observed is a copy of the data as the likelihood sees it.
func (a Autoencoder) Observed(data cloud.Cloud, seed uint64) cloud.Cloud {
	observed, random := cloud.New(data.Len(), data.Dim), diffusion.Stream(seed, -1)
	for i := range data.Len() {
		a.Observe(observed.At(i), data.At(i), random)
	}
	return observed
}

// SomeGains is PriorGain at up to MostGains of the latents, picked at random.
func (m *Model) SomeGains(ctx context.Context, latents cloud.Cloud, seed uint64, progress func(stage string, done float64)) (rows []int, gains []float64, err error) {
	rows = diffusion.Stream(seed, -2).Perm(latents.Len())[:min(latents.Len(), MostGains)]
	gains, err = m.PriorGain(ctx, latents.Pick(rows), diffusion.Streams(seed, latents.Len(), len(rows)), progress)
	return rows, gains, err
}

// Check refuses rows that a Bernoulli likelihood cannot take as chances.
func (l Likelihood) Check(table *pointfile.Table) error {
	values := table.Points.Coords
	if k := slices.IndexFunc(values, func(v float64) bool { return v < 0 || v > 1 }); l == Bernoulli && k >= 0 {
		return fmt.Errorf("%s holds %g, and a Bernoulli likelihood needs numbers from 0 to 1; rescale them, or train with --pixels HxW or --likelihood squared", table.Where(k/table.Points.Dim), values[k])
	}
	return nil
}
