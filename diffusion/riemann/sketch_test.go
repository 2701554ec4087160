package riemann

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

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

// difference is the correction that turns one mixture's score into another's.
type difference struct{ to, from *Mixture }

func (d difference) Score(dst cloud.Cloud, divergence []float64, x cloud.Cloud, times []float64) error {
	less, lessDivergence := cloud.New(x.Len(), x.Dim), make([]float64, x.Len())
	if err := d.from.Score(less, lessDivergence, x, times); err != nil {
		return err
	}
	if err := d.to.Score(dst, divergence, x, times); err != nil {
		return err
	}
	floats.Sub(dst.Coords, less.Coords)
	floats.Sub(divergence, lessDivergence)
	return nil
}

// The mixture is too wide, and an exact correction makes up for that.
func TestASketchFindsTheCorrectedDensityInFewCalls(t *testing.T) {
	const n, widening = 3000, 1.5
	for _, signature := range []string{"s2", "t2", "h2:-0.5", "t1,e1"} {
		for _, time := range []float64{0, 0.01} {
			o := newOracle(signature, 1)
			var components []Component
			for _, c := range o.mixture.Components() {
				c.Covariance, c.Times = slices.Clone(c.Covariance), slices.Clone(c.Times)
				floats.Scale(widening, c.Covariance)
				floats.Scale(widening, c.Times)
				components = append(components, c)
			}
			wide := must(NewMixture(o.mixture.Space, components))
			correction := &counted{Field: difference{o.mixture, wide}}
			model := Model{Chart: o.Chart, Field: wide, Finest: o.Finest}.Corrected(correction)
			points := o.Chart.FromStandard(o.mixture.Sample(diffusion.Streams(2, 0, n), time))
			want := o.truth(points)
			if time > 0 {
				points = points.Pick(diffusion.Stream(1, 0).Perm(n)[:300])
				want = must(o.Blurred(time).LogLikelihood(t.Context(), points, Tolerance, nil))
			}
			got := must(model.SketchLogLikelihood(t.Context(), points, time, nil))
			miss, calls := floats.Distance(got, want, 1)/float64(len(got)), float64(correction.points)/float64(len(got))
			t.Logf("%s after %g: mean error %.3f in %.1f calls", signature, time, miss, calls)
			if !(miss < 0.04) || calls > 15 {
				t.Errorf("%s after %g: the mean error is %.3f, in %.1f calls a point", signature, time, miss, calls)
			}
		}
	}
}
