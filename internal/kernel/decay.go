package kernel

import "math"

// decayCutoff is the exponent below which a weight no longer shows beside a weight of 1.
const decayCutoff = -40

// Decay replaces each value v, which is at least floor, by exp(−rate·(v − floor)), to within 1e-12.
func Decay(values []float64, floor, rate float64) { decay(values, floor, rate) }

func plainDecay(values []float64, floor, rate float64) {
	for i, v := range values {
		values[i] = 0
		if exponent := (floor - v) * rate; exponent > decayCutoff {
			values[i] = math.Exp(exponent)
		}
	}
}
