package riemann

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/space"
)

// blurredModel has the truth's exact score, as a correction to a mixture whose variances are twice too large.
func blurredModel(truth *Mixture) Model {
	components := slices.Clone(truth.components)
	for k, c := range components {
		components[k].Covariance = floats.ScaleTo(make([]float64, len(c.Covariance)), 2, c.Covariance)
		components[k].Times = floats.ScaleTo(make([]float64, len(c.Times)), 2, c.Times)
	}
	blurred := must(NewMixture(truth.Space, components))
	model := Model{Chart: plainChart(truth.Space), Field: blurred, Finest: truth.Finest() / 2}
	return model.Corrected(sum{truth, scaled{blurred, -1}})
}

func TestTheDefaultSamplerFollowsTheDensityAtEveryScale(t *testing.T) {
	const n = 3000
	for _, signature := range []string{"s2", "t2", "e1,t1,s2", "e6,s6"} {
		for _, scale := range []float64{1e-6, 0.05} {
			s, random := must(space.Parse(signature)), diffusion.Stream(1, 0)
			truth := randomMixture(s, random, scale, scale, 1.5*scale)
			model, what := blurredModel(truth), fmt.Sprint(signature, " at ", scale)
			start := must(model.FindStart())
			got := truth.LogDensity(must(model.SampleFrom(t.Context(), start, start.Steps, 1, 0, n)))
			want := truth.LogDensity(truth.Draw(8*n, random))
			near(t, what+": the mean log-density", mean(got), mean(want), 0.15)
			if floats.Min(got) < floats.Min(want)-10 || start.Steps == 0 || s.Dim() == 2 && start.Steps > 6 {
				t.Errorf("%s: %d calls, and a sample of log-density %g", what, start.Steps, floats.Min(got))
			}
		}
	}
}

func TestMoreStepsConvergeAndASampleDependsOnlyOnItsNumber(t *testing.T) {
	truth := randomMixture(must(space.Parse("s2")), diffusion.Stream(2, 0), 1e-5)
	model := blurredModel(truth)
	start := must(model.FindStart())
	all := must(model.SampleFrom(t.Context(), start, 100, 7, 0, 3000))
	near(t, "the mean log-density", mean(truth.LogDensity(all)), mean(truth.LogDensity(truth.Draw(20000, diffusion.Stream(3, 0)))), 0.06)
	if part := must(model.SampleFrom(t.Context(), start, 100, 7, 60, 3)); !slices.Equal(all.Slice(60, 63).Coords, part.Coords) {
		t.Error("samples 60 to 62 differ when drawn alone")
	}
}

func TestACorrectionOfNoEffectIsNeverCalled(t *testing.T) {
	o := newOracle("s2", 1)
	nothing := &counted{Field: scaled{o.mixture, 0}}
	model := o.Corrected(nothing)
	start := must(model.FindStart())
	nothing.points = 0
	if must(model.SampleFrom(t.Context(), start, start.Steps, 1, 0, 10)); nothing.points != 0 {
		t.Errorf("it was called for %d points", nothing.points)
	}
}

// The heat kernel of Sⁿ has the mean cosine exp(−n·time/2), and a narrow atom is close to one.
func TestDrawsOnLargeSpheresHaveTheHeatKernelsSpread(t *testing.T) {
	for _, dim := range []int{2, 20, 128} {
		p := newProcess(must(space.Parse(fmt.Sprint("s", dim))))
		time := 0.15 / math.Sqrt(float64(dim))
		mixture := must(NewMixture(p.Space, []Component{p.diagonalComponent(p.Origin(), p.everywhere(time), [layers]float64{1: 1})}))
		var cosine float64
		for _, x := range mixture.Draw(2000, diffusion.Stream(1, 0)).Rows() {
			cosine += x[0] / 2000
		}
		near(t, fmt.Sprint("S", dim), cosine, math.Exp(-float64(dim)*time/2), 0.01)
	}
}
