package riemann

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

var signatures = []string{"e2", "t2", "s2:0.25", "h2:-0.5", "p3", "d2:3", "u2", "s1", "s9", "e2,h2,s2", "t1,s3", "so3", "e1,so3"}

func Example() {
	ctx := context.Background()
	globe, _ := space.Parse("s2")
	random, points := diffusion.Stream(1, 0), cloud.New(1200, globe.Width())
	for i := range points.Len() {
		globe.SampleWrappedNormal(points.At(i), globe.Origin(), 0.1, random)
	}
	chart, _ := NewChart(globe, points)
	standard, _ := chart.ToStandard(points)
	fitted, _ := Fit(ctx, chart.Standard(), standard.Slice(0, 1000), standard.Slice(1000, 1200), FitOptions{Components: 1})
	model := Model{Chart: chart, Field: fitted.Mixture, Finest: fitted.Finest}
	start, _ := model.FindStart()
	samples, _ := model.SampleFrom(ctx, start, start.Steps, 1, 0, 1000)
	logDensity, _ := model.LogLikelihood(ctx, samples, Tolerance, nil)
	fmt.Printf("entropy %.0f nats\n", -stat.Mean(logDensity, nil))
	// Output: entropy -2 nats
}

func TestScoreIsAGradientAndItsDivergenceIsExact(t *testing.T) {
	for _, signature := range signatures {
		o := newOracle(signature, 8)
		m, random := o.mixture, diffusion.Stream(2, 0)
		points := m.Draw(8, random)
		for i, time := range []float64{0, 0, 1e-3, 0.05, 0.2, 0.6, 2, 9} {
			x, move := points.Slice(i, i+1), make([]float64, m.Width())
			m.step(move, x.Coords, time+1e-9, random)
			m.Exp(x.Coords, x.Coords, move)
			score := func(x cloud.Cloud, divergence []float64) []float64 {
				dst := cloud.New(1, x.Dim)
				_ = m.Score(dst, divergence, x, []float64{time})
				return dst.Coords
			}
			got, want := make([]float64, 1), 0.0
			a := score(x, got)
			for _, b := range m.blocks {
				for e := range slices.Chunk(tangentBasis(b, x.Coords), x.Dim) {
					slope := 0.0
					for _, h := range []float64{-1e-6, 1e-6} {
						y := cloud.New(1, x.Dim)
						m.Exp(y.Coords, x.Coords, floats.ScaleTo(move, h, e))
						want += floats.Dot(e, score(y, nil)) / (2 * h)
						slope += m.LogDensity(y)[0] / (2 * h)
					}
					if time == 0 {
						near(t, signature+" gradient", floats.Dot(a, e), slope, 1e-3*(1+math.Abs(slope)))
					}
				}
			}
			near(t, fmt.Sprint(signature, " divergence at ", time), got[0], want, 1e-4*(1+math.Abs(want)))
		}
	}
}

func TestAnExactScoreGivesTheTrueDensityAndTightBounds(t *testing.T) {
	for _, signature := range signatures {
		o := newOracle(signature, 100)
		exact := must(o.LogLikelihood(t.Context(), o.points, Tolerance, nil))
		elbo, kSample, err := o.Bounds(t.Context(), o.points.Slice(0, 24), 4, 1, nil)
		if err != nil {
			t.Fatal(err)
		}
		near(t, signature+" likelihood, point by point", floats.Distance(exact, o.logDensity, 1)/100, 0, 0.08)
		near(t, signature+" likelihood", mean(exact), mean(o.logDensity), 0.03)
		near(t, signature+" CT-ELBO", mean(elbo), mean(o.logDensity[:24]), 0.04)
		near(t, signature+" K-sample bound", mean(kSample), mean(o.logDensity[:24]), 0.04)
		if mean(elbo) > mean(kSample) {
			t.Errorf("%s: the CT-ELBO %g is above the K-sample bound %g", signature, mean(elbo), mean(kSample))
		}
	}
}

func TestIntegrationErrorFollowsTheTolerance(t *testing.T) {
	o := newOracle("t1,s2", 50)
	fine := must(o.LogLikelihood(t.Context(), o.points, 1e-8, nil))
	for _, tolerance := range []float64{Tolerance, 1e-5} {
		got := must(o.LogLikelihood(t.Context(), o.points, tolerance, nil))
		near(t, fmt.Sprint("mean miss at ", tolerance), floats.Distance(got, fine, 1)/50, 0, 5*tolerance)
	}
}

// scaled is a field times a number: a wrong score that still defines a density.
type scaled struct {
	Field
	by float64
}

func (s scaled) Score(dst cloud.Cloud, divergence []float64, x cloud.Cloud, times []float64) error {
	err := s.Field.Score(dst, divergence, x, times)
	floats.Scale(s.by, dst.Coords)
	floats.Scale(s.by, divergence)
	return err
}

// On a line, k times the score of N(0, 1) gives the generative SDE a normal law whose variance v
// follows dv/du = 2kv/u − 1 in u = 1 + s, so both bounds have a known limit.
func TestBoundsOfAWrongScoreCloseInOnTheSDEsDensity(t *testing.T) {
	const k, top = 0.7, 101.0
	chart := plainChart(must(space.Parse("e1")))
	normal := must(NewMixture(chart.Standard(), []Component{{Weights: [layers]float64{1: 1}, Mean: []float64{0}, Covariance: []float64{1}, Times: []float64{1}}}))
	model := Model{Chart: chart, Field: scaled{normal, k}, Finest: 1}
	variance := 1/(2*k-1) + (1-1/(2*k-1))*math.Pow(top, 1-2*k)
	points := cloud.Cloud{Dim: 1, Coords: slices.Repeat([]float64{1}, 20)}
	elbo, kSample, err := model.Bounds(t.Context(), points, 200, 1, nil)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "K-sample bound", mean(kSample), -(1/variance+math.Log(2*math.Pi*variance))/2, 0.04)
	near(t, "CT-ELBO", mean(elbo), -(1+math.Log(2*math.Pi*top))/2+(k-k*k/2)*math.Log(top), 0.04)
}

func TestSamplersDrawFromTheMixture(t *testing.T) {
	const n = 2000
	for _, signature := range []string{"s2:0.25", "t2", "e1,h2,d2"} {
		o := newOracle(signature, 4*n)
		slices.Sort(o.logDensity)
		for name, samples := range map[string]cloud.Cloud{
			"ode": must(o.SampleODE(t.Context(), ODESteps, 1, 0, n)), "sde": must(o.SampleSDE(t.Context(), 120, 1, 0, n)),
		} {
			got := slices.Sorted(slices.Values(o.truth(samples)))
			near(t, signature+" "+name+": Kolmogorov distance of the log-densities", stat.KolmogorovSmirnov(got, nil, o.logDensity, nil), 0, 0.05)
			projected := make([]float64, samples.Dim)
			o.Chart.Space.Project(projected, samples.At(0))
			near(t, signature+" "+name+": off the manifold", floats.Distance(projected, samples.At(0), 2), 0, 1e-12)
		}
	}
}

// Places in one city are such a cluster on the globe.
func TestFewStepsReachTightClusters(t *testing.T) {
	for _, signature := range []string{"s2", "t2", "e2", "e1,t1,s2"} {
		for _, deviations := range [][]float64{{3e-5}, {1e-3, 1e-3, 2e-3}} {
			s, random := must(space.Parse(signature)), diffusion.Stream(1, 0)
			mixture := randomMixture(s, random, deviations...)
			samples := must(Model{Chart: plainChart(s), Field: mixture, Finest: mixture.Finest() / 4}.SampleODE(t.Context(), ODESteps, 1, 0, 1000))
			near(t, signature+": the samples' log-density", mean(mixture.LogDensity(samples)), mean(mixture.LogDensity(mixture.Draw(1000, random))), 0.2*float64(s.Dim()))
		}
	}
}

func TestASampleDependsOnlyOnItsSeedAndNumber(t *testing.T) {
	o := newOracle("t1,s2,e1", 1)
	for _, sample := range []func(context.Context, int, uint64, int, int) (cloud.Cloud, error){o.SampleODE, o.SampleSDE} {
		all, part := must(sample(t.Context(), 10, 7, 0, 100)), must(sample(t.Context(), 10, 7, 60, 3))
		if !slices.Equal(all.Slice(60, 63).Coords, part.Coords) {
			t.Errorf("samples 60 to 62 are %v alone and %v among 100", part.Coords, all.Slice(60, 63).Coords)
		}
	}
}

func TestABrokenFieldGivesAnError(t *testing.T) {
	o := newOracle("s2", 2)
	o.Field = scaled{o.Field, math.NaN()}
	_, sampling := o.SampleODE(t.Context(), ODESteps, 1, 0, 2)
	_, likelihood := o.LogLikelihood(t.Context(), o.points, Tolerance, nil)
	if !errors.Is(sampling, errNotFinite) || !errors.Is(likelihood, errNotFinite) {
		t.Errorf("got %v and %v", sampling, likelihood)
	}
}

// The wrapped normal at the origin is a plain normal on the chart's lines, whatever their centre and scale.
func TestChartCarriesDensities(t *testing.T) {
	s, random := must(space.Parse("h3:-2,p2:-0.3,e1,d2:4,s2:0.1")), diffusion.Stream(3, 0)
	points := cloud.New(50, s.Width())
	for i := range points.Len() {
		s.SamplePrior(points.At(i), 0.7, random)
	}
	chart := must(NewChart(s, points))
	x, logJacobian := chart.ToStandard(points)
	near(t, "there and back", floats.Distance(chart.FromStandard(x).Coords, points.Coords, 2), 0, 1e-9)
	for i := range x.Len() {
		got := logJacobian[i] - 2*math.Log(4*math.Pi)
		for j, value := range x.At(i)[:6] {
			z := (chart.Center[j] + chart.Scale[j]*value) / 0.7
			got += math.Log(chart.Scale[j]/(0.7*math.Sqrt(2*math.Pi))) - z*z/2
		}
		near(t, "log-density", got, s.LogPrior(points.At(i), 0.7), 1e-9)
	}
}
