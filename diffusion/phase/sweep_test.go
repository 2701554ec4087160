package phase

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
)

// finalSpread is the exact standard deviation that a plan makes of N(0, I) under a Gaussian's
// denoiser. It tracks each quantity as a combination of the independent normals drawn so far.
func finalSpread(plan diffusion.Plan, data gaussian) float64 {
	x := make([]float64, len(plan)+1)
	x[0] = math.Hypot(1, plan[0].Sigma)
	var answers [][]float64
	for i, update := range plan {
		shrink := 1 / (1 + update.Sigma*update.Sigma/(data.spread*data.spread))
		answers = append(answers, floats.ScaleTo(make([]float64, len(x)), shrink, x))
		floats.Scale(update.Keep, x)
		for age, weight := range update.Weights {
			floats.AddScaled(x, weight, answers[i-age])
		}
		x[i+1] = update.Noise
	}
	return floats.Norm(x, 2)
}

func TestStridesAgreeWithEveryStep(t *testing.T) {
	for _, spread := range []float64{0.1, 0.3, 1, 3} {
		for _, step := range new(study).sweepSteps(nil) {
			want := finalSpread(new(study).chain(step), gaussian{1, spread})
			near(t, "the spread's ratio", finalSpread(new(study).latePlan(step), gaussian{1, spread})/want, 1, 0.025)
		}
	}
	if calls := len(new(study).latePlan(diffusion.Steps)); calls > 60 {
		t.Errorf("the whole chain takes %d calls", calls)
	}
}

func noisyRuns(random *rand.Rand, noise float64, truth func(step float64) float64) (runs []Run) {
	for _, step := range new(study).sweepSteps(nil) {
		runs = append(runs, Run{Level: Level{Step: float64(step)}, Distance: Distance{W1: truth(float64(step)) + noise*random.NormFloat64()}, Error: noise})
	}
	return runs
}

func TestTransitionsAreTheCurvesRises(t *testing.T) {
	rise := func(step, middle, width float64) float64 { return 1 / (1 + math.Exp((step-middle)/width)) }
	for name, c := range map[string]struct {
		truth   func(step float64) float64
		middles []float64
	}{
		"level":   {func(float64) float64 { return 1 }, nil},
		"falling": {func(step float64) float64 { return 1 - rise(step, 300, 30) }, nil},
		"one":     {func(step float64) float64 { return rise(step, 300, 40) }, []float64{300}},
		"ramp":    {func(step float64) float64 { return max(2-step/200, 0) }, []float64{200}},
		"two":     {func(step float64) float64 { return rise(step, 380, 20) + rise(step, 80, 12) }, []float64{380, 80}},
	} {
		random, wrong := rand.New(rand.NewPCG(1, 2)), 0
		for range 1000 {
			found := Subject{Scale: 1}.transitions(noisyRuns(random, 0.02, c.truth), nil)
			if len(found) != len(c.middles) {
				wrong++
				continue
			}
			for k, transition := range found {
				near(t, name+": the middle", transition.Middle.Step, c.middles[k], 20)
			}
		}
		if wrong > 2 {
			t.Errorf("%s: the wrong number of transitions in %d of 1000 curves", name, wrong)
		}
	}
}

// Every start is as symmetric as a sphere, and the exact denoiser projects from anywhere, so each
// run is a perfect sample and any transition would be made of noise.
func TestPerfectSamplesShowNoTransition(t *testing.T) {
	for seed, spec := range []string{"points", "circle", "sphere", "points", "circle", "sphere"} {
		result := measured(t, OfShape(knownShape(t, spec, 4)), Options{Particles: 100, Seed: uint64(seed)}, (*study).measureSweeps)
		for _, sweep := range result.Sweeps {
			if len(sweep.Transitions) > 0 {
				t.Errorf("%s from the %s start: %+v", spec, sweep.Start, sweep.Transitions)
			}
		}
	}
}

// At step 1 the particles fall onto the nearer point, so the smaller arc gets too many of them.
func TestLateStartMissesTheArcsWeights(t *testing.T) {
	result := measured(t, OfShape(knownShape(t, "arcs:a=1,b=3", 2)), Options{Particles: 400, Starts: []Start{Standard}}, (*study).measureSweeps)
	sweep := result.Sweeps[0]
	if len(sweep.Transitions) != 1 || sweep.Runs[0].W1 < 1.5 {
		t.Errorf("W1 %g at step 1, transitions %+v", sweep.Runs[0].W1, sweep.Transitions)
	}
	near(t, "W1 after the whole chain", sweep.Runs[len(sweep.Runs)-1].W1, result.Floor.W1, 0.25)
}

// A gentle rise, a lull and a steep rise, under noise that all the runs share.
func TestSharedNoiseDoesNotHideALull(t *testing.T) {
	random, luck := diffusion.Stream(1, 0), make([]float64, errorBatches)
	for k := range luck {
		luck[k] = 0.25 * random.NormFloat64()
	}
	var runs []Run
	for _, step := range new(study).sweepSteps(nil) {
		at := float64(step)
		run := Run{Level: Level{Step: at}, Distance: Distance{W1: 0.7/(1+math.Exp((at-230)/50)) + 2.5*math.Exp(-at/8)}}
		for _, shared := range luck {
			run.Batches = append(run.Batches, run.W1+shared+0.02*random.NormFloat64())
		}
		run.Error = batchError(run.Batches)
		runs = append(runs, run)
	}
	found := Subject{Scale: 1}.transitions(runs, nil)
	if len(found) != 2 || math.Abs(found[0].Middle.Step-230) > 20 || found[1].Middle.Step > 20 {
		t.Errorf("found %+v", found)
	}
}
