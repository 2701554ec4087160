package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/exporter"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/trainer"
)

var errPrior = errors.New("the prior")

// trainLatentModel trains an autoencoder, freezes it, and trains a diffusion on its latents.
func trainLatentModel(run *trainingRun) (trained *trainedModel, err error) {
	options, priorBudget := run.options.autoencoder, run.budget
	run.halfWeights = true
	if source := options.source; source != nil {
		trained = &trainedModel{manifest: source.Manifest, files: map[string][]byte{
			models.EncoderFile: source.File(models.EncoderFile), models.DecoderFile: source.File(models.DecoderFile),
		}}
		trained.manifest.About = cmp.Or(run.options.about, source.About)
	} else {
		priorBudget = trainer.Budget{Steps: (run.budget.Steps + 1) / 2, Time: run.budget.Time/5 + 1}
		if options.prior != noPrior {
			run.budget.Time -= run.budget.Time / 5
		}
		if trained, err = trainAutoencoder(run); err != nil || options.prior == noPrior {
			return trained, err
		}
	}
	priorBudget.Steps = cmp.Or(options.priorSteps, priorBudget.Steps)
	prior, err := trainPrior(run, trained, priorBudget)
	if err != nil {
		return nil, err
	}
	trained.manifest.Prior = &prior.manifest
	maps.Copy(trained.files, prior.files)
	return trained, nil
}

// trainAutoencoder is the first stage. A resumed run that is past it only exports it again.
func trainAutoencoder(run *trainingRun) (*trainedModel, error) {
	options, data := run.options.autoencoder, run.table.Points
	network := trainer.Autoencoder{Design: options.design(run.image), Curvature: trainer.Curvature(options.curvature), Convolutional: run.options.network == "cnn"}
	if network.Convolutional && run.image == nil {
		return nil, errors.New("a CNN needs images, and these are rows of numbers; use --network mlp, or give their size with --pixels")
	}
	if err := checkChances(dataset{Table: run.table, image: run.image}, network.Design.Likelihood); err != nil {
		return nil, err
	}
	trained := &trainedModel{files: map[string][]byte{}}
	if !network.Design.Bounded() {
		units, err := scaledUnits(data)
		if err != nil {
			return nil, err
		}
		trained.manifest.Units, data = units, units.FromData(data)
		if err := checkOneScaleFits(run.table, tube.Data{Points: data, Axes: cloud.Axes{Spread: []float64{1}}}, units); err != nil {
			return nil, err
		}
		network.Design.Variance /= units.Scale * units.Scale
	}
	training, heldOut := run.split(data)
	network.Mean = training.Mean()
	finished := run.checkpoint.Earlier
	if finished == nil {
		if _, err := run.fit(network.Job(training, heldOut)); err != nil {
			return nil, err
		}
		finished = run.checkpoint
		if options.prior != noPrior {
			run.startPrior(finished)
			if err := run.save(run.checkpoint); err != nil {
				return nil, err
			}
		}
	}
	trained.manifest.Training.Network = run.options.network
	run.describe(&trained.manifest, run.options.kind, finished)
	return trained, exportAutoencoder(trained, network, finished.Best, training)
}

func exportAutoencoder(trained *trainedModel, network trainer.Autoencoder, weights trainer.Weights, data cloud.Cloud) error {
	design, err := network.Trained(weights)
	if err != nil {
		return err
	}
	trained.manifest.Autoencoder = &design
	metadata := map[string]string{"manifold": design.Space.String(), "posterior": string(design.Family)}
	for file, spec := range map[string]exporter.Spec{
		models.EncoderFile: {Network: network.Encoder, Signature: design.EncoderSignature(data.Dim), Examples: func(random *rand.Rand, n int) []cloud.Cloud {
			return []cloud.Cloud{data.Resample(n, random)}
		}},
		models.DecoderFile: {Network: network.Decoder, Signature: design.DecoderSignature(data.Dim), Examples: func(random *rand.Rand, n int) []cloud.Cloud {
			return []cloud.Cloud{design.Codes(design.SamplePrior(diffusion.Streams(random.Uint64(), 0, n)))}
		}},
	} {
		spec.Weights, spec.Metadata = weights, metadata
		var difference float64
		if trained.files[file], difference, err = exporter.Export(spec); err != nil {
			return err
		}
		trained.manifest.Training.ExportError = max(trained.manifest.Training.ExportError, difference)
	}
	return nil
}

// trainPrior is the second stage: the training of a ddpm or rdm model, on the latents as its data.
func trainPrior(run *trainingRun, autoencoder *trainedModel, budget trainer.Budget) (trained *trainedModel, err error) {
	design, kind := autoencoder.manifest.Autoencoder, run.options.autoencoder.prior
	frozen := models.InMemory(autoencoder.manifest, autoencoder.files)
	defer frozen.Close()
	points, err := drawLatents(run.cmd, frozen, run.table.Points, run.seed())
	if err != nil {
		return nil, err
	}
	stage := *run
	stage.budget, stage.shape, stage.table = budget, nil, &pointfile.Table{Points: points}
	if kind == models.KindRDM {
		trained, err = trainRiemannian(&stage, space.Units{Space: design.Space}, points, run.options.autoencoder.objective)
	} else {
		stage.table.Points = design.Embed(points, latentAmbient(run.cmd, design.Latent))
		stage.options.network, stage.shape = "mlp", latentSphere(design, stage.table.Points.Dim)
		// The paper's DDPM sees the hypersphere as it is, where its schedule suits the latents' size.
		stage.options.raw = run.options.kind == models.KindSVAE
		if _, _, unfit := chooseUnits(stage.table.Points, stage.options.raw); unfit != nil {
			stage.options.raw = false
		}
		trained, err = trainDDPM(&stage)
	}
	if run.checkpoint = stage.checkpoint; err != nil {
		return nil, fmt.Errorf("%w: %w", errPrior, err)
	}
	stage.describe(&trained.manifest, kind, stage.checkpoint)
	trained.manifest.About = ""
	return trained, nil
}

// latentSphere is the known shape that embedded latents lie on, or nil if they are not on one sphere.
func latentSphere(design *models.Autoencoder, ambient int) *shape.Known {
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

// drawLatents draws a point from the posterior of each row, as the likelihood sees that row.
func drawLatents(cmd *cobra.Command, model *models.Model, data cloud.Cloud, seed uint64) (cloud.Cloud, error) {
	design, random := model.Autoencoder, diffusion.Stream(seed, latentStream)
	points := cloud.New(data.Len(), design.Space.Width())
	return points, inBlocks(cmd, data.Len(), func(from, to int) error {
		observed := cloud.New(to-from, data.Dim)
		for i := range observed.Len() {
			design.Observe(observed.At(i), data.At(from+i), random)
		}
		posteriors, err := model.Encode(observed)
		if err != nil {
			return err
		}
		for i := range posteriors.Centres.Len() {
			design.Posterior(posteriors.Centres.At(i), posteriors.Spreads.At(i))(points.At(from+i), random)
		}
		return nil
	})
}
