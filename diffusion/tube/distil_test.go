package tube_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/testnetworks"
)

// A counter counts the rows that it denoises, and fails the test at a level that is not a step's.
type counter struct {
	testnetworks.Mixture
	t    *testing.T
	rows int
}

func (c *counter) Denoise(dst, x cloud.Cloud, sigma float64) error {
	if steps := diffusion.DDPMSchedule(); steps.SigmaAt(steps.StepOf(sigma)) != sigma {
		c.t.Fatalf("the network was called at %g, between its steps", sigma)
	}
	c.rows += x.Len()
	return c.Mixture.Denoise(dst, x, sigma)
}

func (c *counter) network() tube.Network {
	return tube.Network{Dim: c.Dim(), Steps: diffusion.DDPMSchedule(), Denoiser: func([]int) diffusion.Denoiser { return c }}
}

func distil(t *testing.T, c *counter, calls int) tube.Distilled {
	t.Helper()
	solver := &tube.Solver{Plan: diffusion.DPMSolver, Spread: func(sigma float64) float64 { return math.Hypot(1, sigma) }}
	distilled, err := tube.Distil(t.Context(), c.network(), tube.DistilOptions{Budget: tube.Budget{Calls: calls}, Foreign: solver})
	if err != nil {
		t.Fatal(err)
	}
	if err := distilled.Schedule.Check(c.Dim()); err != nil {
		t.Fatal(err)
	}
	return distilled
}

func TestDistillingKeepsToAnyBudget(t *testing.T) {
	for _, dim := range []int{1, 3, 100, 600} {
		for _, calls := range []int{1, 300, 500, 800, 3000} {
			c := &counter{Mixture: testnetworks.NewMixture(5, dim, 0.1, diffusion.Stream(1, dim)), t: t}
			distilled := distil(t, c, calls)
			if c.rows > calls+calls/20+2 {
				t.Errorf("in %d dimensions, a budget of %d calls took %d", dim, calls, c.rows)
			}
			if calls == 800 && !reflect.DeepEqual(distil(t, c, calls), distilled) {
				t.Errorf("in %d dimensions, the same seed and budget gave another schedule", dim)
			}
			if calls >= 800 && distilled.Schedule.Rung(4) == nil || len(distilled.Foreign) == 0 {
				t.Errorf("in %d dimensions, %d calls gave no plan of four, or no levels", dim, calls)
			}
		}
	}
}

func TestTheStartHasTheLawsOwnMoments(t *testing.T) {
	// Two means, at ±axis, give the variance 0.3² + |axis|² along it.
	means := cloud.New(2, 100)
	for j := range 100 {
		means.At(0)[j], means.At(1)[j] = 0.2+0.1, 0.2-0.1
	}
	distilled := distil(t, &counter{Mixture: testnetworks.Mixture{Means: means, Spread: 0.3}, t: t}, 20_000)
	start := distilled.Schedule.Start[0]
	// The mean of as many samples would be off by 0.18.
	if miss := floats.Distance(start.Mean, means.Mean(), 2); miss > 0.05 {
		t.Errorf("the mean is off by %.3f", miss)
	}
	if along := floats.Norm(start.Factors[0], 2); math.Abs(along-1) > 0.08 || math.Abs(start.Spread-0.3) > 0.02 {
		t.Errorf("the spreads are %.3f and %.3f, not 1 and 0.3", along, start.Spread)
	}
}

func TestFourDistilledCallsBeatTenPlainOnes(t *testing.T) {
	mixture := testnetworks.NewMixture(6, 100, 0.15, diffusion.Stream(2, 0))
	distilled := distil(t, &counter{Mixture: mixture, t: t}, 60_000)
	widthError := func(sampler diffusion.Sampler) float64 {
		samples, err := sampler.Sample(t.Context(), mixture, 9, 0, 500)
		if err != nil {
			t.Fatal(err)
		}
		sum := 0.0
		for _, sample := range samples.Rows() {
			_, distance := mixture.Nearest(sample)
			sum += distance * distance
		}
		return math.Abs(math.Sqrt(sum/float64(len(samples.Coords)))/mixture.Spread - 1)
	}
	levels := diffusion.KarrasLevels(diffusion.SigmaAt(diffusion.Steps), diffusion.SigmaAt(1), 10)
	plain := widthError(diffusion.Sampler{Start: diffusion.StandardStart(100), Plan: diffusion.DPMSolver(levels)})
	if ours := widthError(distilled.Schedule.Sampler(4)); ours > plain {
		t.Errorf("four calls are off by %.3f, and ten plain ones by %.3f", ours, plain)
	}
}

func TestDistillingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := &counter{Mixture: testnetworks.NewMixture(2, 4, 0.1, diffusion.Stream(1, 0)), t: t}
	options := tube.DistilOptions{Budget: tube.Budget{Calls: 1e9}, Progress: func(string, float64) { cancel() }}
	if _, err := tube.Distil(ctx, c.network(), options); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
