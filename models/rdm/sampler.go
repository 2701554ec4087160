package rdm

import (
	"cmp"
	"context"
	"strings"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

const mostSteps = 1000

func (m *model) Samplers() []string { return []string{"mixture", "ode", "sde"} }

// mixtureStart is found once, since it takes a few thousand calls of the network.
func (m *model) mixtureStart() (riemann.Start, error) {
	if known := m.start.Load(); known != nil {
		return *known, nil
	}
	whole, mixtureOnly, err := m.Diffusion()
	if err != nil {
		return riemann.Start{}, err
	}
	start, err := m.effective(whole, mixtureOnly).FindStart()
	if err == nil {
		m.start.Store(&start)
	}
	return start, err
}

func (m *model) NewSampler(request models.Request) (*models.Sampler, error) {
	name, sample, steps := cmp.Or(strings.ToLower(request.Sampler), "mixture"), riemann.Model.SampleODE, riemann.ODESteps
	switch name {
	case "mixture":
		start, err := m.mixtureStart()
		if err != nil {
			return nil, err
		}
		steps = start.Steps
		sample = func(model riemann.Model, ctx context.Context, steps int, seed uint64, first, n int) (cloud.Cloud, error) {
			return model.SampleFrom(ctx, start, steps, seed, first, n)
		}
	case "ode":
	case "sde":
		sample, steps = riemann.Model.SampleSDE, riemann.SDESteps
	default:
		return nil, models.BadRequest("sampler", "must be mixture, ode or sde for a model of kind %s", Kind)
	}
	if request.Start != 0 {
		return nil, models.BadRequest("start", "does not apply to a model of kind %s, whose samplers choose their own", Kind)
	}
	if request.Steps < 0 || request.Steps > mostSteps {
		return nil, models.BadRequest("steps", "must be from 1 to %d", mostSteps)
	}
	steps = cmp.Or(request.Steps, steps)
	whole, _, err := m.Diffusion()
	if err != nil {
		return nil, err
	}
	run := func(ctx context.Context, seed uint64, first, n int, observe models.Observer) (cloud.Cloud, error) {
		watched := whole
		watched.Observer = observe
		return sample(watched, ctx, steps, seed, first, n)
	}
	express := func(points cloud.Cloud) (cloud.Cloud, error) { return m.own.Rows(points), models.CheckFinite(points) }
	return &models.Sampler{
		Name: name, Evaluations: steps, Cost: models.Cost(max(steps, 1)) * m.CallCost(),
		Dim: m.Dimension, Steps: steps, Run: run, Express: express, UsesGPU: m.Device.IsGPU,
	}, nil
}
