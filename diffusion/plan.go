package diffusion

import "math"

// An Update is one network call and the move that follows it:
//
//	x ← Keep·x + Σⱼ Weights[j]·Dⱼ + Noise·z
//
// D₀ is the denoiser's answer at the level Sigma, D₁ its answer in the update before, and so on;
// z is standard normal.
type Update struct {
	Sigma   float64   `json:"sigma"`
	Keep    float64   `json:"keep"`
	Weights []float64 `json:"weights"`
	Noise   float64   `json:"noise,omitempty"`
}

// A Plan takes particles from its first noise level to none, with one network call an update.
type Plan []Update

// DDPM is ancestral sampling through the falling levels: each update draws from the law of the
// next level's particle given this one and a clean point at D (Ho et al., "Denoising Diffusion
// Probabilistic Models", with the variance β̃).
func DDPM(levels []float64) Plan {
	return planThrough(levels, func(_ int, sigma, next float64) Update {
		keep := next * next / (sigma * sigma)
		return Update{Keep: keep, Weights: []float64{1 - keep}, Noise: next * math.Sqrt(1-keep)}
	})
}

// DDIM is Euler's method for the probability flow dx/dσ = (x − D)/σ
// (Song et al., "Denoising Diffusion Implicit Models").
func DDIM(levels []float64) Plan {
	return planThrough(levels, func(_ int, sigma, next float64) Update {
		return Update{Keep: next / sigma, Weights: []float64{1 - next/sigma}}
	})
}

// DPMSolver is DPM-Solver++(2M): DDIM with D extrapolated in log σ to the middle of each
// move, which makes it second order (Lu et al., "DPM-Solver++").
func DPMSolver(levels []float64) Plan {
	return planThrough(levels, func(i int, sigma, next float64) Update {
		keep := next / sigma
		if i == 0 || next == 0 || levels[i-1] == sigma {
			return Update{Keep: keep, Weights: []float64{1 - keep}}
		}
		lead := math.Log(sigma/next) / (2 * math.Log(levels[i-1]/sigma))
		return Update{Keep: keep, Weights: []float64{(1 - keep) * (1 + lead), -(1 - keep) * lead}}
	})
}

func planThrough(levels []float64, move func(i int, sigma, next float64) Update) Plan {
	plan := make(Plan, len(levels))
	for i, sigma := range levels {
		next := 0.0
		if i+1 < len(levels) {
			next = levels[i+1]
		}
		plan[i] = move(i, sigma, next)
		plan[i].Sigma = sigma
	}
	return plan
}

// Levels lists the noise level of each call.
func (p Plan) Levels() []float64 {
	levels := make([]float64, len(p))
	for i, update := range p {
		levels[i] = update.Sigma
	}
	return levels
}

// memory is the number of denoiser answers that the plan needs at once.
func (p Plan) memory() int {
	most := 1
	for _, update := range p {
		most = max(most, len(update.Weights))
	}
	return most
}
