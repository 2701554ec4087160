package riemann

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %.6g, want %.6g ± %g", what, got, want, tolerance)
	}
}

// randomMixture has an even share of components at each deviation, stretched along a random axis.
func randomMixture(standard space.Space, random *rand.Rand, deviations ...float64) *Mixture {
	p, width := newProcess(standard), standard.Width()
	var components []Component
	for _, deviation := range deviations {
		c := Component{Weights: [layers]float64{1: 1 / float64(len(deviations))}, Mean: make([]float64, width), Covariance: make([]float64, width*width)}
		standard.SamplePrior(c.Mean, 0.7, random)
		axis := make([]float64, width)
		p.step(axis, c.Mean, deviation*deviation/float64(standard.Dim()), random)
		for i := range width {
			floats.ScaleTo(c.Covariance[i*width:(i+1)*width], axis[i], axis)
			c.Covariance[i*width+i] += deviation * deviation
		}
		for _, b := range p.blocks {
			c.Times = append(c.Times, deviation*deviation+floats.Dot(b.Of(axis), b.Of(axis))/b.Dim)
		}
		components = append(components, c)
	}
	return must(NewMixture(standard, components))
}

// An oracle is a model whose field is a mixture's own score, with points drawn from the mixture
// and their true log-densities.
type oracle struct {
	Model
	mixture    *Mixture
	points     cloud.Cloud
	logDensity []float64
}

func newOracle(signature string, n int) oracle {
	random, chart := diffusion.Stream(1, 0), plainChart(must(space.Parse(signature)))
	mixture := randomMixture(chart.Standard(), random, 0.03, 0.15, 0.8)
	o := oracle{Model: Model{Chart: chart, Field: mixture, Finest: mixture.Finest()}, mixture: mixture}
	o.points = chart.FromStandard(mixture.Draw(n, random))
	o.logDensity = o.truth(o.points)
	return o
}

func (o oracle) truth(points cloud.Cloud) []float64 {
	x, logDensity := o.Chart.ToStandard(points)
	floats.Add(logDensity, o.mixture.LogDensity(x))
	return logDensity
}

func mean(values []float64) float64 { return stat.Mean(values, nil) }

// Draw returns n points of the mixture, all from one stream.
func (m *Mixture) Draw(n int, random *rand.Rand) cloud.Cloud {
	return m.Sample(slices.Repeat([]*rand.Rand{random}, n), 0)
}
