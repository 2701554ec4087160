package diffusion

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// A Gaussian is the law of Mean + Σₖ zₖ·Factors[k] + Spread·z, for standard normal zₖ and z.
// Weight is its share of a Start.
type Gaussian struct {
	Weight  float64     `json:"weight"`
	Mean    []float64   `json:"mean"`
	Factors [][]float64 `json:"factors"`
	Spread  float64     `json:"spread"`
}

// A Start is the law of the clean points that a sampler assumes before its first call: a mixture
// of Gaussians whose weights sum to 1. The sampler adds the noise of its first level.
type Start []Gaussian

// StandardStart is the start of a DDPM, whose particle is N(0, I) at whichever step it begins.
func StandardStart(dim int) Start {
	return Start{{Weight: 1, Mean: make([]float64, dim), Spread: 1}}
}

// GaussianStart is the Gaussian with the data's mean and covariance (Raya and Ambrogioni,
// "Spontaneous Symmetry Breaking in Generative Diffusion Models").
func GaussianStart(axes cloud.Axes) Start {
	return Start{gaussianAlong(axes, 0)}
}

// gaussianAlong keeps the axes with a spread above least, and shares the others' variance evenly.
func gaussianAlong(axes cloud.Axes, least float64) Gaussian {
	gaussian := Gaussian{Weight: 1, Mean: axes.Mean}
	leftover := float64(len(axes.Mean)-len(axes.Spread)) * axes.Rest * axes.Rest
	for k, spread := range axes.Spread {
		if spread > least {
			gaussian.Factors = append(gaussian.Factors, floats.ScaleTo(make([]float64, len(axes.Mean)), spread, axes.Directions.At(k)))
		} else {
			leftover += spread * spread
		}
	}
	gaussian.Spread = math.Sqrt(leftover / float64(len(axes.Mean)))
	return gaussian
}

// Draw returns one particle at the noise level sigma from each stream.
func (s Start) Draw(streams []*rand.Rand, sigma float64) cloud.Cloud {
	particles := cloud.New(len(streams), len(s[0].Mean))
	for i, stream := range streams {
		gaussian, x := s.pick(stream.Float64()), particles.At(i)
		spread := math.Hypot(gaussian.Spread, sigma)
		for j := range x {
			x[j] = gaussian.Mean[j] + spread*stream.NormFloat64()
		}
		for _, factor := range gaussian.Factors {
			floats.AddScaled(x, stream.NormFloat64(), factor)
		}
	}
	return particles
}

func (s Start) pick(uniform float64) *Gaussian {
	for i := range len(s) - 1 {
		if uniform -= s[i].Weight; uniform < 0 {
			return &s[i]
		}
	}
	return &s[len(s)-1]
}
