package latent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

// PlainSampler decodes draws from the prior that the autoencoder was trained under.
const PlainSampler = "plain"

// openPrior takes a flat diffusion round the latents' codes, or a curved one on their own space.
func (m *model) openPrior(manifest models.Manifest) error {
	opened, err := m.Nested(manifest, "prior").Open()
	if err != nil {
		return err
	}
	switch prior := opened.(type) {
	case models.Flat:
		if manifest.Dimension >= m.design.CodeWidth() {
			m.prior = prior
		}
	case models.Curved:
		if units := prior.Schema().Curved; units.Angles == "" && units.Space.String() == m.design.Space.String() {
			m.prior = prior
		}
	}
	if m.prior == nil {
		return errors.New("its prior is not a diffusion on its latent space")
	}
	return nil
}

func (m *model) Samplers() (names []string) {
	if m.prior != nil {
		names = m.prior.Samplers()
	}
	if m.classes != nil && !slices.Contains(names, classSampler) {
		names = slices.Insert(names, 0, classSampler)
	}
	return append(names, PlainSampler)
}

func (m *model) NewSampler(request models.Request) (*models.Sampler, error) {
	return m.decoded(m.latentSampler(request))
}

// decoded makes a sampler of latent points one of data.
func (m *model) decoded(sampler *models.Sampler, err error) (*models.Sampler, error) {
	if err != nil {
		return nil, err
	}
	sampler.Then(m.Decode, m.Dimension)
	// The decoder is one more network call.
	sampler.Evaluations++
	sampler.Cost += m.CallCost()
	return sampler, nil
}

func (m *model) SampleLatents(ctx context.Context, seed uint64, n int) (cloud.Cloud, error) {
	sampler, err := m.latentSampler(models.Request{})
	if err != nil {
		return cloud.Cloud{}, err
	}
	return sampler.Sample(ctx, seed, n)
}

// latentSampler draws points of the latent space.
func (m *model) latentSampler(request models.Request) (*models.Sampler, error) {
	isDefault := request.Sampler == "" && request.Start == 0
	if m.classes != nil && (isDefault || strings.EqualFold(request.Sampler, classSampler)) {
		return m.classSampler(request, m.classes.Counts)
	}
	if m.prior == nil || strings.EqualFold(request.Sampler, PlainSampler) {
		return m.plainSampler(request)
	}
	sampler, err := m.prior.NewSampler(request)
	if bad, ok := errors.AsType[*models.RequestError](err); ok && bad.Param == "sampler" {
		return nil, models.BadRequest("sampler", "%s, or %s to leave the diffusion out", bad.Problem, PlainSampler)
	}
	if _, isFlat := m.prior.(models.Flat); isFlat && err == nil {
		project := func(embedded cloud.Cloud) (cloud.Cloud, error) { return m.design.Project(embedded), nil }
		sampler.Then(project, m.design.Space.Width())
	}
	return sampler, err
}

func (m *model) plainSampler(request models.Request) (*models.Sampler, error) {
	switch {
	case request.Sampler != "" && !strings.EqualFold(request.Sampler, PlainSampler):
		return nil, models.BadRequest("sampler", "must be %s for a model without a diffusion", PlainSampler)
	case request.Steps != 0:
		return nil, models.BadRequest("steps", "does not apply to the plain prior")
	case request.Start != 0:
		return nil, models.BadRequest("start", "does not apply to the plain prior")
	}
	run := func(ctx context.Context, seed uint64, first, n int, _ models.Observer) (cloud.Cloud, error) {
		return m.design.SamplePrior(diffusion.Streams(seed, first, n)), ctx.Err()
	}
	unchanged := func(points cloud.Cloud) (cloud.Cloud, error) { return points, nil }
	return &models.Sampler{Name: PlainSampler, Dim: m.design.Space.Width(), Run: run, Express: unchanged}, nil
}
