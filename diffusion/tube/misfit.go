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
	// The samples behind a Misfit hold about misfitNumbers, and take misfitCalls each.
	misfitNumbers, misfitCalls = 3072, 10
	// faintGuess is the variance below which a guess at the noise is mostly the network's own error.
	faintGuess = 0.1
	// widestSamples is the mean square that samples may have however little noise the schedule ends in.
	widestSamples = 4
)

// misfitLevels span the noise under which data of about unit variance is neither clear nor drowned.
var misfitLevels = []float64{0.15, 0.5, 1.5, 5}

// Misfit is near 0 for the denoiser of some law, and about 1 or more where a network's answers are misread.
//
// It draws a few samples, and adds noise ε to them again. A true denoiser's guess ε̂ = (x − D)/σ is a conditional
// mean, so what it leaves is orthogonal to it: E[ε̂·(ε − ε̂)] = 0. The misfit is the root mean square over some levels
// of that product as a share of E|ε̂|², and grows further if the last step's noise would not drown the samples.
func Misfit(ctx context.Context, network Network) (float64, error) {
	const seed = 1
	n, top := max(1, misfitNumbers/network.Dim), network.Steps.Top()
	denoiser := network.Denoiser(network.labels(0, n))
	sampler := diffusion.Sampler{Start: diffusion.StandardStart(network.Dim), Plan: FinePlan(network.Steps, top, misfitCalls)}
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
		share, err := unexplained(denoiser, samples, noise, network.Steps.SigmaAt(network.Steps.StepOf(level)))
		if err != nil {
			return 0, err
		}
		squares += share * share / float64(len(misfitLevels))
	}
	misfit := math.Sqrt(squares) + max(0, meanProduct(samples.Coords, samples.Coords)-widestSamples)/(1+top*top)
	if math.IsNaN(misfit) {
		return math.Inf(1), nil
	}
	return misfit, nil
}

// unexplained is E[ε̂·(ε − ε̂)]/E|ε̂|² at one level. It adds the noise with both signs, which cancels most of its chance.
func unexplained(denoiser diffusion.Denoiser, samples, noise cloud.Cloud, sigma float64) (float64, error) {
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
	return (along - square) / (square + faintGuess), nil
}

func meanProduct(a, b []float64) float64 { return floats.Dot(a, b) / float64(len(a)) }
