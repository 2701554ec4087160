package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/principal"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	coder "github.com/tubular/tubular/models/latent"
	"github.com/tubular/tubular/trainer"
)

// A prior gets a fifth of the time, or half as many steps again.
const priorTimeShare, priorStepShare = 0.2, 2

var errPrior = errors.New("the prior")

func (l Latent) read(data *dataset) error {
	if l.From != nil {
		columns := l.From.Schema()
		_, notes, err := columns.Match(data.Table, "the data")
		data.image, data.notes = columns.Image, notes
		return err
	}
	if len(data.Shape) < 2 && l.Pixels.Height == 0 {
		return nil
	}
	size, err := schema.AsImages(data.Table, l.Pixels)
	if err != nil {
		return fmt.Errorf("the data: %w", err)
	}
	data.image = &size
	return nil
}

// learn trains an autoencoder, freezes it, and trains a diffusion on its latents.
func (l Latent) learn(ctx context.Context, r *run, data dataset) (model *trained, err error) {
	r.halfWeights = true
	second := r.stage
	if l.From != nil {
		kept := l.From.Info()
		encoder, decoder := kept.File(coder.EncoderFile), kept.File(coder.DecoderFile)
		model = &trained{kept.Manifest, map[string][]byte{coder.EncoderFile: encoder, coder.DecoderFile: decoder}}
	} else {
		r.stage = r.budget(usualAutoencoderTime)
		if l.Prior != nil {
			r.stage, second = r.stage.inTwo(priorTimeShare)
			second.Steps = (second.Steps + 1) / priorStepShare
		}
		model, err = l.learnAutoencoder(ctx, r, data)
		if err != nil || l.Prior == nil {
			return model, err
		}
	}
	if r.PriorSteps > 0 {
		second = budget{Budget: trainer.Budget{Steps: r.PriorSteps}}
	}
	r.stage = second
	return model, l.addPrior(ctx, r, data, model)
}

// addPrior is the second stage: the training of a flat or curved model, on the latents as its data.
func (l Latent) addPrior(ctx context.Context, r *run, data dataset, model *trained) error {
	var details coder.Details
	if err := model.manifest.ReadDetails(&details); err != nil {
		return err
	}
	details.Prior = nil
	if err := model.manifest.SetDetails(details); err != nil {
		return err
	}
	frozen, err := model.open()
	if err != nil {
		return err
	}
	defer frozen.Close()
	r.Progress("encoding", 0)
	points, err := models.DrawLatents(ctx, frozen.(models.Coder), data.Points, r.seed())
	if err != nil {
		return err
	}
	// Twins are found among the rows, as their latents are drawn apart.
	if err := r.group(ctx, data, data.Points, true); err != nil {
		return err
	}
	prior, err := l.learnPrior(ctx, r, *details.Autoencoder, dataset{Table: &pointfile.Table{Points: points}})
	if err != nil {
		return fmt.Errorf("%w: %w", errPrior, err)
	}
	model.manifest.Format, prior.manifest.Format = max(model.manifest.Format, prior.manifest.Format), 0
	details.Prior = &prior.manifest
	maps.Copy(model.files, prior.files)
	return model.manifest.SetDetails(details)
}

func (l Latent) learnPrior(ctx context.Context, r *run, design latent.Autoencoder, latents dataset) (*trained, error) {
	if curved, ok := l.Prior.(Riemannian); ok {
		return curved.learnPoints(ctx, r, latents, space.Units{Space: design.Space}, latents.Points)
	}
	recipe := l.Prior.(Flat)
	latents.Points, latents.shape = design.Embed(latents.Points, l.Ambient), latentSphere(design, l.Ambient)
	// "The Geometry of Phase Transitions in Diffusion Models" has its DDPM see the hypersphere as it is.
	if design.Family == latent.VonMisesFisher {
		axes, err := principal.Leading(ctx, latents.Points, scaleAxes)
		recipe.Raw = err == nil && checkRaw(axes) == nil
	}
	return recipe.learn(ctx, r, latents)
}

// latentSphere is the known shape that embedded latents lie on, or nil if they are not on one sphere.
func latentSphere(design latent.Autoencoder, ambient int) *shape.Known {
	blocks := design.Blocks()
	if len(blocks) > 1 || design.Family == latent.WrappedNormal {
		return nil
	}
	sphere, err := shape.Known{Form: shape.Sphere{N: blocks[0].Dim, Radius: blocks[0].Radius()}}.In(ambient)
	if err != nil {
		return nil
	}
	return &sphere
}
