// Package diffusion holds noise schedules and the samplers that run any denoiser.
//
// Everything is written for x = clean + σ·noise. A DDPM's particle at step t is √ᾱₜ·x,
// with σ² = (1 − ᾱₜ)/ᾱₜ.
package diffusion

import "github.com/tubular/tubular/geometry/cloud"

// A Denoiser estimates D(x, σ) = E[clean point | x]. It is all that a sampler knows of a model.
type Denoiser interface {
	// Dim is the number of coordinates of a point.
	Dim() int
	// Denoise writes D(x, σ) for each point of x to dst, which has x's size and does not overlap it.
	// It is safe to call from several goroutines.
	Denoise(dst, x cloud.Cloud, sigma float64) error
}
