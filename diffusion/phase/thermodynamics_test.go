package phase

import (
	"math"
	"testing"

	"github.com/tubular/tubular/diffusion/exact"
	"github.com/tubular/tubular/geometry/cloud"
)

// twoPoints integrates f(x, p, score, score′) over the density of the noised points ±1.
func twoPoints(theta float64, f func(x, p, score, slope float64) float64) (mean float64) {
	const dx = 0.002
	variance := 1 - theta*theta
	for x := -8.0; x < 8; x += dx {
		bump := func(center float64) float64 { return math.Exp(-(x - center) * (x - center) / (2 * variance)) }
		p, pull := (bump(theta)+bump(-theta))/(2*math.Sqrt(2*math.Pi*variance)), math.Tanh(theta*x/variance)
		if p > 0 {
			mean += dx * p * f(x, p, (theta*pull-x)/variance, (theta*theta*(1-pull*pull)/variance-1)/variance)
		}
	}
	return mean
}

func TestTwoPointsMatchQuadrature(t *testing.T) {
	found := measured(t, OfShape(knownShape(t, "points", 1)), Options{}, (*study).measureThermodynamics).Thermodynamics
	near(t, "t_c", found.SymmetryBreaking.Step/1000, 0.293, 0.001)
	if len(found.FisherExtrema) > 0 {
		t.Errorf("the Fisher information turns at %v", found.FisherExtrema)
	}
	previous := math.Inf(1)
	for _, state := range found.Curve {
		if state.Step > 600 {
			break // Both quantities are below 1e-4 from here on.
		}
		kl := twoPoints(state.Theta, func(x, p, _, _ float64) float64 { return math.Log(p) + x*x/2 + math.Log(2*math.Pi)/2 })
		fisher := twoPoints(state.Theta, func(x, _, score, slope float64) float64 {
			return math.Pow(Subject{}.rate(state.Level)/2*(1+slope+score*(score+x)), 2)
		})
		near(t, "KL", state.KL, kl, 0.02*kl+1e-6)
		near(t, "the Fisher information", state.Fisher, fisher, 0.02*fisher+0.005)
		if fisher >= previous {
			t.Errorf("the Fisher information rises at step %g", state.Step)
		}
		previous = fisher
	}
}

// Weights move the place between two points where the potential gives way, but not the time.
func TestSymmetryBreaksAwayFromTheMeanToo(t *testing.T) {
	lopsided := cloud.Cloud{Dim: 1, Coords: []float64{-1, 1, 1}}
	subject := Subject{Denoiser: exact.OfCloud(lopsided), Center: []float64{0}, Scale: 1, Draw: lopsided.Resample}
	found := measured(t, subject, Options{Particles: 50}, (*study).measureThermodynamics).Thermodynamics
	near(t, "t_c", found.SymmetryBreaking.Step/1000, 0.293, 0.001)
}

// The paper's t_h = 0.312 is no extremum of the Fisher information. One appears close by, at
// 0.328, if the reverse potential (32) is put into the forward equation (39).
func TestReversePotentialGivesAnExtremum(t *testing.T) {
	mixed := func(time float64) float64 {
		return twoPoints(math.Exp(-(0.1*time+9.95*time*time)/2), func(x, _, score, slope float64) float64 {
			change := (0.1 + 19.9*time) * (0.5 + slope + score*(score+x/2))
			return change * change
		})
	}
	if least := mixed(0.328); least > mixed(0.327) || least > mixed(0.329) {
		t.Errorf("no minimum: %g, %g, %g", mixed(0.327), least, mixed(0.329))
	}
}

// Across a sphere every direction is Gaussian, so I(t) tends to codimension/2·(β/σ²)².
func TestFisherInformationCountsNormalDirections(t *testing.T) {
	first := measured(t, OfShape(knownShape(t, "sphere", 12)), Options{}, (*study).measureThermodynamics).Thermodynamics.Curve[0]
	near(t, "I(t) at step 1", first.Fisher, 5*math.Pow(Subject{}.rate(first.Level)/(first.Sigma*first.Sigma), 2), 3*first.FisherError)
}

func TestFisherExtremaIgnoreNoise(t *testing.T) {
	var curve []State
	for step, fisher := range []float64{90, 50, 52, 10, 30, 60, 58, 61, 5} {
		curve = append(curve, State{Level: Level{Step: float64(step + 1)}, Fisher: fisher, FisherError: 1})
	}
	if got := fisherExtrema(curve); len(got) != 2 || got[0].Step != 4 || got[1].Step != 8 {
		t.Errorf("extrema %v, want steps 4 and 8", got)
	}
}
