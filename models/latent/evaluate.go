package latent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

// A Report is in nats an image. A standard error is null for a single image.
type Report struct {
	Points int `json:"points"`
	// ReconstructionError is the mean squared error of a pixel, decoded from the posterior's centre.
	ReconstructionError float64 `json:"reconstruction_error"`
	Seed                uint64  `json:"seed"`
	Bounds
	// Latent is the density of a plain autoencoder's latents under its rdm prior.
	Latent fmt.Stringer `json:"latent,omitempty"`
}

// Bounds are absent for a plain autoencoder, which gives images no likelihood.
type Bounds struct {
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

var binarisations = map[string]string{"random": ", binarised at random", "threshold": ", thresholded at ½"}

func (m *model) Evaluate(ctx context.Context, rows cloud.Cloud, options models.EvaluateOptions) (none models.Evaluation, _ error) {
	switch {
	case options.Binarise == "":
	case m.design.Likelihood != latent.Bernoulli:
		return none, errors.New("--binarise applies to a Bernoulli likelihood, and this model's is a squared error; leave it out")
	case binarisations[options.Binarise] == "":
		return none, fmt.Errorf("there is no binarisation %q; use one of random, threshold", options.Binarise)
	}
	centres, meanSquare, err := models.Reconstruct(ctx, m, rows, nil)
	if err != nil {
		return none, err
	}
	report := Report{Points: rows.Len(), ReconstructionError: meanSquare, Seed: options.Seed}
	switch method, _ := m.DensityMethod(); method {
	case models.LowerBound:
		report.Bounds, err = m.meanBounds(ctx, rows, options)
	case models.OfLatent:
		var ofLatents models.Evaluation
		ofLatents, err = m.prior.Evaluate(ctx, centres, options)
		report.Latent = ofLatents.Report
	}
	return models.Evaluation{Report: report}, err
}

func (m *model) meanBounds(ctx context.Context, rows cloud.Cloud, options models.EvaluateOptions) (b Bounds, err error) {
	if options.Binarise == "threshold" {
		rows = rows.Clone()
		for i, v := range rows.Coords {
			rows.Coords[i] = math.RoundToEven(v)
		}
	}
	b.Draws = cmp.Or(options.Draws, models.DefaultDraws)
	each, err := m.bound(ctx, rows, b.Draws, options.Seed, options.Progress)
	if err != nil {
		return b, err
	}
	b.LogLikelihood, b.LogLikelihoodError = stat.Mean(each.LogLikelihood, nil), models.StandardError(each.LogLikelihood)
	b.ELBO, b.ELBOError = stat.Mean(each.ELBO, nil), models.StandardError(each.ELBO)
	b.KL = stat.Mean(each.KL, nil)
	if m.design.Likelihood == latent.Bernoulli {
		b.Binarise = cmp.Or(options.Binarise, "random")
	}
	if m.prior == nil {
		return b, nil
	}
	b.GainPoints = min(rows.Len(), models.MostGains)
	addGain := func(bound float64, points cloud.Cloud) (float64, *float64, error) {
		_, gains, err := m.someGains(ctx, points, options.Seed, options.Progress)
		return bound + stat.Mean(gains, nil), models.StandardError(gains), err
	}
	if b.DiffusionELBO, b.DiffusionELBOError, err = addGain(b.ELBO, each.Drawn); err != nil {
		return b, err
	}
	b.DiffusionLogLikelihood, b.DiffusionLogLikelihoodError, err = addGain(b.LogLikelihood, each.Resampled)
	return b, err
}

func (r Report) String() string {
	var lines models.Lines
	lines.Add("reconstruction error\t%.4g\tmean squared error of one number, over %d rows", r.ReconstructionError, r.Points)
	if r.Draws > 0 {
		lines.Estimate("log-likelihood", r.LogLikelihood, r.LogLikelihoodError,
			"in nats, under the plain prior: %d importance samples%s, seed %d", r.Draws, binarisations[r.Binarise], r.Seed)
		lines.Estimate("ELBO", r.ELBO, r.ELBOError, "the same with one sample at a time")
		lines.Estimate("KL", r.KL, nil, "from the posterior to the plain prior")
	}
	if r.GainPoints > 0 {
		lines.Estimate("diffusion log-likelihood", r.DiffusionLogLikelihood, r.DiffusionLogLikelihoodError,
			"a lower bound with the diffusion as the prior; ± is that of its gain, on %d rows", r.GainPoints)
		lines.Estimate("diffusion ELBO", r.DiffusionELBO, r.DiffusionELBOError, "the ELBO with that prior")
	}
	if r.Latent != nil {
		lines.Add("of the latents:\t\t")
		lines.WriteString(r.Latent.String())
	}
	return lines.String()
}
