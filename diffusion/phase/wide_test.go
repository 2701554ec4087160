package phase

import (
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/transport"
)

// spectrum is a Gaussian with a spread for each coordinate.
type spectrum []float64

func (s spectrum) Dim() int { return len(s) }

func (s spectrum) Denoise(dst, x cloud.Cloud, sigma float64) error {
	for k, v := range x.Coords {
		variance := s[k%x.Dim] * s[k%x.Dim]
		dst.Coords[k] = v * variance / (variance + sigma*sigma)
	}
	return nil
}

func (s spectrum) draw(n int, random *rand.Rand) cloud.Cloud {
	points := cloud.New(n, len(s))
	for k := range points.Coords {
		points.Coords[k] = s[k%len(s)] * random.NormFloat64()
	}
	return points
}

// imageLike has the falling spectrum of photographs, and is known through a sample of n points.
func imageLike(dim, n int) Subject {
	spreads := make(spectrum, dim)
	for k := range spreads {
		spreads[k] = 5 / math.Sqrt(float64(k+1))
	}
	sample := spreads.draw(n, diffusion.Stream(5, 0))
	return Subject{Denoiser: spreads, Center: make([]float64, dim), Scale: 1, Draw: sample.Resample, Sample: sample}
}

// A late start from N(0, I) shrinks the wide axes, which plain W1 takes for a gain.
// The Gaussian start is exact here, so it must stay on the floor.
func TestSummariesSeeBlurAndNothingElse(t *testing.T) {
	options := Options{Particles: 100, Brief: true, Seed: 1}
	result := measured(t, imageLike(300, 1500), options, (*study).measureSweeps)
	standard, gaussian := result.Sweeps[0], result.Sweeps[1]
	if len(standard.Transitions) != 1 || len(gaussian.Transitions) != 0 {
		t.Fatalf("transitions from N(0, I): %+v, and from the Gaussian: %+v", standard.Transitions, gaussian.Transitions)
	}
	// This run starts at a quarter of the widest spread.
	if blurred := standard.Runs[3]; blurred.W1 < result.Floor.W1+riseErrors*blurred.Error {
		t.Errorf("W1 is %g from σ = %g, and the floor %g", blurred.W1, blurred.Sigma, result.Floor.W1)
	}
	near(t, "W1 after the whole chain", standard.Runs[len(standard.Runs)-1].W1/result.Floor.W1, 1, 0.2)
}

// Axes that had seen the reference would hold more of it than of any fresh sample.
func TestFewSamplesOfWideDataGiveAFairFloor(t *testing.T) {
	options := Options{Particles: 50, Brief: true, Starts: []Start{Standard}, Seed: 1}
	count, _ := options.OwnSamples(1000)
	result := measured(t, imageLike(1000, count), options, (*study).measureSweeps)
	runs := result.Sweeps[0].Runs
	near(t, "W1 after the whole chain", runs[len(runs)-1].W1/result.Floor.W1, 1, 0.3)
}

func TestSummariesGiveALowerBound(t *testing.T) {
	s, err := newStudy(t.Context(), imageLike(200, 300), Options{Particles: 50})
	if err != nil {
		t.Fatal(err)
	}
	points := s.clean.Head(200)
	summaries := s.summarise(points)
	for i := range points.Len() {
		near(t, "a summary's length", floats.Norm(summaries.At(i), 2), floats.Distance(points.At(i), s.axes.Mean, 2), 1e-9)
	}
	// Moving every point by 3 along the widest axis is seen in full, and no distance is more than the whole one.
	moved := points.Clone()
	for _, point := range moved.Rows() {
		floats.AddScaled(point, 3, s.axes.Directions.At(0))
	}
	others := s.clean.Slice(200, 400)
	for order := 1; order <= 2; order++ {
		near(t, "a shift", marginalDistance(summaries, s.summarise(moved), order), 3, 1e-9)
		whole, err := transport.Wasserstein(t.Context(), points, others, order)
		if bound := marginalDistance(summaries, s.summarise(others), order); err != nil || bound > whole {
			t.Errorf("order %d: the bound is %g, and the distance %g (%v)", order, bound, whole, err)
		}
	}
}

type counted struct {
	diffusion.Denoiser
	calls *atomic.Int64
}

func (c counted) Denoise(dst, x cloud.Cloud, sigma float64) error {
	c.calls.Add(int64(x.Len()))
	return c.Denoiser.Denoise(dst, x, sigma)
}

func TestASlowDenoiserStaysWithinItsBudget(t *testing.T) {
	const budget = 1200
	for callSeconds, wantBrief := range map[float64]bool{1e-3: false, 1e-2: true, 3e-2: true} {
		subject, calls := OfShape(knownShape(t, "circle", 2)), new(atomic.Int64)
		subject.Denoiser, subject.CallSeconds = counted{subject.Denoiser, calls}, callSeconds
		result, err := Analyse(t.Context(), subject, Options{Budget: budget})
		if err != nil {
			t.Fatal(err)
		}
		spent := float64(calls.Load()) * callSeconds
		if result.Brief != wantBrief || (result.Thermodynamics == nil) != wantBrief || spent > budget || spent < budget/3 {
			t.Errorf("at %g s a call: brief %t, %d particles, %.0f s", callSeconds, result.Brief, result.Particles, spent)
		}
	}
	if chosen := (Options{Budget: budget, Particles: 5000}).Fitted(16, 1e-4); chosen.Particles != 5000 || chosen.Brief {
		t.Errorf("the budget overruled the caller: %+v", chosen)
	}
}

// What is measured at a noise level does not depend on the number that a schedule gives it.
func TestAnotherScheduleGivesTheSameNoiseLevels(t *testing.T) {
	analyse := func(levels []float64) *Result {
		subject := OfShape(knownShape(t, "points", 4))
		subject.Schedule = levels
		result, err := Analyse(t.Context(), subject, Options{Particles: 400, Starts: []Start{Standard}})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	usual := analyse(nil)
	for _, steps := range []int{200, 4000} {
		cosine := make([]float64, steps)
		for step := range cosine {
			cosine[step] = math.Tan(1.56 * float64(step+1) / float64(steps))
		}
		own := analyse(cosine)
		if len(own.Sigma) != steps+1 || len(own.Tubes[0].Reverse) != steps+1 {
			t.Fatalf("%d levels for %d steps", len(own.Sigma), steps)
		}
		near(t, "σ where symmetry breaks", own.Thermodynamics.SymmetryBreaking.Sigma, usual.Thermodynamics.SymmetryBreaking.Sigma, 0.005)
		near(t, "σ with half outside", own.Tubes[0].Crossings[1].Forward.Sigma, usual.Tubes[0].Crossings[1].Forward.Sigma, 0.015)
		near(t, "σ at the ridges' peak", own.Ridges.Peak.Sigma, usual.Ridges.Peak.Sigma, 0.15)
		near(t, "the last KL", own.Thermodynamics.Curve[len(own.Thermodynamics.Curve)-1].KL, 0, 1e-3)
	}
}
