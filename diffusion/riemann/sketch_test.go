package riemann

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

// counted is a field that counts the points it is asked about.
type counted struct {
	Field
	points int
}

func (c *counted) Score(dst cloud.Cloud, divergence []float64, x cloud.Cloud, times []float64) error {
	c.points += x.Len()
	return c.Field.Score(dst, divergence, x, times)
}

func TestASketchIsCloseToTheLikelihoodAndCheaper(t *testing.T) {
	for _, signature := range []string{"s2", "t2", "h2:-0.5"} {
		o := newOracle(signature, 1)
		x := o.mixture.Draw(3000, diffusion.Stream(2, 0))
		for i, point := range x.Rows()[:1000] { // a picture also shows the tails
			move := make([]float64, x.Dim)
			o.mixture.step(move, point, 0.1, diffusion.Stream(3, i))
			o.mixture.Exp(point, point, move)
		}
		points := o.Chart.FromStandard(x)
		field := &counted{Field: o.Field}
		o.Field = field
		sketch := must(o.SketchLogLikelihood(t.Context(), points, nil))
		sketchCalls := field.points
		field.points = 0
		var total, worst float64
		for i, want := range must(o.LogLikelihood(t.Context(), points, Tolerance, nil)) {
			total, worst = total+math.Abs(sketch[i]-want), max(worst, math.Abs(sketch[i]-want))
		}
		t.Logf("%s: mean error %.3f, worst %.3f, %d calls for %d", signature, total/3000, worst, sketchCalls, field.points)
		if !(total/3000 < 0.05 && worst < 1.2) || 2*sketchCalls > field.points {
			t.Errorf("%s: the sketch is too far off or too dear", signature)
		}
	}
}

// The paths of a small region's tails come together early, and then cross half the globe.
func TestASketchOfARegionHasNoPatches(t *testing.T) {
	chart, random := plainChart(must(space.Parse("s2"))), diffusion.Stream(1, 0)
	mixture := randomMixture(chart.Space, random, 0.01)
	points := cloud.New(3000, 3)
	for _, point := range points.Rows() {
		chart.Space.SampleWrappedNormal(point, mixture.components[0].Mean, 0.025, random)
	}
	sketch := must(Model{Chart: chart, Field: mixture, Finest: mixture.Finest()}.SketchLogLikelihood(t.Context(), points, nil))
	near(t, "the mean error", floats.Distance(sketch, mixture.LogDensity(points), 1)/3000, 0, 0.05)
}
