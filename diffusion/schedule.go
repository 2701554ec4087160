package diffusion

import (
	"errors"
	"fmt"
	"math"
	"slices"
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

// StepLevels is that of the DDPMSchedule.
func StepLevels(start, count int) []float64 { return DDPMSchedule().StepLevels(start, count) }

// A NoiseSchedule holds the rising noise levels of the steps that a network was trained on, from step 1.
type NoiseSchedule []float64

// DDPMSchedule is the schedule of SigmaAt, which Tubular's own networks use. It must not be changed.
var DDPMSchedule = sync.OnceValue(func() NoiseSchedule {
	schedule := make(NoiseSchedule, Steps)
	for i := range schedule {
		schedule[i] = SigmaAt(i + 1)
	}
	return schedule
})

// Steps is the number of the last step.
func (s NoiseSchedule) Steps() int { return len(s) }

// SigmaAt is the noise level of step t, for t from 0 to Steps.
func (s NoiseSchedule) SigmaAt(t int) float64 {
	if t == 0 {
		return 0
	}
	return s[t-1]
}

// AlphaBar is ᾱₜ = 1/(1 + σₜ²), for t from 0 to Steps.
func (s NoiseSchedule) AlphaBar(t int) float64 { return 1 / (1 + s.SigmaAt(t)*s.SigmaAt(t)) }

// StepOf is the step whose level is nearest to sigma by ratio.
func (s NoiseSchedule) StepOf(sigma float64) int {
	above, _ := slices.BinarySearch(s, sigma)
	if above == len(s) || above > 0 && sigma*sigma < s[above-1]*s[above] {
		return above
	}
	return above + 1
}

// Top is the highest level worth starting from. Some schedules end in the thousands, where the data has
// long been drowned, and where a network that predicts noise has its errors multiplied by as much.
func (s NoiseSchedule) Top() float64 {
	// The DDPM's own last level is 157.
	const drowned = 160
	return s.SigmaAt(s.StepOf(drowned))
}

// Snap moves falling levels to the nearest steps, and apart where two would share one. There must be
// no more levels than steps.
func (s NoiseSchedule) Snap(levels []float64) []float64 {
	snapped, above := make([]float64, len(levels)), len(s)+1
	for i, level := range levels {
		above = max(min(s.StepOf(level), above-1), len(levels)-i)
		snapped[i] = s.SigmaAt(above)
	}
	return snapped
}

// StepLevels lists the noise levels of count evenly spaced steps from start down to 1,
// for 1 ≤ count ≤ start ≤ Steps.
func (s NoiseSchedule) StepLevels(start, count int) []float64 {
	return spaced(float64(start), 1, count, func(t float64) float64 { return s.SigmaAt(int(math.Round(t))) })
}

// Check reports whether the schedule, which may come from a file, has finite, positive and rising levels.
func (s NoiseSchedule) Check() error {
	if len(s) < 2 {
		return errors.New("a noise schedule needs at least two steps")
	}
	for t := 1; t <= len(s); t++ {
		if !(s.SigmaAt(t) > s.SigmaAt(t-1)) || math.IsInf(s.SigmaAt(t), 0) {
			return fmt.Errorf("the noise level of step %d is %g, and must be finite and above the last", t, s.SigmaAt(t))
		}
	}
	return nil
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
