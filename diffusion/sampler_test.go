package diffusion

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
)

// normalData is the exact denoiser of N(mean, spread²) on a line.
type normalData struct{ mean, spread float64 }

func (normalData) Dim() int { return 1 }

func (g normalData) Denoise(dst, x cloud.Cloud, sigma float64) error {
	for i, v := range x.Coords {
		dst.Coords[i] = g.mean + (v-g.mean)*g.spread*g.spread/(g.spread*g.spread+sigma*sigma)
	}
	return nil
}

func TestScheduleMatchesTheDDPMValues(t *testing.T) {
	if got := AlphaBar(Steps); math.Abs(got/4.0358e-5-1) > 1e-4 {
		t.Errorf("ᾱ at the last step is %g", got)
	}
	levels := StepLevels(Steps, Steps)
	for i, level := range levels {
		if level != SigmaAt(Steps-i) {
			t.Fatalf("level %d is %g, want %g", i, level, SigmaAt(Steps-i))
		}
	}
}

func TestAncestralUpdateIsThePosteriorOfTheDDPM(t *testing.T) {
	plan := DDPM(StepLevels(Steps, Steps))
	for _, step := range []int{1000, 400, 2, 1} {
		now, before, beta := AlphaBar(step), AlphaBar(step-1), Beta(step)
		update := plan[Steps-step]
		got := []float64{update.Keep * math.Sqrt(before/now), update.Weights[0] * math.Sqrt(before), update.Noise * update.Noise * before}
		want := []float64{math.Sqrt(1-beta) * (1 - before) / (1 - now), math.Sqrt(before) * beta / (1 - now), beta * (1 - before) / (1 - now)}
		for k := range want {
			if math.Abs(got[k]-want[k]) > 1e-9 {
				t.Errorf("step %d: got %v, want %v", step, got, want)
			}
		}
	}
}

func TestEverySamplerRecoversAGaussian(t *testing.T) {
	data := normalData{mean: 0.7, spread: 0.5}
	for name, plan := range map[string]Plan{
		"ddpm":  DDPM(StepLevels(Steps, Steps)),
		"ddim":  DDIM(StepLevels(Steps, 500)),
		"dpmpp": DPMSolver(KarrasLevels(SigmaAt(Steps), SigmaAt(1), 60)),
	} {
		samples, err := Sampler{StandardStart(1), plan}.Sample(t.Context(), data, 1, 0, 10000)
		if err != nil {
			t.Fatal(err)
		}
		if mean, spread := stat.MeanStdDev(samples.Coords, nil); math.Abs(mean-data.mean) > 0.02 || math.Abs(spread-data.spread) > 0.015 {
			t.Errorf("%s: mean %g, spread %g", name, mean, spread)
		}
	}
}

func TestSolversConvergeAtTheirOrder(t *testing.T) {
	const high, low = 10.0, 1e-4
	start := cloud.Cloud{Dim: 1, Coords: []float64{7}}
	exact := start.Coords[0] / math.Hypot(1, high)
	for order, solver := range map[float64]func([]float64) Plan{1: DDIM, 2: DPMSolver} {
		miss := func(calls int) float64 {
			end, err := solver(LogLevels(high, low, calls)).Run(t.Context(), normalData{spread: 1}, start, nil, nil)
			if err != nil {
				t.Fatal(err)
			}
			return math.Abs(end.Coords[0] - exact)
		}
		if got := math.Log2(miss(200) / miss(400)); math.Abs(got-order) > 0.1 {
			t.Errorf("order %g, want %g", got, order)
		}
	}
}

func TestBatchingDoesNotChangeASample(t *testing.T) {
	sampler, data := Sampler{StandardStart(1), DDPM(StepLevels(Steps, 20))}, normalData{spread: 1}
	whole, _ := sampler.Sample(t.Context(), data, 5, 0, 10)
	tail, _ := sampler.Sample(t.Context(), data, 5, 7, 3)
	other, _ := sampler.Sample(t.Context(), data, 6, 0, 10)
	if !slices.Equal(whole.Coords[7:], tail.Coords) {
		t.Errorf("%v does not end in %v", whole.Coords, tail.Coords)
	}
	if slices.ContainsFunc(other.Coords, func(v float64) bool { return slices.Contains(whole.Coords, v) }) {
		t.Error("neighbouring seeds share a sample")
	}
}

func TestSamplerFailsCleanly(t *testing.T) {
	plan := DDIM(StepLevels(Steps, 3))
	for name, sampler := range map[string]Sampler{
		"empty":           {},
		"wrong dimension": {StandardStart(2), plan},
		"missing history": {StandardStart(1), Plan{{Sigma: 1, Weights: []float64{1, 1}}}},
		"not finite":      {StandardStart(1), Plan{{Sigma: 1, Keep: math.Inf(1)}}},
	} {
		if _, err := sampler.Sample(t.Context(), normalData{spread: 1}, 1, 0, 2); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Sampler{StandardStart(1), plan}).Sample(ctx, normalData{spread: 1}, 1, 0, 2); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
