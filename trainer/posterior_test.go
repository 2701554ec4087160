package trainer

import (
	"math"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

func mustLatent(t *testing.T, signature string, family latent.Family) latent.Latent {
	t.Helper()
	s, err := space.Parse(signature)
	if err != nil {
		t.Fatal(err)
	}
	return latent.Latent{Space: s, Family: family}
}

// evaluate runs a graph once, and returns its outputs flat.
func evaluate(t *testing.T, graph func([]*Node) []*Node, inputs ...*tensors.Tensor) [][]float64 {
	t.Helper()
	results, err := CallOnceN(openTestDevice(t, "cpu").Backend, graph, asArguments(inputs)...)
	if err != nil {
		t.Fatal(err)
	}
	return flatten(results)
}

func flatten(results []*tensors.Tensor) (outputs [][]float64) {
	for _, result := range results {
		var values []float64
		for _, v := range tensors.MustCopyFlatData[float32](result) {
			values = append(values, float64(v))
		}
		outputs = append(outputs, values)
	}
	return outputs
}

func normals(seed uint64, n int) []float64 {
	values, random := make([]float64, n), diffusion.Stream(seed, 0)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return values
}

// wrappedDraws runs the graph's wrapped normal, and gives codes, log q − log p, and its slope in each curvature.
func wrappedDraws(t *testing.T, l latent.Latent, centres, spreads, noise []float64) [][]float64 {
	dim := l.Space.Dim()
	return evaluate(t, func(in []*Node) []*Node {
		blocks := newLayout(in[0].Graph(), l)
		curvature := Add(blocks.each(func(f space.Factor) float64 { return f.Curvature }), in[3])
		code, logRatio := blocks.wrappedNormal(Fixed, curvature, in[0], Log(in[1]), in[2])
		return []*Node{code, rowSum(logRatio), autodiff.Gradient(ReduceAllSum(Add(rowSum(logRatio), rowSum(code))), in[3])[0]}
	}, Tensor(centres, len(centres)/dim, dim), Tensor(spreads, 1, dim), Tensor(noise, len(noise)/dim, dim), Tensor([]float64{0}, 1, 1))
}

// exactDraws is wrappedDraws' first two outputs in float64, for the noise of normals(seed, …).
func exactDraws(l latent.Latent, centres, spreads []float64, seed uint64) (codes, logRatios []float64) {
	means, random := l.Points(cloud.Cloud{Dim: len(spreads), Coords: centres}), diffusion.Stream(seed, 0)
	points := cloud.New(means.Len(), means.Dim)
	for i := range means.Len() {
		logRatios = append(logRatios, l.Posterior(means.At(i), spreads)(points.At(i), random))
	}
	floats.Sub(logRatios, l.LogPrior(points))
	return l.Codes(points).Coords, logRatios
}

func TestWrappedNormalsInTheGraphAreThoseOfTheSpace(t *testing.T) {
	for _, signature := range []string{"e3", "s2", "s3:2.5", "h4:-0.3", "p2:-1.7", "d3:0.4", "u2", "u3:1e-4", "t2", "s1:3", "e2,h2:-0.25,s2:0.25,t1"} {
		l := mustLatent(t, signature, latent.WrappedNormal)
		dim := l.Space.Dim()
		centres, spreads := normals(1, 200*dim), floats.Span(make([]float64, dim+1), 0.9, 0.05)[:dim]
		got := wrappedDraws(t, l, centres, spreads, normals(2, len(centres)))
		codes, logRatios := exactDraws(l, centres, spreads, 2)
		if a, b := floats.Distance(got[0], codes, math.Inf(1)), floats.Distance(got[1], logRatios, math.Inf(1)); !(a < 2e-3 && b < 5e-3) {
			t.Errorf("%s: codes differ by %g, and log-densities by %g", signature, a, b)
		}
	}
}

// A wide posterior, and the prior itself, go several times round a small sphere.
func TestWrappedNormalsSumEveryLapOfASmallSphere(t *testing.T) {
	for _, signature := range []string{"s2:20", "s1:100", "d3:9", "t1", "h2:-0.1,s4:20"} {
		l := mustLatent(t, signature, latent.WrappedNormal)
		dim := l.Space.Dim()
		centres, spreads := normals(1, 200*dim), floats.Span(make([]float64, dim+1), math.Exp(mostLogSpread), 1)[:dim]
		_, logRatios := exactDraws(l, centres, spreads, 2)
		if miss := floats.Distance(wrappedDraws(t, l, centres, spreads, normals(2, len(centres)))[1], logRatios, 1) / 200; !(miss < 2e-3) {
			t.Errorf("%s: log-densities differ by %g on average", signature, miss)
		}
	}
}

func TestSlopeInCurvatureSurvivesZero(t *testing.T) {
	centres, spreads := normals(1, 30), []float64{0.6, 0.3, 0.1}
	at := func(k float64) latent.Latent {
		s, _ := space.New(space.Factor{Kind: space.SignFree, Dim: 3, Curvature: k})
		return latent.Latent{Space: s, Family: latent.WrappedNormal}
	}
	total := func(k float64) float64 {
		codes, logRatios := exactDraws(at(k), centres, spreads, 2)
		return floats.Sum(codes) + floats.Sum(logRatios)
	}
	for _, k := range []float64{-1.3, -0.01, -1e-7, 0, 1e-7, 0.003, 0.4} {
		got, want := wrappedDraws(t, at(k), centres, spreads, normals(2, 30))[2][0], (total(k+1e-4)-total(k-1e-4))/2e-4
		if !(math.Abs(got/want-1) < 5e-3) {
			t.Errorf("at K = %g the slope is %g, and should be %g", k, got, want)
		}
	}
}

// besselRatio is I_{m/2}(κ)/I_{m/2−1}(κ), the mean cosine in Rᵐ, by its continued fraction.
func besselRatio(m int, kappa float64) (ratio float64) {
	for order := m + 20_000; order >= m; order -= 2 {
		ratio = kappa / (float64(order) + kappa*ratio)
	}
	return ratio
}

func TestVonMisesFisherHasTheTrueMeanAndGradients(t *testing.T) {
	const rows = 4000
	for _, c := range []struct {
		m     int
		kappa float64
	}{{2, 0.3}, {2, 300}, {3, 40}, {5, 2}, {21, 11}, {11, 1e5}, {129, 0.2}, {129, 150}, {129, 3e4}} {
		sphere, mean := vmfSphere(c.m-1), make([]float64, c.m)
		mean[0] = 1
		inputs := append([]*tensors.Tensor{Tensor(mean, 1, c.m), Tensor(slices.Repeat([]float64{c.kappa}, rows), rows, 1), Tensor(normals(1, rows*c.m), rows, c.m)},
			sphere.proposals(rows, diffusion.Stream(2, 0))...)
		got := evaluate(t, func(in []*Node) []*Node {
			code, divergence := sphere.draw(in[0], in[1], in[2], in[3], in[4])
			gap := MulScalar(rowSum(Square(Sub(code, in[0]))), 0.5)
			slope := func(of *Node) *Node { return autodiff.Gradient(ReduceAllSum(of), in[1])[0] }
			return []*Node{gap, Neg(slope(gap)), slope(divergence), divergence}
		}, inputs...)
		a := besselRatio(c.m, c.kappa)
		slope := 1 - a*a - float64(c.m-1)*a/c.kappa
		for k, want := range []float64{1 - a, slope, c.kappa * slope} {
			mean, deviation := stat.MeanStdDev(got[k], nil)
			if !(math.Abs(mean-want) < 4*deviation/math.Sqrt(rows)+1e-3*want) {
				t.Errorf("m = %d, κ = %g: the %s is %g, and should be %g", c.m, c.kappa, []string{"mean gap", "mean's slope", "KL's slope"}[k], mean, want)
			}
		}
		// The density at the mean is the uniform one times exp(KL + κ·(1 − A)).
		l, point := mustLatent(t, space.Factor{Kind: space.Sphere, Dim: c.m - 1, Curvature: 1}.String(), latent.VonMisesFisher), make([]float64, c.m)
		logDensity := l.Posterior(mean, []float64{1 / math.Sqrt(c.kappa)})(point, diffusion.Stream(3, 0))
		if want := logDensity + c.kappa*(a-point[0]) - l.Space.LogPrior(point, 1); !(math.Abs(got[3][0]-want) < 1e-3) {
			t.Errorf("m = %d, κ = %g: the KL is %g, and should be %g", c.m, c.kappa, got[3][0], want)
		}
	}
}
