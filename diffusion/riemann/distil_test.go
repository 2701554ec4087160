package riemann

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// repeated lists each point from 1 to 12 times, most of them seldom.
func repeated(points cloud.Cloud, random *rand.Rand) cloud.Cloud {
	rows := cloud.Cloud{Dim: points.Dim}
	for _, x := range points.Rows() {
		rows.Coords = append(rows.Coords, slices.Repeat(x, 1+int(12*math.Pow(random.Float64(), 4)))...)
	}
	return rows
}

func TestRepeatsCostNewPlacesLittleAndAreNotKept(t *testing.T) {
	truth, random := clusters("s2", 30, 3, 0.02), diffusion.Stream(12, 0)
	places, heldOut, test := truth.Draw(240, random), truth.Draw(40, random), truth.Draw(1000, random)
	rows := repeated(places, random)
	once := must(Fit(t.Context(), truth.Space, places, heldOut, FitOptions{})).Mixture
	often := must(Fit(t.Context(), truth.Space, rows, heldOut, FitOptions{})).Mixture
	near(t, "new places", mean(often.LogDensity(test)), mean(once.LogDensity(test)), 0.35)
	small := must(Fit(t.Context(), truth.Space, rows, heldOut, FitOptions{Components: 240 / pointsPerComponent})).Mixture
	if gain := mean(often.LogDensity(test)) - mean(small.LogDensity(test)); gain < 0.5 {
		t.Errorf("30 clusters gain only %g nats over a mixture of 12", gain)
	}
	if mean(often.LogDensity(rows)) < mean(once.LogDensity(rows)) {
		t.Error("the repeated places gained no mass")
	}
	gap := shortGap(places)
	for _, c := range often.Components() {
		if slices.ContainsFunc(places.Rows(), func(x []float64) bool { return floats.Distance(x, c.Mean, 2) < gap/50 }) {
			t.Errorf("the mean %v is a training point", c.Mean)
		}
	}
}

func TestHeldOutPointsImproveAFinishedMixture(t *testing.T) {
	for name, truth := range map[string]*Mixture{
		"a few bumps": clusters("t5", 2, 1, 0.2, 0.2, 0.2, 0.2, 0.2),
		"detail":      clusters("s2", 40, 1, 0.01),
		"factors":     independent(clusters("s2", 4, 1, 0.01), clusters("e2", 4, 2, 0.05, 0.05)),
	} {
		random := diffusion.Stream(13, 0)
		fitted := must(Fit(t.Context(), truth.Space, truth.Draw(200, random), truth.Draw(200, random), FitOptions{}))
		test := truth.Draw(1000, random)
		before := mean(fitted.Mixture.LogDensity(test))
		if after := mean(must(fitted.WithHeldOut(t.Context())).LogDensity(test)); after < before+0.01 {
			t.Errorf("%s: the mean log-density went from %g to %g", name, before, after)
		}
		near(t, name+": the first mixture", mean(fitted.Mixture.LogDensity(test)), before, 0)
	}
}
