package kernel

import (
	"math"
	"testing"
)

func TestDecayIsTheExponential(t *testing.T) {
	for _, decay := range []func([]float64, float64, float64){Decay, plainDecay} {
		values := make([]float64, 1003)
		for i := range values {
			values[i] = 5 + float64(i*i)/100
		}
		decay(values, 5, 0.3)
		for i, got := range values {
			if want := math.Exp(-0.3 * float64(i*i) / 100); math.Abs(got-want) > 1e-12 {
				t.Fatalf("value %d decays to %g, want %g", i, got, want)
			}
		}
	}
}
