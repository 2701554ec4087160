package phase

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// A Start names the law of the particles at the step where a late run begins.
type Start string

const (
	// Standard is N(0, I), the paper's late initialisation.
	Standard Start = "standard"
	// Scaled is N(0, I/d), the start of J.4, whose particles have about unit length.
	Scaled Start = "scaled"
	// Gaussian has the mean and covariance of the forward process at that step.
	Gaussian Start = "gaussian"
)

// AllStarts lists the starts.
func AllStarts() []Start { return []Start{Standard, Scaled, Gaussian} }

func checkStarts(starts []Start) error {
	for i, start := range starts {
		if !slices.Contains(AllStarts(), start) || slices.Contains(starts[:i], start) {
			return fmt.Errorf("start %q is unknown or given twice; choose from %v", start, AllStarts())
		}
	}
	return nil
}

func (s *study) drawStart(start Start, streams []*rand.Rand, sigma float64) cloud.Cloud {
	if start == Gaussian {
		return diffusion.GaussianStart(s.axes).Draw(streams, sigma)
	}
	x := diffusion.StandardStart(s.clean.Dim).Draw(streams, sigma)
	if start == Scaled {
		floats.Scale(1/math.Sqrt(float64(x.Dim)), x.Coords)
	}
	return x
}

// strideRatio is the most that σ falls in one stride of a late run.
const strideRatio = 1.2

// strides lists the steps at which a late run calls the denoiser.
func strides(start int) []int {
	// A first stride has nothing to extrapolate from, so it is kept short.
	steps := ladder(start, math.Pow(strideRatio, 0.25))
	if len(steps) > 1 {
		steps = append(steps[:1], ladder(steps[1], strideRatio)...)
	}
	return steps
}

// latePlan solves the DDPM's reverse equation from a step down. Between neighbouring steps it is
// the DDPM itself. Over a longer stride the denoiser's answer is extrapolated to the middle, which
// is the stochastic form of DPM-Solver++(2M) (Lu et al., "DPM-Solver++").
func latePlan(start int, everyStep bool) diffusion.Plan {
	if everyStep {
		return diffusion.DDPM(diffusion.StepLevels(start, start))
	}
	steps := strides(start)
	levels := make([]float64, len(steps))
	for i, step := range steps {
		levels[i] = diffusion.SigmaAt(step)
	}
	plan := diffusion.DDPM(levels)
	for i := 1; i+1 < len(steps); i++ {
		if steps[i]-steps[i+1] > 1 {
			pull, lead := plan[i].Weights[0], math.Log(levels[i]/levels[i+1])/(2*math.Log(levels[i-1]/levels[i]))
			plan[i].Weights = []float64{pull * (1 + lead), -pull * lead}
		}
	}
	return plan
}
