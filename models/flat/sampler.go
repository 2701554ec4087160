package flat

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/parallel"
	"github.com/tubular/tubular/models"
)

func (m *model) Samplers() []string { return []string{"tube", "ddpm", "ddim", "dpmpp"} }

func (m *model) NewSampler(request models.Request) (*models.Sampler, error) {
	name := strings.ToLower(request.Sampler)
	if name == "" && request.Start != 0 {
		name = "ddpm"
	}
	name = cmp.Or(name, "tube")
	sampler, err := m.choose(name, request.Steps, request.Start)
	if err != nil {
		return nil, err
	}
	session, err := m.session()
	if err != nil {
		return nil, err
	}
	// Only the default plan becomes one graph, or a server's clients could have it build any number.
	isDefault := name == "tube" && len(sampler.Plan) == m.own.Sampler.Calls
	run := func(ctx context.Context, seed uint64, first, n int, observe models.Observer) (cloud.Cloud, error) {
		streams, plan := diffusion.Streams(seed, first, n), sampler.Plan
		labels := m.drawLabels(streams)
		particles, err := DrawStart(ctx, sampler, streams, labels)
		if err != nil {
			return particles, err
		}
		if isDefault && observe == nil {
			samples, ran, err := session.RunPlan(ctx, plan, particles, streams)
			if ran {
				return samples, err
			}
		}
		return plan.Run(ctx, NewClassDenoiser(session, m.Dimension, labels), particles, streams, Watch(plan, m.own.Scale, observe))
	}
	calls := len(sampler.Plan)
	return &models.Sampler{
		Name: name, Evaluations: calls, Cost: models.Cost(calls) * m.CallCost(),
		StartSigma: m.own.Scale * m.NoiseSchedule().SigmaAt(request.Start),
		Dim:        m.Dimension, Steps: calls, Run: run, UsesGPU: session.UsesGPU,
		Express: m.express,
	}, nil
}

// DrawStart spreads a GPU's large batch over the cores, since one alone would keep the card waiting.
func DrawStart(ctx context.Context, sampler diffusion.Sampler, streams []*rand.Rand, labels []int) (cloud.Cloud, error) {
	const chunk = 4096
	// A network with classes has one Gaussian for all, or one for each.
	if labels != nil && len(sampler.Start) > 1 {
		return drawByClass(sampler, streams, labels), nil
	}
	particles := cloud.New(len(streams), len(sampler.Start[0].Mean))
	err := parallel.For(ctx, len(streams), chunk, func(_, from, to int) {
		copy(particles.Slice(from, to).Coords, sampler.Start.Draw(streams[from:to], sampler.Plan[0].Sigma).Coords)
	})
	return particles, err
}

// Watch shows an observer the DDPM's own particles, √ᾱ·x, and their level times scale.
func Watch(plan diffusion.Plan, scale float64, observe models.Observer) diffusion.Observer {
	if observe == nil {
		return nil
	}
	return func(step int, x cloud.Cloud) {
		if step == len(plan) {
			return
		}
		observe(step, scale*plan[step].Sigma, func() cloud.Cloud {
			particles := x.Clone()
			floats.Scale(1/math.Hypot(1, plan[step].Sigma), particles.Coords)
			return particles
		})
	}
}

func (m *model) choose(name string, steps, start int) (diffusion.Sampler, error) {
	schedule := m.NoiseSchedule()
	from := cmp.Or(start, schedule.StepOf(schedule.Top()))
	if from < 1 || from > schedule.Steps() {
		return diffusion.Sampler{}, models.BadRequest("start", "must be from 1 to %d", schedule.Steps())
	}
	if start == 0 && steps <= schedule.Steps() {
		from = max(from, steps)
	}
	if steps < 0 || steps > from {
		return diffusion.Sampler{}, models.BadRequest("steps", "must be from 1 to %d", from)
	}
	sampler := diffusion.Sampler{Start: diffusion.StandardStart(m.Dimension)}
	switch name {
	case "tube":
		if start != 0 {
			return sampler, models.BadRequest("start", "does not apply to the tube sampler, which chooses its own; "+
				"use ddpm, ddim or dpmpp")
		}
		if m.own.Imported != nil {
			return m.own.Sampler.Stretched(cmp.Or(steps, m.own.Sampler.Calls), schedule), nil
		}
		return m.own.Sampler.Sampler(cmp.Or(steps, m.own.Sampler.Calls)), nil
	case "ddpm":
		sampler.Plan = diffusion.DDPM(m.refine(schedule.StepLevels(from, cmp.Or(steps, from)), steps))
	case "ddim":
		sampler.Plan = diffusion.DDIM(m.refine(schedule.StepLevels(from, cmp.Or(steps, min(100, from))), steps))
	case "dpmpp":
		levels := diffusion.KarrasLevels(schedule.SigmaAt(from), m.own.Sampler.Finest, cmp.Or(steps, min(20, from)))
		sampler.Plan = diffusion.DPMSolver(m.refine(levels, steps))
	default:
		return sampler, models.BadRequest("sampler", "must be tube, ddpm, ddim or dpmpp")
	}
	return sampler, nil
}

// refine keeps a paper's levels where they suit the model. They thin out towards the DDPM's last step, so a
// column narrower than that would shrink; such a model gets levels evenly spaced in log σ, down to its finest.
// An imported network is called only at its own steps. steps is the number that was asked for, or 0.
func (m *model) refine(levels []float64, steps int) []float64 {
	// The widest default step in log σ, at which a second-order solver keeps every spread within 3%.
	const widestStep = 0.35
	if m.own.Imported != nil {
		return m.NoiseSchedule().Snap(levels)
	}
	top, finest := levels[0], m.own.Sampler.Finest
	if finest >= diffusion.SigmaAt(1)/2 {
		return levels
	}
	needed := 1 + int(math.Ceil(math.Log(top/finest)/widestStep))
	return diffusion.LogLevels(top, finest, cmp.Or(steps, max(len(levels), needed)))
}
