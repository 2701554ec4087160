package models

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
)

// PlainSampler decodes draws from the prior that the autoencoder was trained under.
const PlainSampler = "plain"

// priorManifest is the prior as a model of its own, which shares the folder's files.
func (m *Manifest) priorManifest() *Manifest {
	prior := *m.Prior
	prior.Format, prior.Files = m.Format, m.Files
	return &prior
}

func checkPrior(a *Autoencoder, prior *Manifest) error {
	switch {
	case prior.Kind == KindDDPM && prior.Dimension >= a.CodeWidth():
		return checkDDPM(prior)
	case prior.Kind == KindRDM && prior.Riemannian != nil && prior.Riemannian.Angles == "" && prior.Riemannian.Space.String() == a.Space.String():
		return checkRDM(prior)
	}
	return errors.New("its prior is not a diffusion on its latent space")
}

// PriorModel returns an autoencoder's diffusion as a model of kind ddpm or rdm, or nil if it has none.
// Closing the autoencoder closes it.
func (m *Model) PriorModel() *Model {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.prior == nil && m.Prior != nil {
		m.prior = InMemory(*m.priorManifest(), m.contents)
		m.prior.Name, m.prior.Device, m.prior.place = m.Name, m.Device, m.place
	}
	return m.prior
}

func newAutoencoderSampler(m *Model, request Request) (*Sampler, error) {
	sampler, err := m.latentSampler(request)
	if err != nil {
		return nil, err
	}
	sampler.then(m.Decode)
	// The decoder is one more network call.
	sampler.Evaluations, sampler.Cost, sampler.dim = sampler.Evaluations+1, sampler.Cost+m.CallCost(), m.Dimension
	return sampler, nil
}

// SampleLatents returns the latent points of an autoencoder's first n samples by its default sampler.
func (m *Model) SampleLatents(ctx context.Context, seed uint64, n int) (cloud.Cloud, error) {
	sampler, err := m.latentSampler(Request{})
	if err != nil {
		return cloud.Cloud{}, err
	}
	sampler.dim = m.Autoencoder.Space.Width()
	return sampler.Sample(ctx, seed, n)
}

// latentSampler draws points of the latent space.
func (m *Model) latentSampler(request Request) (*Sampler, error) {
	prior, plain := m.PriorModel(), strings.EqualFold(request.Sampler, PlainSampler)
	switch {
	case prior != nil && !plain:
		sampler, err := prior.NewSampler(request)
		if bad, ok := errors.AsType[*RequestError](err); ok && bad.Param == "sampler" {
			return nil, badRequest("sampler", "%s, or %s to leave the diffusion out", bad.Problem, PlainSampler)
		} else if err != nil || prior.Kind == KindRDM {
			return sampler, err
		}
		sampler.then(func(embedded cloud.Cloud) (cloud.Cloud, error) { return m.Autoencoder.Project(embedded), nil })
		return sampler, nil
	case request.Sampler != "" && !plain:
		return nil, badRequest("sampler", "must be %s for a model without a diffusion", PlainSampler)
	case request.Steps != 0:
		return nil, badRequest("steps", "does not apply to the plain prior")
	case request.Start != 0:
		return nil, badRequest("start", "does not apply to the plain prior")
	}
	run := func(ctx context.Context, seed uint64, first, n int, _ observer) (cloud.Cloud, error) {
		return m.Autoencoder.SamplePrior(diffusion.Streams(seed, first, n)), ctx.Err()
	}
	return &Sampler{Name: PlainSampler, run: run, express: func(points cloud.Cloud) (cloud.Cloud, error) { return points, nil }}, nil
}

// ambientFloor is the noise level at which a DDPM's density is taken, as a share of the latents' spread.
// Lower, the bound would pay for errors across the tube that the projection removes anyway.
const ambientFloor = 0.05

// PriorGain is log p(z) under the diffusion less that under the plain prior, at each latent point.
// For an rdm it is exact. For a ddpm it is random, with a mean that is a lower bound; point i uses streams[i].
func (m *Model) PriorGain(ctx context.Context, points cloud.Cloud, streams []*rand.Rand, progress func(stage string, done float64)) (gain []float64, err error) {
	switch prior := m.PriorModel(); {
	case prior == nil:
		return nil, fmt.Errorf("%s has no diffusion prior", m.Name)
	case prior.Kind == KindRDM:
		var whole riemann.Model
		if whole, _, err = prior.Diffusion(); err == nil {
			gain, err = whole.LogLikelihood(ctx, points, riemann.Tolerance, progress)
		}
	default:
		ambient := latent.AmbientPrior{Latent: m.Autoencoder.Latent, Center: prior.Center, Scale: prior.Scale, Floor: ambientFloor}
		if blocks := m.Autoencoder.Blocks(); m.Autoencoder.Family == latent.VonMisesFisher {
			ambient.Floor *= blocks[0].Radius() / (prior.Scale * math.Sqrt(float64(blocks[0].To)))
		}
		if ambient.Denoiser, err = prior.Denoiser(); err == nil {
			gain, err = ambient.LogBound(ctx, points, streams)
		}
	}
	if err == nil {
		floats.Sub(gain, m.Autoencoder.LogPrior(points))
	}
	return gain, err
}
