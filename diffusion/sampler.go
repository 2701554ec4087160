package diffusion

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// ErrNotFinite is the failure of a plan whose samples overflow.
var ErrNotFinite = errors.New("the denoiser returned a value that is not finite")

// A Sampler draws particles from Start at the plan's first noise level, and runs the plan.
type Sampler struct {
	Start Start `json:"start"`
	Plan  Plan  `json:"plan"`
}

// An Observer sees the particles x before update i, at that update's level, and last with
// i = len(plan) and no noise. It must copy what it keeps.
type Observer func(i int, x cloud.Cloud)

// Sample returns the n samples from number first on. A sample depends on the seed and its number only.
func (s Sampler) Sample(ctx context.Context, denoiser Denoiser, seed uint64, first, n int) (cloud.Cloud, error) {
	return s.Watch(ctx, denoiser, seed, first, n, nil)
}

// Watch is Sample with an observer, which may be nil.
func (s Sampler) Watch(ctx context.Context, denoiser Denoiser, seed uint64, first, n int, observe Observer) (cloud.Cloud, error) {
	if err := s.Check(denoiser.Dim()); err != nil {
		return cloud.Cloud{}, err
	}
	streams := Streams(seed, first, n)
	return s.Plan.Run(ctx, denoiser, s.Start.Draw(streams, s.Plan[0].Sigma), streams, observe)
}

// Run takes the particles from the plan's first level to none, and returns them in a new cloud.
// A plan that adds noise needs a stream for each particle. observe may be nil.
func (p Plan) Run(ctx context.Context, denoiser Denoiser, particles cloud.Cloud, streams []*rand.Rand, observe Observer) (cloud.Cloud, error) {
	if observe == nil {
		observe = func(int, cloud.Cloud) {}
	}
	x := particles.Clone()
	answers := make([]cloud.Cloud, p.memory())
	for j := range answers {
		answers[j] = cloud.New(x.Len(), x.Dim)
	}
	for i, update := range p {
		if err := ctx.Err(); err != nil {
			return cloud.Cloud{}, err
		}
		observe(i, x)
		if err := denoiser.Denoise(answers[i%len(answers)], x, update.Sigma); err != nil {
			return cloud.Cloud{}, err
		}
		floats.Scale(update.Keep, x.Coords)
		for age, weight := range update.Weights {
			floats.AddScaled(x.Coords, weight, answers[(i-age)%len(answers)].Coords)
		}
		if update.Noise > 0 {
			addNoise(x, update.Noise, streams)
		}
	}
	if sum := floats.Sum(x.Coords); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return cloud.Cloud{}, ErrNotFinite
	}
	observe(len(p), x)
	return x, nil
}

func addNoise(x cloud.Cloud, spread float64, streams []*rand.Rand) {
	for i, stream := range streams {
		particle := x.At(i)
		for j := range particle {
			particle[j] += spread * stream.NormFloat64()
		}
	}
}

// Check reports whether the sampler, which may come from a file, can run on points of dim coordinates.
func (s Sampler) Check(dim int) error {
	if len(s.Start) == 0 || len(s.Plan) == 0 {
		return errors.New("the sampler has no start or no updates")
	}
	for _, gaussian := range s.Start {
		for _, vector := range append([][]float64{gaussian.Mean}, gaussian.Factors...) {
			if len(vector) != dim {
				return fmt.Errorf("the sampler's start has %d coordinates, and the denoiser %d", len(vector), dim)
			}
		}
	}
	for i, update := range s.Plan {
		if !(update.Sigma > 0) || len(update.Weights) > i+1 {
			return fmt.Errorf("the sampler's update %d needs a positive noise level and at most %d weights", i+1, i+1)
		}
	}
	return nil
}
