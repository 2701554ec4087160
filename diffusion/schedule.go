package diffusion

import (
	"math"
	"sync"
)

// Steps is the length of the DDPM schedule, whose β rises linearly from 1e-4 to 0.02.
const Steps = 1000

const firstBeta, lastBeta = 1e-4, 2e-2

var alphaBars = sync.OnceValue(func() []float64 {
	products := make([]float64, Steps+1)
	products[0] = 1
	for t := 1; t <= Steps; t++ {
		products[t] = products[t-1] * (1 - Beta(t))
	}
	return products
})

// Beta is βₜ, the variance that step t adds, for t from 1 to Steps.
func Beta(t int) float64 {
	return firstBeta + (lastBeta-firstBeta)*float64(t-1)/(Steps-1)
}

// AlphaBar is ᾱₜ = ∏ (1 − βₛ) over s ≤ t, for t from 0 to Steps.
func AlphaBar(t int) float64 { return alphaBars()[t] }

// SigmaAt is the noise level of step t, √((1 − ᾱₜ)/ᾱₜ), for t from 0 to Steps.
func SigmaAt(t int) float64 { return math.Sqrt(1/AlphaBar(t) - 1) }

// StepLevels lists the noise levels of count evenly spaced steps from start down to 1,
// for 1 ≤ count ≤ start ≤ Steps.
func StepLevels(start, count int) []float64 {
	return spaced(float64(start), 1, count, func(t float64) float64 { return SigmaAt(int(math.Round(t))) })
}

// LogLevels lists count noise levels from high down to low, evenly spaced in log σ.
func LogLevels(high, low float64, count int) []float64 {
	return spaced(math.Log(high), math.Log(low), count, math.Exp)
}

// KarrasLevels lists count noise levels from high down to low, evenly spaced in σ^(1/7)
// (Karras et al., "Elucidating the Design Space of Diffusion-Based Generative Models").
func KarrasLevels(high, low float64, count int) []float64 {
	const rho = 7.0
	return spaced(math.Pow(high, 1/rho), math.Pow(low, 1/rho), count, func(u float64) float64 { return math.Pow(u, rho) })
}

func spaced(from, to float64, count int, level func(float64) float64) []float64 {
	levels := make([]float64, count)
	for i := range levels {
		levels[i] = level(from + (to-from)*float64(i)/float64(max(count-1, 1)))
	}
	return levels
}
