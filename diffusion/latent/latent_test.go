package latent

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/exact"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/geometry/space"
)

func mustLatent(signature string, family Family) Latent {
	s, err := space.Parse(signature)
	if err != nil {
		panic(err)
	}
	return Latent{s, family}
}

func ExampleLatent_Geodesic() {
	circle := mustLatent("t1", Deterministic)
	fmt.Printf("%.2f\n", circle.Geodesic([]float64{3}, []float64{-2}, 3).Coords)
	// Output: [3.00 -2.64 -2.00]
}

func TestCodesAndEmbeddingsLoseNothing(t *testing.T) {
	for _, l := range []Latent{mustLatent("e2,h3:-0.3,s2:0.5,u2:0.2,t2", WrappedNormal), mustLatent("s4:0.25", VonMisesFisher), mustLatent("s2:4,t2", Deterministic)} {
		points := l.SamplePrior(diffusion.Streams(1, 0, 100))
		for _, back := range []cloud.Cloud{l.Points(l.Codes(points)), l.Project(l.Embed(points, 20))} {
			if !floats.EqualApprox(back.Coords, points.Coords, 1e-9) {
				t.Errorf("%s: points moved", l.Space)
			}
		}
	}
}

// The mean of p/q under q is 1 only if the posterior's draws follow its density, and both densities sum to 1.
func TestPosteriorsDrawFromTheirOwnDensities(t *testing.T) {
	const draws = 30_000
	for _, c := range []struct {
		Latent
		spreads []float64
	}{
		{mustLatent("e2", WrappedNormal), []float64{1.1, 1.6}},
		{mustLatent("h2:-0.25", WrappedNormal), []float64{1.7, 1.3}},
		{mustLatent("s3:3", WrappedNormal), []float64{0.9, 1.4, 1.1}},
		{mustLatent("d2:0.4,t1", WrappedNormal), []float64{1.5, 1.2, 2}},
		{mustLatent("s1", VonMisesFisher), []float64{0.8}},
		{mustLatent("s128:0.01", VonMisesFisher), []float64{0.35}},
	} {
		centre := c.Points(cloud.Cloud{Dim: c.CodeWidth(), Coords: floats.Span(make([]float64, c.CodeWidth()), 0.1, 0.2)})
		if c.Space.Parts()[0].Compact() && c.Family == WrappedNormal {
			// Elsewhere p/q has no variance, as p is unbounded at the origin's antipode.
			centre.Coords = c.Space.Origin()
		}
		posterior, random := c.Posterior(centre.Coords, c.spreads), diffusion.Stream(1, 0)
		points, ratios := cloud.New(draws, centre.Dim), make([]float64, draws)
		for i := range ratios {
			ratios[i] = posterior(points.At(i), random)
		}
		for i, logPrior := range c.LogPrior(points) {
			ratios[i] = math.Exp(logPrior - ratios[i])
		}
		if mean, deviation := stat.MeanStdDev(ratios, nil); !(math.Abs(mean-1) < min(4*deviation/math.Sqrt(draws), 0.03)) {
			t.Errorf("%s: the mean ratio is %g, with deviation %g", c.Space, mean, deviation)
		}
	}
}

func TestVonMisesFisherMatchesClosedForms(t *testing.T) {
	random := diffusion.Stream(1, 0)
	for _, kappa := range []float64{0.01, 3, 1e6} {
		point := make([]float64, 3)
		got := newVonMisesFisher([]float64{0, 0, 1}, kappa).sample(point, random)
		if want := kappa*(point[2]-1) + math.Log(kappa/(-2*math.Pi*math.Expm1(-2*kappa))); math.Abs(got-want) > 1e-6 {
			t.Errorf("κ = %g on S²: log-density %g, and should be %g", kappa, got, want)
		}
	}
	mean, point, sum := make([]float64, 21), make([]float64, 21), 0.0
	mean[0] = 1
	law := newVonMisesFisher(mean, 11)
	for range 40_000 {
		law.sample(point, random)
		sum += point[0] / 40_000
	}
	// I₁₀.₅(11)/I₉.₅(11)
	if math.Abs(sum-0.432) > 0.004 {
		t.Errorf("the mean cosine is %g", sum)
	}
}

// normalDenoiser is exact for standard normal data.
type normalDenoiser int

func (d normalDenoiser) Dim() int { return int(d) }

func (normalDenoiser) Denoise(dst, x cloud.Cloud, sigma float64) error {
	floats.ScaleTo(dst.Coords, 1/(1+sigma*sigma), x.Coords)
	return nil
}

// Under the exact denoiser of the plain prior, the bound is that prior's own density.
func TestAmbientBoundIsTightForExactDenoisers(t *testing.T) {
	const n = 3000
	sphere, _ := shape.Known{Form: shape.Sphere{N: 3, Radius: 2}}.In(6)
	for _, prior := range []AmbientPrior{
		{mustLatent("s3:0.25", VonMisesFisher), exact.OfShape(sphere), make([]float64, 6), 1, 0.05},
		{mustLatent("h2:-0.5,e1", WrappedNormal), normalDenoiser(3), make([]float64, 3), 1, 0.05},
	} {
		points := prior.Latent.SamplePrior(diffusion.Streams(1, 0, n))
		gaps, err := prior.LogBound(t.Context(), points, diffusion.Streams(2, 0, n))
		if err != nil {
			t.Fatal(err)
		}
		floats.Sub(gaps, prior.Latent.LogPrior(points))
		if mean, deviation := stat.MeanStdDev(gaps, nil); !(math.Abs(mean) < min(4*deviation/math.Sqrt(n), 0.2)) {
			t.Errorf("%s: the bound is off by %g, with deviation %g", prior.Latent.Space, mean, deviation)
		}
	}
}
