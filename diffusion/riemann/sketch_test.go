package riemann

import (
	"math"
	"testing"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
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
	for _, signature := range []string{"s2", "t2", "h2:-0.5", "d2:3"} {
		o := newOracle(signature, 1)
		points := o.Chart.FromStandard(o.mixture.Draw(3000, diffusion.Stream(2, 0)))
		field := &counted{Field: o.Field}
		o.Field = field
		sketch := must(o.SketchLogLikelihood(t.Context(), points, nil))
		sketchCalls := field.points
		field.points = 0
		var total, worst float64
		for i, want := range must(o.LogLikelihood(t.Context(), points, sketchTolerance, nil)) {
			total, worst = total+math.Abs(sketch[i]-want), max(worst, math.Abs(sketch[i]-want))
		}
		t.Logf("%s: mean error %.3f, worst %.3f, %d calls for %d", signature, total/3000, worst, sketchCalls, field.points)
		if !(total/3000 < 0.05 && worst < 1.5) || 2*sketchCalls > field.points {
			t.Errorf("%s: the sketch is too far off or too dear", signature)
		}
	}
}
