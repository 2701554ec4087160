package loop

import (
	"math"
	"math/rand/v2"
	"testing"
)

// binsOn puts noisy bins on a polar curve, and guesses their angles badly.
func binsOn(radius func(t float64) float64) []Bin {
	const count, noise = 200, 3e-4
	random, bins := rand.New(rand.NewPCG(1, 1)), make([]Bin, count)
	for i := range bins {
		t := 2 * math.Pi * float64(i) / count
		point := []float64{radius(t)*math.Cos(t) + noise*random.NormFloat64(), radius(t)*math.Sin(t) + noise*random.NormFloat64()}
		bins[i] = Bin{Point: point, Precision: 1 / (noise * noise), Angle: t + 0.05*math.Sin(2*t)}
	}
	return bins
}

func TestPeaksMatchTheClosedForm(t *testing.T) {
	curve := Fit(binsOn(func(t float64) float64 { return 1 + 0.25*math.Cos(3*t) }))
	if curve == nil {
		t.Fatal("no series fits a clover")
	}
	// Where r′ = 0 the curvature is |r − r″|/r²: 8/3 in the three valleys.
	valleys := 0
	for _, peak := range curve.Peaks() {
		if math.Hypot(peak.Point[0], peak.Point[1]) < 0.8 {
			if valleys++; math.Abs(peak.Curvature-8.0/3) > 4*peak.Error || peak.Error > 0.03 {
				t.Errorf("curvature %g ± %g, want 8/3", peak.Curvature, peak.Error)
			}
		}
	}
	if valleys != 3 {
		t.Errorf("%d valleys", valleys)
	}
}

func TestNoSeriesFitsRipplesFinerThanItsFrequencies(t *testing.T) {
	if Fit(binsOn(func(t float64) float64 { return 1 + 0.002*math.Cos(70*t) })) != nil {
		t.Error("a series was said to explain the ripples")
	}
}
