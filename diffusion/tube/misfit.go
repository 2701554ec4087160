package tube

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// The samples behind a Misfit hold about misfitNumbers.
	misfitNumbers = 3072
	// Each takes misfitCalls, since a coarse solver's error looks like a misfit. A lone large one, which may be slow, takes loneCalls.
	misfitCalls, loneCalls = 24, 10
	// Below these variances, a guess at the noise and what it leaves are mostly the network's own error.
	faintGuess, faintRest = 0.05, 0.01
	// widestSamples is the mean square that samples may have however little noise the schedule ends in.
	widestSamples = 4
)

// misfitLevels span the noise under which data of about unit variance is neither clear nor drowned.
var misfitLevels = []float64{0.04, 0.15, 0.5, 1.5, 5}

// Misfit is near 0 for the denoiser of some law, and from about 0.15 up where a network's answers are misread.
//
// It draws a few samples, and adds noise ε to them again. A true denoiser's guess ε̂ = (x − D)/σ is a conditional
// mean, so what it leaves is orthogonal to it: E[ε̂·(ε − ε̂)] = 0. The misfit is the root mean square over some levels
// of the correlation of the two, and grows further if the last step's noise would not drown the samples.
func Misfit(ctx context.Context, network Network) (float64, error) {
	const seed = 1
	n, top := max(1, misfitNumbers/network.Dim), network.Steps.Top()
	denoiser, calls := network.Denoiser(network.labels(0, n)), misfitCalls
	if n == 1 {
		calls = loneCalls
	}
	sampler := diffusion.Sampler{Start: diffusion.StandardStart(network.Dim), Plan: FinePlan(network.Steps, top, calls)}
	samples, err := sampler.Sample(ctx, denoiser, seed, 0, n)
	if errors.Is(err, diffusion.ErrNotFinite) {
		return math.Inf(1), nil
	}
	if err != nil {
		return 0, err
	}
	noise, squares := standardNoise(seed, n, n, network.Dim), 0.0
	for _, level := range misfitLevels {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		correlation, err := restCorrelation(denoiser, samples, noise, network.Steps.SigmaAt(network.Steps.StepOf(level)))
		if err != nil {
			return 0, err
		}
		squares += correlation * correlation / float64(len(misfitLevels))
	}
	misfit := math.Sqrt(squares) + max(0, meanProduct(samples.Coords, samples.Coords)-widestSamples)/(1+top*top)
	if math.IsNaN(misfit) {
		return math.Inf(1), nil
	}
	return misfit, nil
}

// restCorrelation is that of ε̂ and ε − ε̂ at one level. It adds the noise with both signs, which cancels most of its chance.
func restCorrelation(denoiser diffusion.Denoiser, samples, noise cloud.Cloud, sigma float64) (float64, error) {
	var along, square float64
	for _, sign := range []float64{1, -1} {
		x, guess := samples.Clone(), cloud.New(samples.Len(), samples.Dim)
		floats.AddScaled(x.Coords, sign*sigma, noise.Coords)
		if err := denoiser.Denoise(guess, x, sigma); err != nil {
			return 0, err
		}
		floats.Scale(1/sigma, floats.SubTo(guess.Coords, x.Coords, guess.Coords))
		along += sign * meanProduct(guess.Coords, noise.Coords) / 2
		square += meanProduct(guess.Coords, guess.Coords) / 2
	}
	rest := meanProduct(noise.Coords, noise.Coords) - 2*along + square
	return (along - square) / math.Sqrt((square+faintGuess)*(rest+faintRest)), nil
}

func meanProduct(a, b []float64) float64 { return floats.Dot(a, b) / float64(len(a)) }
