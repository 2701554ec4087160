package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/rdm"
	"github.com/tubular/tubular/pipeline"
	"github.com/tubular/tubular/trainer"
)

const (
	smallProduct = "e2,h2:-0.25,s2:0.25"
	largeProduct = "e14,h14:-0.25,s4:0.25"
)

// benchImages sets models of MNIST beside the published figures, on all 10,000 test images.
func benchImages(ctx context.Context, args []string) error {
	lab, err := newImageLab(ctx, flag.NewFlagSet("images", flag.ContinueOnError), args)
	if err != nil {
		return err
	}
	for _, table := range []func(imageLab) error{likelihoodTable, priorTable, latentDensityTable} {
		if err := table(lab); err != nil {
			return err
		}
	}
	return nil
}

const allTested = 10_000

var (
	hypersphere  = recipe{"s10", 4000, pipeline.Latent{Preset: "svae", Manifold: "s10"}}
	smallMixed   = recipe{"mixed6", 4000, pipeline.Latent{Preset: "mvae", Manifold: smallProduct}}
	defaultMixed = recipe{"default", 4000, pipeline.Latent{Preset: "mvae"}}
	// largeMixed is the autoencoder of the ready-trained model mnist, and fashionSphere that of fashion.
	largeMixed    = recipe{"mixed32", 4000, pipeline.Latent{Preset: "mvae", Manifold: largeProduct, Curvature: trainer.Learned}}
	fashionSphere = recipe{"fashion-s20", 4000, pipeline.Latent{Preset: "svae", Manifold: "s20", Likelihood: latent.Squared}}
)

func tubePrior(steps int) recipe {
	return recipe{"ddpm", steps, pipeline.Latent{Prior: pipeline.Flat{}, Ambient: 24}}
}

func riemannianPrior(steps int) recipe {
	return recipe{"rdm", steps, pipeline.Latent{Prior: pipeline.Riemannian{}}}
}

func likelihoodTable(lab imageLab) error {
	printHeader("Latent space", "Steps", "Test images", "Log-likelihood", "ELBO", "KL", "Published")
	for _, row := range []struct {
		recipe
		binarise  string
		draws     int
		published string
	}{
		{hypersphere, "random", 500, "log-likelihood −93.16"},
		{smallMixed, "threshold", 500, "log-likelihood −96.81"},
		{smallMixed, "random", 50, "ELBO −111.45"},
		{defaultMixed, "random", 50, "ELBO −98.23"},
		{largeMixed, "random", 50, "ELBO −98.23"},
	} {
		model, err := lab.autoencoder(row.recipe, ofFile(lab.mnist.training()), 1)
		if err != nil {
			return err
		}
		f, err := lab.evaluate(model, lab.mnist, allTested, models.EvaluateOptions{Binarise: row.binarise, Draws: row.draws})
		if err != nil {
			return err
		}
		printRow(model.Design().Space, row.steps, fmt.Sprintf("%s, %d draws", row.binarise, row.draws), nats(f.LogLikelihood), nats(f.ELBO), nats(f.KL), row.published)
	}
	return nil
}

// priorTable compares each ready-trained autoencoder's plain prior with a diffusion that has no labels.
func priorTable(lab imageLab) error {
	printHeader("Model", "Prior", "ELBO, plain", "ELBO, diffusion", "Log-likelihood, plain", "Bound, diffusion", "Fréchet, plain", "Fréchet, diffusion", "Lower by", "Rarest class")
	for _, row := range []struct {
		recipe
		set   imageSet
		prior recipe
	}{{largeMixed, lab.mnist, riemannianPrior(1000)}, {fashionSphere, lab.fashion, tubePrior(3000)}} {
		model, err := lab.withPrior(row.recipe, row.set, row.prior)
		if err != nil {
			return err
		}
		f, err := lab.evaluate(model, row.set, allTested, models.EvaluateOptions{Draws: 50})
		if err != nil {
			return err
		}
		judged, err := lab.judgeSamples(model, row.set)
		if err != nil {
			return err
		}
		plain, diffusion := judged.Samples[0], judged.Samples[1]
		printRow(fmt.Sprintf("%s (classifier %s right)", row.name, percent(judged.Accuracy)), model.Prior().Info().Kind, nats(f.ELBO), nats(f.DiffusionELBO)+" ± "+nats(*f.DiffusionELBOError),
			nats(f.LogLikelihood), nats(f.DiffusionLogLikelihood), plain.Frechet, diffusion.Frechet, percent(1-diffusion.Frechet/plain.Frechet), percent(slices.Min(diffusion.Shares)))
	}
	return nil
}

// judgement is what a classifier makes of samples from the plain prior, and then from the diffusion.
type judgement struct {
	Accuracy float64
	Samples  []struct {
		Frechet float64
		Shares  []float64
	}
}

func (l imageLab) judgeSamples(m models.Model, set imageSet) (judged judgement, err error) {
	err = remember(l.path(m, "frechet.json"), &judged, func(result any) (cost, error) {
		files := []string{string(set)}
		for _, sampler := range []string{"plain", ""} {
			path := filepath.Join(l.dir, sampler+"samples.npy")
			if spent, err := runTubular(l.ctx, nil, "sample", l.path(m, ""), "-n", "5000", "--seed", "1", "--sampler", sampler, "-o", path); err != nil {
				return spent, err
			}
			files = append(files, path)
		}
		return runPeer(l.ctx, result, "frechet.py", files...)
	})
	return judged, err
}

// latentDensityTable is section 4.1 of "Latent Riemannian Diffusion Models with Mixed Curvature".
func latentDensityTable(lab imageLab) error {
	printHeader("Latent space", "Bound at K = 10", "Published", "Exact log-likelihood", "Reconstruction error", "Published")
	for _, row := range []struct{ manifold, bound, reconstruction string }{{"s2", "−2.148", "0.0309"}, {"t2", "−3.474", "0.0262"}} {
		model, err := lab.withPrior(recipe{"ae-" + row.manifold, 2000, pipeline.Latent{Preset: "ae", Manifold: row.manifold}}, lab.mnist, riemannianPrior(200))
		if err != nil {
			return err
		}
		f, err := lab.evaluate(model, lab.mnist, allTested, models.EvaluateOptions{Paths: 10})
		if err != nil {
			return err
		}
		latents := f.Latent.(rdm.Report)
		printRow(row.manifold, latents.KSample, row.bound, latents.LogLikelihood, f.ReconstructionError, row.reconstruction)
	}
	return nil
}
