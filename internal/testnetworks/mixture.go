// Package testnetworks writes small ONNX diffusion networks, as other programs' exporters do, whose answers
// are those of a Gaussian mixture in closed form.
package testnetworks

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// A Mixture has equally likely round Gaussians. As a network with classes, each is a class.
type Mixture struct {
	Means  cloud.Cloud
	Spread float64
}

// NewMixture draws so many means from [−0.7, 0.7]^dim.
func NewMixture(count, dim int, spread float64, random *rand.Rand) Mixture {
	means := cloud.New(count, dim)
	for k := range means.Coords {
		means.Coords[k] = 1.4*random.Float64() - 0.7
	}
	return Mixture{means, spread}
}

// Only is the mixture of one of the Gaussians.
func (m Mixture) Only(k int) Mixture { return Mixture{m.Means.Slice(k, k+1), m.Spread} }

// Dim implements diffusion.Denoiser.
func (m Mixture) Dim() int { return m.Means.Dim }

// Denoise implements diffusion.Denoiser.
func (m Mixture) Denoise(dst, x cloud.Cloud, sigma float64) error {
	variance, logs := m.Spread*m.Spread+sigma*sigma, make([]float64, m.Means.Len())
	for i := range x.Len() {
		for k := range logs {
			distance := floats.Distance(x.At(i), m.Means.At(k), 2)
			logs[k] = -distance * distance / (2 * variance)
		}
		total := floats.LogSumExp(logs)
		floats.ScaleTo(dst.At(i), m.Spread*m.Spread/variance, x.At(i))
		for k, log := range logs {
			floats.AddScaled(dst.At(i), math.Exp(log-total)*sigma*sigma/variance, m.Means.At(k))
		}
	}
	return nil
}

// Sample draws n points.
func (m Mixture) Sample(n int, random *rand.Rand) cloud.Cloud {
	points := m.Means.Resample(n, random)
	for k := range points.Coords {
		points.Coords[k] += m.Spread * random.NormFloat64()
	}
	return points
}

// Nearest is the number of the mean that is nearest to a point, and its distance.
func (m Mixture) Nearest(point []float64) (int, float64) {
	distances := make([]float64, m.Means.Len())
	for k := range distances {
		distances[k] = floats.Distance(point, m.Means.At(k), 2)
	}
	return floats.MinIdx(distances), floats.Min(distances)
}
