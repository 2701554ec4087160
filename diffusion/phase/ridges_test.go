package phase

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// Between the points ±1 the stretch is sech²(x/σ²)/σ², which is above 2 within a closed-form distance of 0.
func TestRidgeOfTwoPointsIsInClosedForm(t *testing.T) {
	ridges := measured(t, OfShape(knownShape(t, "points", 3)), Options{Particles: 2000}, (*study).measureRidges).Ridges
	for _, point := range ridges.Curve {
		width := point.Sigma * point.Sigma * math.Acosh(max(1/(point.Sigma*math.Sqrt(RidgeStretch)), 1))
		particle := distuv.Normal{Mu: 1, Sigma: point.Sigma}
		near(t, "the share", point.Share, particle.CDF(width)-particle.CDF(-width), 0.018)
	}
	near(t, "σ at the peak", ridges.Peak.Sigma, 0.62, 0.08)
	near(t, "σ at the onset", ridges.Onset.Sigma, 0.72, 0.07)
	near(t, "σ at the end", ridges.End.Sigma, 0.45, 0.04)
}

func TestAGaussianHasNoRidges(t *testing.T) {
	subject := OfShape(knownShape(t, "circle", 30))
	subject.Denoiser = gaussian{30, 1}
	ridges := measured(t, subject, Options{Particles: 50}, (*study).measureRidges).Ridges
	if ridges.Peak != nil || ridges.Onset != nil || ridges.End != nil {
		t.Errorf("found %+v", ridges)
	}
	for _, point := range ridges.Curve {
		near(t, "the median stretch", point.Median, 1/(1+point.Sigma*point.Sigma), 1e-6)
	}
}
