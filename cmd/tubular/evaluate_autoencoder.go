package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

const mostDraws = 100_000

// autoencoderEvaluation is in nats an image. A standard error is null for a single image.
type autoencoderEvaluation struct {
	Points int `json:"points"`
	// ReconstructionError is the mean squared error of a pixel, decoded from the posterior's centre.
	ReconstructionError float64 `json:"reconstruction_error"`
	Seed                uint64  `json:"seed"`
	imageBounds
	// Latent is the density of a plain autoencoder's latents under its rdm prior.
	Latent *densityEvaluation `json:"latent,omitempty"`
}

// imageBounds are absent for a plain autoencoder, which gives images no likelihood.
type imageBounds struct {
	Binarise           string   `json:"binarise,omitzero"`
	Draws              int      `json:"draws,omitzero"`
	LogLikelihood      float64  `json:"log_likelihood,omitzero"`
	LogLikelihoodError *float64 `json:"log_likelihood_stderr,omitzero"`
	ELBO               float64  `json:"elbo,omitzero"`
	ELBOError          *float64 `json:"elbo_stderr,omitzero"`
	KL                 float64  `json:"kl,omitzero"`
	// The same two bounds with the diffusion as the prior. Their errors are those of the gain over
	// the plain prior, which is measured on GainPoints of the images.
	DiffusionLogLikelihood      float64  `json:"diffusion_log_likelihood,omitzero"`
	DiffusionLogLikelihoodError *float64 `json:"diffusion_log_likelihood_gain_stderr,omitzero"`
	DiffusionELBO               float64  `json:"diffusion_elbo,omitzero"`
	DiffusionELBOError          *float64 `json:"diffusion_elbo_gain_stderr,omitzero"`
	GainPoints                  int      `json:"gain_points,omitzero"`
}

func evaluateAutoencoder(e evaluation) error {
	e.binarise = strings.ToLower(e.binarise)
	switch design := e.model.Autoencoder; {
	case e.output != "" || e.plot != "":
		return errors.New("-o and --plot apply to an rdm model; 'tubular encode' writes and plots latents")
	case e.draws < 1 || e.draws > mostDraws:
		return fmt.Errorf("--draws must be from 1 to %d", mostDraws)
	case e.paths < 0 || e.paths > mostPaths:
		return fmt.Errorf("--paths must be from 0 to %d", mostPaths)
	case e.cmd.Flags().Changed("binarise") && design.Likelihood != models.Bernoulli:
		return errors.New("--binarise applies to a Bernoulli likelihood, and this model's is a squared error; leave it out")
	}
	if err := oneOf("binarisation", e.binarise, "random", "threshold"); err != nil {
		return err
	}
	result := autoencoderEvaluation{Points: e.table.Points.Len(), Seed: *e.seed}
	centres, err := reconstruct(e.cmd, e.model, e.table.Points, &result.ReconstructionError, func(_, _ cloud.Cloud) error { return nil })
	if prior := e.model.PriorModel(); err == nil && e.model.Autoencoder.Family != latent.Deterministic {
		result.imageBounds, err = e.imageBounds()
	} else if err == nil && prior != nil && prior.Kind == models.KindRDM {
		e.model, result.Latent = prior, new(densityEvaluation)
		*result.Latent, _, err = e.densities(centres)
	}
	if err != nil {
		return err
	}
	return report(e.cmd, result, result.print)
}

// observed is the data as the likelihood sees it.
func (e evaluation) observed() cloud.Cloud {
	data := e.table.Points
	if e.binarise == "threshold" {
		data = data.Clone()
		for i, v := range data.Coords {
			data.Coords[i] = math.RoundToEven(v)
		}
	}
	return e.model.Autoencoder.Observed(data, *e.seed)
}

func (e evaluation) imageBounds() (b imageBounds, err error) {
	progress, ctx := newProgress(e.cmd), e.cmd.Context()
	defer progress.clear()
	each, err := e.model.Bound(ctx, e.observed(), e.draws, *e.seed, progress.update)
	if err != nil {
		return b, err
	}
	b = imageBounds{
		Draws: e.draws, KL: stat.Mean(each.KL, nil),
		LogLikelihood: stat.Mean(each.LogLikelihood, nil), LogLikelihoodError: standardError(each.LogLikelihood),
		ELBO: stat.Mean(each.ELBO, nil), ELBOError: standardError(each.ELBO),
	}
	if e.model.Autoencoder.Likelihood == models.Bernoulli {
		b.Binarise = e.binarise
	}
	if e.model.Prior == nil {
		return b, nil
	}
	b.GainPoints = min(len(each.KL), models.MostGains)
	addGain := func(bound float64, points cloud.Cloud) (float64, *float64, error) {
		_, gain, err := e.model.SomeGains(ctx, points, *e.seed, progress.update)
		return bound + floats.Sum(gain)/float64(b.GainPoints), standardError(gain), err
	}
	if b.DiffusionELBO, b.DiffusionELBOError, err = addGain(b.ELBO, each.Drawn); err == nil {
		b.DiffusionLogLikelihood, b.DiffusionLogLikelihoodError, err = addGain(b.LogLikelihood, each.Resampled)
	}
	return b, err
}

func (r autoencoderEvaluation) print(w io.Writer) {
	fmt.Fprintf(w, "reconstruction error\t%.4g\tmean squared error of one number, over %d rows\n", r.ReconstructionError, r.Points)
	if r.Draws > 0 {
		protocol := map[string]string{"random": ", binarised at random", "threshold": ", thresholded at ½"}[r.Binarise]
		printEstimate(w, "log-likelihood", r.LogLikelihood, r.LogLikelihoodError, fmt.Sprintf("in nats, under the plain prior: %d importance samples%s, seed %d", r.Draws, protocol, r.Seed))
		printEstimate(w, "ELBO", r.ELBO, r.ELBOError, "the same with one sample at a time")
		printEstimate(w, "KL", r.KL, nil, "from the posterior to the plain prior")
	}
	if r.GainPoints > 0 {
		printEstimate(w, "diffusion log-likelihood", r.DiffusionLogLikelihood, r.DiffusionLogLikelihoodError, fmt.Sprintf("a lower bound with the diffusion as the prior; ± is that of its gain, on %d rows", r.GainPoints))
		printEstimate(w, "diffusion ELBO", r.DiffusionELBO, r.DiffusionELBOError, "the ELBO with that prior")
	}
	if r.Latent != nil {
		fmt.Fprintln(w, "of the latents:\t\t")
		r.Latent.print(w)
	}
}
