package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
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

// A recipe is an autoencoder and its budget.
type recipe struct {
	name, flags string
	steps       int
}

var (
	hypersphere  = recipe{"s10", "--kind svae --manifold s10", 4000}
	smallMixed   = recipe{"mixed6", "--kind mvae --manifold " + smallProduct, 4000}
	defaultMixed = recipe{"default", "--kind mvae", 4000}
	// largeMixed is the ready-trained model mnist, and fashionSphere is fashion.
	largeMixed    = recipe{"mixed32", "--kind mvae --curvature learned --manifold " + largeProduct, 4000}
	fashionSphere = recipe{"fashion-s20", "--kind svae --manifold s20 --likelihood squared", 4000}
)

const (
	tubePrior, tubePriorSteps             = "--prior ddpm --ambient 24", 3000
	riemannianPrior, riemannianPriorSteps = "--prior rdm", 1000
)

func (l imageLab) autoencoder(r recipe, set imageSet) (imageModel, error) {
	return l.train(r.name, set.training(), r.steps, 1, r.flags, "--prior", "none")
}

func (l imageLab) withPrior(r recipe, set imageSet, prior string, steps int) (imageModel, error) {
	base, err := l.autoencoder(r, set)
	if err != nil {
		return base, err
	}
	return l.addPrior(base, set.training(), steps, prior)
}

func likelihoodTable(lab imageLab) error {
	printHeader("Latent space", "Steps", "Test images", "Log-likelihood", "ELBO", "KL", "Published")
	for _, row := range []struct {
		recipe
		binarise, draws, published string
	}{
		{hypersphere, "random", "500", "log-likelihood −93.16"},
		{smallMixed, "threshold", "500", "log-likelihood −96.81"},
		{smallMixed, "random", "50", "ELBO −111.45"},
		{defaultMixed, "random", "50", "ELBO −98.23"},
		{largeMixed, "random", "50", "ELBO −98.23"},
	} {
		model, err := lab.autoencoder(row.recipe, lab.mnist)
		if err != nil {
			return err
		}
		f, err := lab.evaluate(model, lab.mnist.test(), "--binarise", row.binarise, "--draws", row.draws)
		if err != nil {
			return err
		}
		printRow(model.Design().Space, row.steps, row.binarise+", "+row.draws+" draws", nats(f.LogLikelihood), nats(f.ELBO), nats(f.KL), row.published)
	}
	return nil
}

// priorTable compares each ready-trained model's diffusion with its plain prior.
func priorTable(lab imageLab) error {
	printHeader("Model", "Prior", "ELBO, plain", "ELBO, diffusion", "Log-likelihood, plain", "Bound, diffusion", "Fréchet, plain", "Fréchet, diffusion", "Lower by", "Rarest class")
	for _, row := range []struct {
		recipe
		set   imageSet
		prior string
		steps int
	}{{largeMixed, lab.mnist, riemannianPrior, riemannianPriorSteps}, {fashionSphere, lab.fashion, tubePrior, tubePriorSteps}} {
		model, err := lab.withPrior(row.recipe, row.set, row.prior, row.steps)
		if err != nil {
			return err
		}
		f, err := lab.evaluate(model, row.set.test(), "--draws", "50")
		if err != nil {
			return err
		}
		judged, err := lab.judgeSamples(model, row.set)
		if err != nil {
			return err
		}
		plain, diffusion := judged.Samples[0], judged.Samples[1]
		printRow(fmt.Sprintf("%s (classifier %s right)", row.name, percent(judged.Accuracy)), model.Prior().Info().Kind, nats(f.ELBO), nats(f.DiffusionELBO)+" ± "+nats(f.GainError),
			nats(f.LogLikelihood), nats(f.DiffusionLogLikelihood), plain.Frechet, diffusion.Frechet, percent(1-diffusion.Frechet/plain.Frechet), percent(diffusion.Rarest))
	}
	return nil
}

// judgement is what a classifier makes of samples from the plain prior, and then from the diffusion.
type judgement struct {
	Accuracy float64
	Samples  []struct{ Frechet, Rarest float64 }
}

func (l imageLab) judgeSamples(m imageModel, set imageSet) (judged judgement, err error) {
	err = remember(filepath.Join(m.dir, "frechet.json"), &judged, func(result any) (cost, error) {
		files := []string{string(set)}
		for _, sampler := range []string{"plain", ""} {
			path := filepath.Join(l.dir, sampler+"samples.npy")
			if spent, err := runTubular(l.ctx, nil, "sample", m.dir, "-n", "5000", "--seed", "1", "--sampler", sampler, "-o", path); err != nil {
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
		model, err := lab.withPrior(recipe{"ae-" + row.manifold, "--kind ae --manifold " + row.manifold, 2000}, lab.mnist, riemannianPrior, 200)
		if err != nil {
			return err
		}
		f, err := lab.evaluate(model, lab.mnist.test())
		if err != nil {
			return err
		}
		printRow(row.manifold, f.Latent.KSample, row.bound, f.Latent.LogLikelihood, f.ReconstructionError, row.reconstruction)
	}
	return nil
}
