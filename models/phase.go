package models

import (
	"context"
	"fmt"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
)

// PhaseSubject returns the flat diffusion that a phase analysis of the model would follow.
func PhaseSubject(m Model) (Flat, error) {
	flat, err := FlatOf(m)
	if err != nil {
		return nil, err
	}
	return flat, phase.CheckDim(flat.Info().Dimension)
}

// PreparePhase makes the model's DDPM the subject of a case. data holds the points that the model was
// trained on, or none: a model folder does not keep them.
func PreparePhase(ctx context.Context, m Model, c *phase.Case, data cloud.Cloud) error {
	flat, err := PhaseSubject(m)
	if err != nil {
		return err
	}
	denoiser, err := flat.Denoiser()
	if err != nil {
		return err
	}
	dim, callSeconds := flat.Info().Dimension, float64(flat.CallCost())
	if err := c.Options.CheckFor(dim); err != nil {
		return err
	}
	c.Options = c.Options.Fitted(dim, callSeconds)
	switch coder, hasLatents := m.(Coder); {
	case hasLatents:
		err = useLatents(ctx, c, coder, data)
	case data.Coords != nil:
		err = usePoints(ctx, c, data)
	case flat.Info().hasShape():
		err = flat.Info().useShape(c)
	default:
		err = useOwnSamples(ctx, c, flat)
	}
	c.Subject.Denoiser, c.Subject.Center, c.Subject.Scale = denoiser, flat.Schema().Center, flat.Schema().Scale
	// The steps above the top add nothing but a network's errors.
	steps := flat.NoiseSchedule()
	c.Subject.Schedule = steps[:steps.StepOf(steps.Top())]
	c.Subject.CallSeconds, c.Subject.Images = callSeconds, flat.Schema().Image != nil
	c.Account.Subject, c.Account.Denoiser = DenoiserName(m), "network"
	return err
}

func (m *Manifest) hasShape() bool { return m.Geometry != nil && m.Geometry.Shape != "" }

func (m *Manifest) useShape(c *phase.Case) error {
	known, err := shape.ParseIn(m.Geometry.Shape, m.Dimension)
	if err != nil {
		return fmt.Errorf("the model's record of its shape is damaged: %w", err)
	}
	c.UseShape(known)
	return nil
}

func subjectOf(sample cloud.Cloud) phase.Subject {
	return phase.Subject{Draw: sample.Resample, Sample: sample, Shape: shape.OfPoints(sample)}
}

func usePoints(ctx context.Context, c *phase.Case, points cloud.Cloud) error {
	c.Subject = subjectOf(points)
	return c.MeasureTube(ctx, points)
}

// useOwnSamples stands finely solved samples in for the data.
func useOwnSamples(ctx context.Context, c *phase.Case, m Flat) error {
	count, calls := c.Options.OwnSamples(m.Info().Dimension)
	sampler, err := m.NewSampler(Request{Sampler: "dpmpp", Steps: calls})
	if err != nil {
		return err
	}
	if c.Options.Progress != nil {
		c.Options.Progress("drawing the model's own samples", 0)
	}
	// Another seed keeps them independent of the late starts.
	samples, err := sampler.Sample(ctx, c.Options.Seed+1, count)
	if err != nil {
		return err
	}
	c.Subject = subjectOf(samples)
	c.Note("The model's own samples stand in for its data, so distances leave out the model's error; give the data with --data FILE.")
	geometry := m.Info().Geometry
	if geometry == nil || geometry.Radius == nil {
		c.WithoutRadius("the model records none")
		return nil
	}
	c.Subject.Radius, c.Account.Radius = *geometry.Radius, geometry.Radius
	fitted, err := reach.Measure(ctx, samples, reach.Options{Progress: c.Options.Progress})
	if err == nil && fitted.Verdict == reach.Resolved {
		c.Subject.Shape, c.Subject.Components = fitted.Shape(), fitted.Pieces()
	}
	return ctx.Err()
}

// useLatents takes the data's latents, or else the prior's own samples, in the space of the prior's DDPM.
func useLatents(ctx context.Context, c *phase.Case, m Coder, data cloud.Cloud) (err error) {
	const count = 20_000
	var latents cloud.Cloud
	if data.Coords != nil {
		latents, err = DrawLatents(ctx, m, data, c.Options.Seed)
	} else {
		c.Note("The prior's own samples stand in for the latents, so distances leave out its error; give the images with --data FILE.")
		latents, err = m.SampleLatents(ctx, c.Options.Seed+1, count)
	}
	if err != nil {
		return err
	}
	prior := m.Prior().Info()
	points := m.Design().Embed(latents, prior.Dimension)
	if !prior.hasShape() {
		return usePoints(ctx, c, points)
	}
	err = prior.useShape(c)
	c.Subject.Draw = points.Resample
	return err
}
