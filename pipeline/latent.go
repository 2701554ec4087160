package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/principal"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	coder "github.com/tubular/tubular/models/latent"
	"github.com/tubular/tubular/trainer"
)

const (
	// A prior gets a fifth of the time, and classes another, or half as many steps again.
	priorTimeShare, priorStepShare = 0.2, 2
	// A grid's autoencoder learns only the look of a cell, and leaves the rest of the picture to the prior.
	gridPriorTimeShare = 0.7
)

var errPrior = errors.New("the prior")

func (l Latent) read(data *dataset) error {
	if err := l.checkLabels(data.Points.Len()); err != nil {
		return err
	}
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
		model = l.kept()
	} else {
		r.stage = r.budget(usualAutoencoderTime)
		if l.diffuses() {
			r.stage, second = r.stage.inTwo(l.diffusionShare())
			second.Steps = (second.Steps + 1) / priorStepShare
		}
		model, err = l.learnAutoencoder(ctx, r, data)
		if err != nil || !l.diffuses() {
			return model, err
		}
	}
	if r.PriorSteps > 0 {
		second = budget{Budget: trainer.Budget{Steps: r.PriorSteps}}
	}
	r.stage = second
	return model, l.addDiffusions(ctx, r, data, model)
}

// kept is what stays of the model From.
func (l Latent) kept() *trained {
	from := l.From.Info()
	model := &trained{manifest: from.Manifest, files: map[string][]byte{}}
	for file := range from.Files {
		isPriors := file != coder.ClassesFile && file != models.CheckpointFile
		if file == coder.EncoderFile || file == coder.DecoderFile || isPriors && l.KeepPrior {
			model.files[file] = from.File(file)
		}
	}
	return model
}

// diffusionShare is the share of the time that follows the autoencoder.
func (l Latent) diffusionShare() float64 {
	switch {
	case l.Network == models.GridCoder:
		return gridPriorTimeShare
	case l.Labels != nil:
		return 2 * priorTimeShare
	}
	return priorTimeShare
}

// addDiffusions trains the later stages on the latents as their data: the classes, and a flat or curved prior.
func (l Latent) addDiffusions(ctx context.Context, r *run, data dataset, model *trained) error {
	var details coder.Details
	if err := model.manifest.ReadDetails(&details); err != nil {
		return err
	}
	details.Classes = nil
	if !l.KeepPrior {
		details.Prior = nil
	}
	if err := model.manifest.SetDetails(details); err != nil {
		return err
	}
	frozen, err := model.open()
	if err != nil {
		return err
	}
	defer frozen.Close()
	latents, err := r.encode(ctx, frozen.(models.Coder), data)
	if err != nil {
		return err
	}
	if l.Labels != nil {
		rest, stage := r.stage, len(l.stages())-2
		if l.Prior != nil {
			r.stage, rest = r.stage.inTwo(priorBesideClassesShare)
		}
		typical, err := r.typicalLatents(ctx, frozen.(models.Coder), data, latents)
		if err != nil {
			return err
		}
		details.Classes, model.files[coder.ClassesFile], err = l.learnClasses(ctx, r, stage, *details.Autoencoder, typical)
		if err != nil {
			return fmt.Errorf("the classes: %w", err)
		}
		r.stage, model.manifest.Format = rest, max(model.manifest.Format, coder.ClassesFormat)
	}
	if l.Prior == nil {
		return model.manifest.SetDetails(details)
	}
	prior, err := l.learnPrior(ctx, r, *details.Autoencoder, latents)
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
