package main

import (
	"fmt"

	"github.com/tubular/tubular/cmd/tubular/internal/phasereport"
	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/picture"
	"github.com/tubular/tubular/models"
)

// stripStarts are the starts of the paper's strips of images.
var stripStarts = []int{1000, 500, 200, 100, 50, 1}

// useLatentModel analyses an autoencoder's DDPM in the space round its latents.
func (r *phaseRun) useLatentModel(model *models.Model) error {
	prior := model.PriorModel()
	if prior == nil || prior.Kind != models.KindDDPM {
		return fmt.Errorf("a phase analysis needs a ddpm prior; give %s one with 'tubular train FILE --kind %s --from %[1]s --prior ddpm -o DIR'", model.Name, model.Kind)
	}
	denoiser, err := prior.Denoiser()
	if err != nil {
		return err
	}
	points, err := r.embeddedLatents(model, prior)
	if err != nil {
		return err
	}
	if prior.Geometry != nil && prior.Geometry.Shape != "" {
		err = r.useTrainingShape(prior)
	} else {
		r.subject.Shape = shape.OfPoints(points)
		err = r.measureTube(points)
	}
	r.subject.Draw, r.subject.Denoiser, r.subject.Center, r.subject.Scale = phase.Resample(points), denoiser, prior.Center, prior.Scale
	r.report.Subject, r.report.Denoiser = fmt.Sprintf("the latents of %s, %s in R^%d", model.Name, model.Autoencoder.Space, prior.Dimension), "network"
	if err != nil || model.Autoencoder.Image == nil {
		return err
	}
	return r.drawStrips(model)
}

// embeddedLatents are those of --data, or else the prior's own samples.
func (r *phaseRun) embeddedLatents(model, prior *models.Model) (points cloud.Cloud, err error) {
	if r.data != "" {
		data, err := readFor(r.cmd, model, r.data)
		if err == nil {
			points, err = drawLatents(r.cmd, model, data.Points, *r.seed)
		}
		return model.Autoencoder.Embed(points, prior.Dimension), err
	}
	r.note("The prior's own samples stand in for the latents, so distances leave out its error; give the images with --data FILE.")
	sampler, err := prior.NewSampler(models.Request{})
	if err == nil {
		points, err = sampler.Sample(r.cmd.Context(), *r.seed+1, 20_000)
	}
	return model.Autoencoder.Embed(model.Autoencoder.Project(points), prior.Dimension), err
}

// drawStrips decodes the same particles from each start.
func (r *phaseRun) drawStrips(model *models.Model) (err error) {
	const across = 16
	images := cloud.Cloud{Dim: model.Dimension}
	for _, start := range stripStarts {
		sampler, err := model.NewSampler(models.Request{Start: start})
		if err != nil {
			return err
		}
		strip, err := sampler.Sample(r.cmd.Context(), *r.seed, across)
		if err != nil {
			return err
		}
		images.Coords = append(images.Coords, strip.Coords...)
	}
	r.report.StripStarts = stripStarts
	r.report.Strips, err = picture.Encode(phasereport.StripsFile, picture.Grid(images, *model.Autoencoder.Image, across))
	return err
}
