package rdm

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

// mostBounded is the most points whose bounds are found. Each costs as much as 40 likelihoods.
const mostBounded = 100

// mostFollowed is the most points whose flow is followed without the network. They give the mean to about 0.002.
const mostFollowed = 256

// A Report is in nats a point. A standard error is null for a single point.
type Report struct {
	Points            int      `json:"points"`
	NLL               float64  `json:"nll"`
	NLLError          *float64 `json:"nll_stderr"`
	NLLWithoutNetwork float64  `json:"nll_without_network"`
	LogLikelihood     float64  `json:"log_likelihood"`
	Seed              uint64   `json:"seed"`
	Bounds
}

// Bounds are the lower bounds on the mean log-likelihood, which are absent without paths.
type Bounds struct {
	ELBO         float64  `json:"elbo,omitzero"`
	ELBOError    *float64 `json:"elbo_stderr,omitzero"`
	KSample      float64  `json:"k_sample_bound,omitzero"`
	KSampleError *float64 `json:"k_sample_bound_stderr,omitzero"`
	Paths        int      `json:"paths"`
	BoundPoints  int      `json:"bound_points"`
}

func (m *model) Evaluate(ctx context.Context, points cloud.Cloud, options models.EvaluateOptions) (none models.Evaluation, _ error) {
	whole, mixtureOnly, err := m.Diffusion()
	if err != nil {
		return none, err
	}
	logDensity, err := m.effective(whole, mixtureOnly).LogLikelihood(ctx, points, riemann.Tolerance, options.Progress)
	if err != nil {
		return none, err
	}
	mean := stat.Mean(logDensity, nil)
	without := mean
	if m.Training.KeptStep > 0 { // else the network has no effect
		if without, err = meanLikelihood(ctx, mixtureOnly, points); err != nil {
			return none, err
		}
	}
	report := Report{
		Points: points.Len(), Seed: options.Seed, LogLikelihood: mean,
		NLL: -mean, NLLError: models.StandardError(logDensity), NLLWithoutNetwork: -without,
	}
	if options.Paths > 0 {
		report.Bounds, err = bound(ctx, whole, points, logDensity, options)
	}
	return models.Evaluation{Report: report, LogDensity: logDensity}, err
}

// meanLikelihood is the mean log-likelihood of a mixture's flow: the closed form's, plus the small gap
// between the two on some of the points.
func meanLikelihood(ctx context.Context, mixtureOnly riemann.Model, points cloud.Cloud) (float64, error) {
	closed, err := mixtureOnly.MixtureLogDensity(points)
	if err != nil {
		return 0, err
	}
	chosen := diffusion.Stream(0, -1).Perm(points.Len())[:min(points.Len(), mostFollowed)]
	gaps, err := mixtureOnly.LogLikelihood(ctx, points.Pick(chosen), riemann.Tolerance, nil)
	if err != nil {
		return 0, err
	}
	for j, i := range chosen {
		gaps[j] -= closed[i]
	}
	return stat.Mean(closed, nil) + stat.Mean(gaps, nil), nil
}

// bound measures each bound's gap to the likelihood on a random subset of the points, and adds it
// to the likelihood of them all. Gaps vary far less than densities, so little is lost.
func bound(
	ctx context.Context, whole riemann.Model, points cloud.Cloud, logDensity []float64, options models.EvaluateOptions,
) (b Bounds, err error) {
	chosen := diffusion.Stream(options.Seed, -1).Perm(points.Len())[:min(points.Len(), mostBounded)]
	elbo, kSample, err := whole.Bounds(ctx, points.Pick(chosen), options.Paths, options.Seed, options.Progress)
	if err != nil {
		return b, err
	}
	extend := func(bound []float64) (float64, *float64) {
		floats.Sub(bound, cloud.Cloud{Dim: 1, Coords: logDensity}.Pick(chosen).Coords)
		uncertainty := models.StandardError(logDensity)
		if uncertainty != nil {
			*uncertainty = math.Hypot(*uncertainty, *models.StandardError(bound))
		}
		return stat.Mean(logDensity, nil) + stat.Mean(bound, nil), uncertainty
	}
	b.Paths, b.BoundPoints = options.Paths, len(chosen)
	b.ELBO, b.ELBOError = extend(elbo)
	b.KSample, b.KSampleError = extend(kSample)
	return b, nil
}

func (r Report) String() string {
	var lines models.Lines
	lines.Estimate("NLL", r.NLL, r.NLLError, "exact, in nats a point, over %d points", r.Points)
	lines.Estimate("without the network", r.NLLWithoutNetwork, nil, "the NLL of the mixture alone")
	lines.Estimate("log-likelihood", r.LogLikelihood, r.NLLError, "−NLL, by the ODE")
	if r.Paths > 0 {
		lines.Estimate("K-sample bound", r.KSample, r.KSampleError, "on the SDE's log-likelihood, K = %d, seed %d", r.Paths, r.Seed)
		lines.Estimate("CT-ELBO", r.ELBO, r.ELBOError, "the same with one path at a time")
	}
	return lines.String()
}
