package diffusion

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
)

// Adams solves the probability flow through strictly falling levels by an exponential Adams–Bashforth–Moulton
// method. Each move integrates the polynomial in log σ through the last few answers, so many as the order, and
// is corrected once the next answer is known, at no further call (Zhao et al., "UniPC: A Unified
// Predictor-Corrector Framework for Fast Sampling of Diffusion Models").
func Adams(levels []float64, order int) Plan {
	// predicted holds the weights of the move from level i, on the answers i, i − 1 and so on.
	predicted := func(i int) []float64 { return moveWeights(levels[i], levels[i+1], levels[max(i+1-order, 0):i+1]) }
	return planThrough(levels, func(i int, sigma, next float64) Update {
		if next == 0 {
			return Update{Weights: []float64{1}}
		}
		update := Update{Keep: next / sigma, Weights: predicted(i)}
		if i > 0 {
			correction := moveWeights(levels[i-1], sigma, levels[max(i-order, 0):i+1])
			floats.Sub(correction[1:], predicted(i-1))
			floats.Scale(update.Keep, correction)
			floats.Add(correction[:len(update.Weights)], update.Weights)
			update.Weights = correction
		}
		return update
	})
}

// moveWeights gives the weight of the answer at each of the known levels, the last first, in
//
//	x(to) = (to/from)·x(from) + ∫ (to/σ)·D(σ) d log σ, from σ = to up to from.
func moveWeights(from, to float64, known []float64) []float64 {
	// So many Gauss–Legendre nodes are exact to rounding on any move that a solver makes.
	const nodes = 16
	weights := make([]float64, len(known))
	for j, own := range known {
		lagrange := func(logSigma float64) float64 {
			value := to * math.Exp(-logSigma)
			for k, other := range known {
				if k != j {
					value *= (logSigma - math.Log(other)) / math.Log(own/other)
				}
			}
			return value
		}
		weights[len(known)-1-j] = quad.Fixed(lagrange, math.Log(to), math.Log(from), nodes, quad.Legendre{}, 0)
	}
	return weights
}
