package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

func checkDDPM(m *Manifest) error {
	if len(m.Center) != m.Dimension || !(m.Scale > 0) {
		return errors.New("it needs a center for each column and a positive scale")
	}
	if m.Files[DenoiserFile] == "" || m.Sampler == nil {
		return fmt.Errorf("it lacks %s or the sampler", DenoiserFile)
	}
	return m.Sampler.Check(m.Dimension)
}

// Denoiser returns the network of a ddpm model, which works in model units.
func (m *Model) Denoiser() (diffusion.Denoiser, error) {
	if m.Kind != KindDDPM {
		return nil, m.noDenoiser()
	}
	session, err := m.session(DenoiserFile, DenoiserSignature(m.Dimension))
	if err != nil {
		return nil, err
	}
	return NewDenoiser(session, m.Dimension), nil
}

func (m *Model) noDenoiser() error {
	return fmt.Errorf("%s is a model of kind %s, and only the kind %s has a denoiser", m.Name, m.Kind, KindDDPM)
}

func newDDPMSampler(m *Model, request Request) (*Sampler, error) {
	name := strings.ToLower(request.Sampler)
	if name == "" && request.Start != 0 {
		name = "ddpm"
	}
	name = cmp.Or(name, "tube")
	sampler, err := chooseSampler(&m.Manifest, name, request.Steps, request.Start)
	if err != nil {
		return nil, err
	}
	denoiser, err := m.Denoiser()
	if err != nil {
		return nil, err
	}
	run := func(ctx context.Context, seed uint64, first, n int, observe observer) (cloud.Cloud, error) {
		streams, plan := diffusion.Streams(seed, first, n), sampler.Plan
		return plan.Run(ctx, denoiser, sampler.Start.Draw(streams, plan[0].Sigma), streams, m.watch(plan, observe))
	}
	calls := len(sampler.Plan)
	return &Sampler{
		Name: name, Evaluations: calls, StartSigma: m.Scale * diffusion.SigmaAt(request.Start), Cost: Cost(calls) * m.CallCost(),
		dim: m.Dimension, steps: calls, run: run, express: func(x cloud.Cloud) (cloud.Cloud, error) { return m.ToData(x), nil },
	}, nil
}

// watch shows an observer the DDPM's own particles, √ᾱ·x.
func (m *Model) watch(plan diffusion.Plan, observe observer) diffusion.Observer {
	if observe == nil {
		return nil
	}
	return func(step int, x cloud.Cloud) {
		if step == len(plan) {
			return
		}
		observe(step, m.Scale*plan[step].Sigma, func() cloud.Cloud {
			particles := x.Clone()
			floats.Scale(1/math.Hypot(1, plan[step].Sigma), particles.Coords)
			return particles
		})
	}
}

func chooseSampler(m *Manifest, name string, steps, start int) (diffusion.Sampler, error) {
	from := cmp.Or(start, diffusion.Steps)
	if from < 1 || from > diffusion.Steps {
		return diffusion.Sampler{}, badRequest("start", "must be from 1 to %d", diffusion.Steps)
	}
	if steps < 0 || steps > from {
		return diffusion.Sampler{}, badRequest("steps", "must be from 1 to %d", from)
	}
	sampler := diffusion.Sampler{Start: diffusion.StandardStart(m.Dimension)}
	switch name {
	case "tube":
		if start != 0 {
			return sampler, badRequest("start", "does not apply to the tube sampler, which chooses its own; use ddpm, ddim or dpmpp")
		}
		return m.Sampler.Sampler(cmp.Or(steps, m.Sampler.Calls)), nil
	case "ddpm":
		sampler.Plan = diffusion.DDPM(diffusion.StepLevels(from, cmp.Or(steps, from)))
	case "ddim":
		sampler.Plan = diffusion.DDIM(diffusion.StepLevels(from, cmp.Or(steps, min(100, from))))
	case "dpmpp":
		sampler.Plan = diffusion.DPMSolver(diffusion.KarrasLevels(diffusion.SigmaAt(from), m.Sampler.Finest, cmp.Or(steps, min(20, from))))
	default:
		return sampler, badRequest("sampler", "must be tube, ddpm, ddim or dpmpp")
	}
	return sampler, nil
}
