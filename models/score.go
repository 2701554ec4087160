package models

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// A Score is grad log p at some points, for the data blurred by noise, and where it leads them.
type Score struct {
	// Vectors are in the data's units for a DDPM, and tangent to the standard space for a Riemannian diffusion.
	Vectors cloud.Cloud
	// Denoised is x + σ²·score, along a geodesic, in the model's columns.
	Denoised cloud.Cloud
}

// NoiseRange gives the noise levels that a model of kind ddpm or rdm has learned, in the units of Frame.Sigma.
func (m *Model) NoiseRange() (low, high float64) {
	if m.Riemannian != nil {
		return 0, math.Sqrt(m.Riemannian.chart().Horizon())
	}
	return m.Scale * min(m.Sampler.Finest, diffusion.SigmaAt(1)), m.Scale * diffusion.SigmaAt(diffusion.Steps)
}

// Score evaluates a model of kind ddpm or rdm at points of its space, for a level in its NoiseRange.
func (m *Model) Score(points cloud.Cloud, sigma float64) (Score, error) {
	if m.Riemannian != nil {
		whole, _, err := m.Diffusion()
		if err != nil {
			return Score{}, err
		}
		vectors, denoised, err := whole.Denoise(points, sigma*sigma)
		if err != nil {
			return Score{}, err
		}
		return Score{vectors, m.Riemannian.Rows(denoised)}, checkFinite(denoised)
	}
	denoiser, err := m.Denoiser()
	if err != nil {
		return Score{}, err
	}
	denoised := cloud.New(points.Len(), points.Dim)
	if err := denoiser.Denoise(denoised, m.FromData(points), sigma/m.Scale); err != nil {
		return Score{}, err
	}
	// Tweedie's formula.
	score := Score{cloud.New(points.Len(), points.Dim), m.ToData(denoised)}
	floats.Scale(1/(sigma*sigma), floats.SubTo(score.Vectors.Coords, score.Denoised.Coords, points.Coords))
	return score, cmp.Or(checkFinite(score.Denoised), checkFinite(score.Vectors))
}
