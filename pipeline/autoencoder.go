package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/exporter"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
	coder "github.com/tubular/tubular/models/latent"
	"github.com/tubular/tubular/trainer"
)

// scaleAxes is enough principal axes to find the widest spread within a few percent.
const scaleAxes = 16

// design is the autoencoder that the recipe asks for on the data, with its variance in the data's units.
func (l Latent) design(data dataset) (design latent.Autoencoder, err error) {
	design = latent.Autoencoder{Image: data.image, Variance: l.Variance, Likelihood: cmp.Or(l.Likelihood, latent.Squared)}
	if design.Latent, err = l.latents(); err != nil {
		return design, err
	}
	isGrey := data.image != nil && data.image.Channels == 1
	if l.Likelihood == "" && l.Variance == 0 && design.Family != latent.Deterministic && isGrey && l.Network != models.GridCoder {
		design.Likelihood = latent.Bernoulli
	}
	if l.Network != "mlp" && data.image == nil {
		return design, errors.New("a CNN needs images, and these are rows of numbers; " +
			"use --network mlp, or give their size with --pixels")
	}
	if l.Network != models.GridCoder {
		return design, nil
	}
	design.Grid = new(latent.GridOver(*data.image))
	if cells := design.Grid.Cells(); l.Preset != "vae" || len(design.Blocks()) > 1 || design.Space.Dim()%cells != 0 {
		return design, fmt.Errorf("a grid over images of %s has %d cells, and is a vae with the same number of latents in each; "+
			"use --kind vae, with a --manifold such as e%d", data.image, cells, cells*design.Grid.UsualDepth(data.image.Channels))
	}
	return design, nil
}

// learnAutoencoder is the first stage. A resumed run that is past it only exports it again.
func (l Latent) learnAutoencoder(ctx context.Context, r *run, data dataset) (*trained, error) {
	design, err := l.design(data)
	if err != nil {
		return nil, err
	}
	columns := design.Schema()
	rows, err := columns.Points(data.Table)
	if err != nil {
		return nil, err
	}
	if !columns.Bounded() {
		scaled, units, err := inModelUnits(ctx, data.Table, scaleAxes, false)
		if err != nil {
			return nil, err
		}
		rows, columns.Units = scaled.Points, units
		design.Variance /= units.Scale * units.Scale
	}
	training, heldOut, err := r.split(ctx, data, rows, true)
	if err != nil {
		return nil, err
	}
	network := trainer.Autoencoder{Design: design, Curvature: l.Curvature, Convolutional: l.Network == "cnn", Mean: training.Mean()}
	network.MostShift = mostShift(design, data.Points.Len())
	finished, err := r.fitStage(ctx, 0, network.Job(training, heldOut), l.diffuses())
	if err != nil {
		return nil, err
	}
	if design, err = network.Trained(finished.Best); err != nil {
		return nil, err
	}
	model, record := &trained{files: map[string][]byte{}}, models.Training{Network: l.Network}
	for file, spec := range autoencoderSpecs(network, design, training) {
		spec.Weights = finished.Best
		spec.Metadata = map[string]string{"manifold": design.Space.String(), "posterior": string(design.Family)}
		contents, difference, err := exporter.Export(spec)
		if err != nil {
			return nil, err
		}
		model.files[file], record.ExportError = contents, max(record.ExportError, difference)
	}
	model.manifest, err = r.describe(l.Preset, data, finished, record, coder.Details{Units: columns.Units, Autoencoder: &design})
	if design.Space.Dim() > latent.MaxDim {
		model.manifest.Format = coder.WideFormat
	}
	return model, err
}

func autoencoderSpecs(network trainer.Autoencoder, design latent.Autoencoder, rows cloud.Cloud) map[string]exporter.Spec {
	someRows := func(random *rand.Rand, n int) []cloud.Cloud { return []cloud.Cloud{rows.Resample(n, random)} }
	someCodes := func(random *rand.Rand, n int) []cloud.Cloud {
		return []cloud.Cloud{design.Codes(design.SamplePrior(diffusion.Streams(random.Uint64(), 0, n)))}
	}
	return map[string]exporter.Spec{
		coder.EncoderFile: {Network: network.Encoder, Signature: coder.EncoderSignature(design, rows.Dim), Examples: someRows},
		coder.DecoderFile: {Network: network.Decoder, Signature: coder.DecoderSignature(design, rows.Dim), Examples: someCodes},
	}
}
