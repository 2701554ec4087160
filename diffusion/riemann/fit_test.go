package riemann

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

func fitTo(t *testing.T, s space.Space, points cloud.Cloud) *Fitted {
	t.Helper()
	held := points.Len() / 10
	return must(Fit(t.Context(), s, points.Slice(held, points.Len()), points.Slice(0, held), FitOptions{Seed: 1}))
}

func TestFitComesCloseToTheEntropy(t *testing.T) {
	for _, signature := range []string{"t2", "s2", "e2,h2,s2"} {
		truth, random := newOracle(signature, 1).mixture, diffusion.Stream(4, 0)
		fitted, test := fitTo(t, truth.Space, truth.Draw(3000, random)), truth.Draw(2000, random)
		near(t, signature, mean(fitted.Mixture.LogDensity(test)), mean(truth.LogDensity(test)), 0.05)
		if fitted.Detailed {
			t.Errorf("%s: three bumps were taken for detail", signature)
		}
	}
}

func TestManySmallClustersAreDetailAndNoPointIsKept(t *testing.T) {
	s, random := must(space.Parse("s2")), diffusion.Stream(5, 0)
	sites, points := cloud.New(60, 3), cloud.New(600, 3)
	for i := range sites.Len() {
		s.SamplePrior(sites.At(i), 1, random)
	}
	for i := range points.Len() {
		if copy(points.At(i), sites.At(random.IntN(sites.Len()))); i%2 == 0 { // the other half are exact twins
			s.SampleWrappedNormal(points.At(i), points.At(i), 0.01, random)
		}
	}
	fitted := fitTo(t, s, points)
	if components := fitted.Mixture.Components(); !fitted.Detailed || len(components) > 540/placesPerComponent {
		t.Errorf("got %d components, and Detailed is %v", len(components), fitted.Detailed)
	}
	for _, c := range fitted.Mixture.Components() {
		if slices.ContainsFunc(points.Rows(), func(x []float64) bool { return floats.Distance(x, c.Mean, 2) < 1e-6 }) {
			t.Errorf("the mean %v is a training point", c.Mean)
		}
	}
	if again := fitTo(t, s, points); !reflect.DeepEqual(again.Mixture.Components(), fitted.Mixture.Components()) {
		t.Error("the same seed gave another mixture")
	}
}

func TestAFitThatWasCutShortCanBeRepeated(t *testing.T) {
	for _, signature := range []string{"s2", "t5"} {
		truth := newOracle(signature, 1).mixture
		points := truth.Draw(500, diffusion.Stream(4, 0))
		fit := func(options FitOptions) *Fitted {
			return must(Fit(t.Context(), truth.Space, points.Slice(100, 500), points.Slice(0, 100), options))
		}
		full, instant := fit(FitOptions{}), fit(FitOptions{Time: 1})
		if full.CutShort || full.Trials < 3 || !instant.CutShort || instant.Trials != 1 {
			t.Errorf("%s: %d trials with no limit, and %d with no time", signature, full.Trials, instant.Trials)
		}
		fits := []*Fitted{full, instant}
		for _, slowFrom := range []int{3, full.Trials} {
			// The machine slows down in one trial, on a clock that only these sleeps move.
			synctest.Test(t, func(t *testing.T) {
				began, trial := time.Now(), 0
				slowed := fit(FitOptions{Time: time.Minute, Progress: func(stage string, done float64) {
					if done == 0 && stage != "measuring the points" {
						trial++
					}
					if trial == slowFrom && time.Since(began) < 80*time.Second {
						time.Sleep(10 * time.Second)
					}
				}})
				if fits = append(fits, slowed); !slowed.CutShort || slowed.Trials != slowFrom-1 {
					t.Errorf("%s: trial %d was overdue, and %d were finished", signature, slowFrom, slowed.Trials)
				}
			})
		}
		for _, first := range fits {
			if again := fit(FitOptions{Trials: first.Trials, Time: 1}); again.CutShort != first.CutShort || !reflect.DeepEqual(again.Mixture.Components(), first.Mixture.Components()) {
				t.Errorf("%s: %d trials gave another mixture the second time", signature, first.Trials)
			}
		}
	}
}

func TestAwkwardDataGivesAFiniteDensity(t *testing.T) {
	random := diffusion.Stream(6, 0)
	for name, c := range map[string]struct {
		signature string
		n         int
		point     func(i int) []float64
	}{
		"the fewest points": {"e2", 20, func(int) []float64 { return []float64{random.NormFloat64(), random.NormFloat64()} }},
		"uniform angles":    {"t2", 400, func(int) []float64 { return []float64{6*random.Float64() - 3, 6*random.Float64() - 3} }},
		"a constant angle":  {"t2", 400, func(int) []float64 { return []float64{math.Pi, random.NormFloat64() / 2} }},
		"the equator":       {"s2", 400, func(i int) []float64 { return []float64{math.Cos(float64(i)), math.Sin(float64(i)), 0} }},
		"six values":        {"e5", 400, func(i int) []float64 { return []float64{float64(i % 6), float64(i % 2), float64(i % 3), 1, 0} }},
		"a far outlier":     {"e1", 400, func(i int) []float64 { return []float64{random.NormFloat64()*1e-7 + float64(i/399)} }},
		"a spot":            {"s2", 400, func(int) []float64 { return []float64{1, 1e-8 * random.NormFloat64(), 1e-8 * random.NormFloat64()} }},
	} {
		s := must(space.Parse(c.signature))
		points := cloud.Cloud{Dim: s.Width()}
		for i := range c.n {
			points.Coords = append(points.Coords, c.point(i)...)
		}
		fitted := fitTo(t, s, points)
		model := Model{Chart: plainChart(s), Field: fitted.Mixture, Finest: fitted.Finest}
		queries := cloud.Cloud{Dim: s.Width(), Coords: slices.Concat(points.At(0), make([]float64, s.Width()))}
		floats.ScaleTo(queries.At(1), -1e12, points.At(0))
		s.Project(queries.At(1), queries.At(1)) // the antipode, or very far away
		if logDensity, err := model.LogLikelihood(t.Context(), queries, Tolerance, nil); err != nil || !isFinite(floats.Sum(logDensity)) {
			t.Errorf("%s: got %v, %v", name, logDensity, err)
		}
	}
}

// With c = −Base the corrected field is zero, and both forms of the loss measure ½∫E‖Base‖² ds:
// for an exact score, the data's divergence from the uniform prior.
func TestExamplesWeighTheCTELBO(t *testing.T) {
	truth, random := newOracle("t1,s2", 1).mixture, diffusion.Stream(7, 0)
	points := truth.Draw(20000, random)
	fitted := &Fitted{Mixture: truth, Finest: truth.Finest(), source: source{process: truth.process, points: points}}
	e := fitted.Training(200000, random)
	divergence := make([]float64, e.Points.Len())
	_ = truth.Score(e.Base, divergence, e.Points, e.Times)
	var regression, elbo float64
	for i, weight := range e.Weights {
		half := floats.Dot(e.Base.At(i), e.Base.At(i)) / 2
		regression += weight * (floats.Dot(e.Base.At(i), e.Target.At(i)) - half) / float64(len(e.Weights))
		elbo -= weight * (divergence[i] + half) / float64(len(e.Weights))
	}
	want := mean(truth.LogDensity(points)) - truth.LogPrior(points.At(0), 1)
	near(t, "regression", regression, want, 0.15)
	near(t, "with the divergence", elbo, want, 0.15)
}
