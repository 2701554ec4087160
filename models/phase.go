package models

import (
	"context"
	"fmt"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
)

// Diffuser returns the model that holds the diffusion: an autoencoder's prior, which may be nil, or else m.
func (m *Model) Diffuser() *Model {
	if m.Autoencoder != nil {
		return m.PriorModel()
	}
	return m
}

// NeedPhase fails for a model that has no DDPM to analyse.
func (m *Model) NeedPhase() error {
	switch diffuser := m.Diffuser(); {
	case diffuser != nil && diffuser.Kind == KindDDPM:
		return phase.CheckDim(diffuser.Dimension)
	case m.Autoencoder != nil:
		return fmt.Errorf("a phase analysis needs a ddpm prior; give %s one with 'tubular train FILE --kind %s --from %[1]s --prior ddpm -o DIR'", m.Name, m.Kind)
	}
	return m.noDenoiser()
}

// PreparePhase makes the model's DDPM the subject of a case. data holds the points that it was trained
// on, which for an autoencoder are latents, or none: a model folder does not keep them.
func (m *Model) PreparePhase(ctx context.Context, c *phase.Case, data cloud.Cloud) error {
	if err := m.NeedPhase(); err != nil {
		return err
	}
	diffuser, name := m.Diffuser(), m.Name
	denoiser, err := diffuser.Denoiser()
	switch {
	case err != nil:
	case m.Autoencoder != nil:
		name = fmt.Sprintf("the latents of %s, %s in R^%d", m.Name, m.Autoencoder.Space, diffuser.Dimension)
		err = m.useLatents(ctx, c, data)
	case data.Coords != nil:
		err = usePoints(ctx, c, data)
	case m.hasShape():
		err = m.useShape(c)
	default:
		err = m.useOwnSamples(ctx, c, denoiser)
	}
	c.Subject.Denoiser, c.Subject.Center, c.Subject.Scale = denoiser, diffuser.Center, diffuser.Scale
	c.Account.Subject, c.Account.Denoiser = name, "network"
	return err
}

func (m *Model) hasShape() bool { return m.Geometry != nil && m.Geometry.Shape != "" }

func (m *Model) useShape(c *phase.Case) error {
	known, err := shape.ParseIn(m.Geometry.Shape, m.Dimension)
	if err != nil {
		return fmt.Errorf("the model's record of its shape is damaged: %w", err)
	}
	c.UseShape(known)
	return nil
}

func usePoints(ctx context.Context, c *phase.Case, points cloud.Cloud) error {
	c.Subject = phase.Subject{Draw: points.Resample, Shape: shape.OfPoints(points)}
	return c.MeasureTube(ctx, points)
}

// useOwnSamples stands finely solved samples in for the data.
func (m *Model) useOwnSamples(ctx context.Context, c *phase.Case, denoiser diffusion.Denoiser) error {
	const count, calls = 10_000, 40
	levels := diffusion.KarrasLevels(diffusion.SigmaAt(diffusion.Steps), m.Sampler.Finest, calls)
	sampler := diffusion.Sampler{Start: diffusion.StandardStart(m.Dimension), Plan: diffusion.DPMSolver(levels)}
	// Another seed keeps them independent of the late starts.
	samples, err := sampler.Sample(ctx, denoiser, c.Options.Seed+1, 0, count)
	if err != nil {
		return err
	}
	samples = m.ToData(samples)
	c.Subject = phase.Subject{Draw: samples.Resample, Shape: shape.OfPoints(samples)}
	c.Note("The model's own samples stand in for its data, so distances leave out the model's error; give the data with --data FILE.")
	if m.Geometry == nil || m.Geometry.Radius == nil {
		c.WithoutRadius("training found none")
		return nil
	}
	c.Subject.Radius, c.Account.Radius = *m.Geometry.Radius, m.Geometry.Radius
	fitted, err := reach.Measure(ctx, samples, reach.Options{Progress: c.Options.Progress})
	if err == nil && fitted.Verdict == reach.Resolved {
		c.Subject.Shape, c.Subject.Components = fitted.Shape(), fitted.Pieces()
	}
	return ctx.Err()
}

// useLatents takes the latents, or else the prior's own samples, in the space of the prior's DDPM.
func (m *Model) useLatents(ctx context.Context, c *phase.Case, latents cloud.Cloud) error {
	const count = 20_000
	prior := m.PriorModel()
	if latents.Coords == nil {
		c.Note("The prior's own samples stand in for the latents, so distances leave out its error; give the images with --data FILE.")
		var err error
		if latents, err = m.SampleLatents(ctx, c.Options.Seed+1, count); err != nil {
			return err
		}
	}
	points := m.Autoencoder.Embed(latents, prior.Dimension)
	if !prior.hasShape() {
		return usePoints(ctx, c, points)
	}
	err := prior.useShape(c)
	c.Subject.Draw = points.Resample
	return err
}
