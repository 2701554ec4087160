package riemann

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

// clusters has round clusters with these deviations on the blocks.
func clusters(signature string, count int, seed uint64, deviations ...float64) *Mixture {
	p, random := newProcess(must(space.Parse(signature))), diffusion.Stream(seed, 0)
	times := floats.MulTo(make([]float64, len(deviations)), deviations, deviations)
	var components []Component
	for range count {
		mean := make([]float64, p.Width())
		p.SamplePrior(mean, 1, random)
		components = append(components, p.diagonalComponent(mean, times, [layers]float64{1: 1 / float64(count)}))
	}
	return must(NewMixture(p.Space, components))
}

func TestBlocksOfUnlikeScalesComeOutAtTheirOwnWidths(t *testing.T) {
	for signature, deviations := range map[string][]float64{
		"s2,e2": {1e-6, 1, 0.3}, "t2": {1e-5, 0.5}, "e2": {0.5, 1e-4}, "s2,s2": {0.2, 1e-4}, "t1,s2,e1": {1e-3, 0.1, 1e-6},
	} {
		for _, count := range []int{1, 3} {
			truth, random := clusters(signature, count, 1, deviations...), diffusion.Stream(2, 0)
			fitted, test := fitTo(t, truth.Space, truth.Draw(1000, random)), truth.Draw(1000, random)
			near(t, fmt.Sprint(signature, " in ", count), mean(fitted.Mixture.LogDensity(test)), mean(truth.LogDensity(test)), 0.1)
		}
	}
}

// independent is the product of two mixtures, as one.
func independent(a, b *Mixture) *Mixture {
	s := must(space.New(a.Parts()[0].Factor, b.Parts()[0].Factor))
	p := newProcess(s)
	components := []Component{p.diagonalComponent(s.Origin(), p.everywhere(0.05), [layers]float64{1: 0.1})}
	for number, m := range []*Mixture{a, b} {
		for _, c := range m.components {
			c.Factor = number + 1
			components = append(components, c)
		}
	}
	return must(NewMixture(s, components))
}

func TestAProductDoesAsWellAsItsFactorsApart(t *testing.T) {
	truth := independent(clusters("s2", 10, 1, 1e-3), clusters("e2", 8, 2, 0.05, 0.05))
	points, test := truth.Draw(900, diffusion.Stream(3, 0)), truth.Draw(2000, diffusion.Stream(4, 0))
	var apart float64
	for _, part := range truth.Parts() {
		alone := fitTo(t, part.Alone(), columns(points, part.From, part.To))
		apart += mean(alone.Mixture.LogDensity(columns(test, part.From, part.To)))
	}
	var saved []Component
	if err := json.Unmarshal(must(json.Marshal(fitTo(t, truth.Space, points).Mixture.Shortened().Components())), &saved); err != nil {
		t.Fatal(err)
	}
	if together := mean(must(NewMixture(truth.Space, saved)).LogDensity(test)); together < apart {
		t.Errorf("the mean log-density is %g together and %g apart", together, apart)
	}
}

// The flow's likelihood holds the score and its divergence to the density, and the draws' inverse
// densities measure the space's volume.
func TestAMixtureWithFactorsIsOneDensity(t *testing.T) {
	m := independent(clusters("s2", 2, 1, 0.1), clusters("t1", 3, 2, 0.2))
	points := m.Draw(200, diffusion.Stream(3, 0))
	exact := must(Model{Chart: plainChart(m.Space), Field: m, Finest: m.Finest()}.LogLikelihood(t.Context(), points, Tolerance, nil))
	near(t, "the mean miss of the likelihood", floats.Distance(exact, m.LogDensity(points), 1)/200, 0, 0.05)

	wide := independent(clusters("s2", 2, 1, 1), clusters("t1", 3, 2, 1))
	logDensity := wide.LogDensity(wide.Draw(20000, diffusion.Stream(3, 0)))
	floats.Scale(-1, logDensity)
	near(t, "the log of the volume", floats.LogSumExp(logDensity)-math.Log(20000), math.Log(8*math.Pi*math.Pi), 0.03)
}

func TestAnOutlierSpoilsNoCluster(t *testing.T) {
	for seed, count := range []int{3, 1, 3, 3} {
		truth, random := clusters("s2", count, 5, 1e-4), diffusion.Stream(6+uint64(seed), 0)
		points, test := truth.Draw(600, random), truth.Draw(1000, random)
		truth.SamplePrior(points.At(599), 1, random)
		fitted := fitTo(t, truth.Space, points).Mixture
		near(t, "the mean log-density", mean(fitted.LogDensity(test)), mean(truth.LogDensity(test)), 0.07)
	}
}

func TestFarClustersGiveNoSamplesBetweenThem(t *testing.T) {
	truth, random := clusters("s2", 4, 7, 1e-4), diffusion.Stream(8, 0)
	fitted := fitTo(t, truth.Space, truth.Draw(1200, random)).Mixture
	for _, x := range fitted.Draw(3000, random).Rows() {
		if !slices.ContainsFunc(truth.components, func(c Component) bool { return truth.Distance(c.Mean, x) < 2e-3 }) {
			t.Errorf("the sample %v is in no cluster", x)
		}
	}
}

func TestNoMeanSettlesOnARepeatedPoint(t *testing.T) {
	for _, signature := range []string{"s2", "e2", "t1,e1"} {
		random := diffusion.Stream(9, 0)
		s := must(space.Parse(signature))
		points := randomMixture(s, random, 0.01).Draw(500, random)
		repeated := slices.Clone(points.At(499))
		points.Coords = append(points.Coords, slices.Repeat(repeated, 8000)...)
		given := points.Clone()
		fitted := must(Fit(t.Context(), s, points.Slice(100, 8500), points.Slice(0, 100), FitOptions{Components: 6}))
		gap := shortGap(points.Slice(100, 500))
		for _, c := range fitted.Mixture.Components() {
			if c.Factor == 0 && s.Distance(c.Mean, repeated) < gap/20 {
				t.Errorf("%s: the mean %v is the repeated point", signature, c.Mean)
			}
		}
		if !slices.Equal(points.Coords, given.Coords) {
			t.Errorf("%s: the fit changed the caller's points", signature)
		}
	}
}

func TestTwinsAndTracksInTheTrainingPartAreNoDetail(t *testing.T) {
	truth, random := clusters("s2", 2, 10, 0.05), diffusion.Stream(11, 0)
	for _, length := range []int{3, 30} {
		training := cloud.Cloud{Dim: 3}
		for _, x := range truth.Draw(1800/length, random).Rows() {
			for range length {
				truth.SampleWrappedNormal(x, x, 1e-5, random)
				training.Coords = append(training.Coords, x...)
			}
		}
		fitted := must(Fit(t.Context(), truth.Space, training, truth.Draw(100, random), FitOptions{}))
		test := truth.Draw(1000, random)
		near(t, fmt.Sprint("in runs of ", length), mean(fitted.Mixture.LogDensity(test)), mean(truth.LogDensity(test)), 0.3)
		if fitted.Finest < 1e-6 {
			t.Errorf("in runs of %d, the finest variance is %g", length, fitted.Finest)
		}
	}
}

func TestAFitStopsAtWhicheverStageItIsCancelled(t *testing.T) {
	truth := clusters("s2,e1", 2, 1, 0.1, 0.1)
	points := truth.Draw(300, diffusion.Stream(1, 0))
	for _, last := range []int{1, 2, 5, 12, 13, 60} {
		ctx, cancel := context.WithCancel(t.Context())
		reports := 0
		_, err := Fit(ctx, truth.Space, points.Slice(50, 300), points.Slice(0, 50), FitOptions{Progress: func(string, float64) {
			if reports++; reports == last {
				cancel()
			}
		}})
		if !errors.Is(err, context.Canceled) || reports != last {
			t.Errorf("cancelled at report %d, it made %d and gave %v", last, reports, err)
		}
		cancel()
	}
}
