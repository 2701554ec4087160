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

func (o Options) starts() []Start {
	switch {
	case len(o.Starts) > 0:
		return o.Starts
	case o.Brief:
		return []Start{Standard, Gaussian}
	}
	return AllStarts()
}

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

// strideRatio is the most that σ falls in one stride of a late run, and briefStrideRatio that in a brief analysis.
const strideRatio, briefStrideRatio = 1.2, 1.4

// strides lists the steps at which a late run calls the denoiser.
func (s *study) strides(start int) []int {
	ratio := strideRatio
	if s.Brief {
		ratio = briefStrideRatio
	}
	// A first stride has nothing to extrapolate from, so it is kept short.
	steps := s.ladder(start, math.Pow(ratio, 0.25))
	if len(steps) > 1 {
		steps = append(steps[:1], s.ladder(steps[1], ratio)...)
	}
	return steps
}

// chain is ancestral sampling through every step from start down.
func (s Subject) chain(start int) diffusion.Plan {
	return diffusion.DDPM(s.sigmasAt(s.ladder(start, 1)))
}

// latePlan solves the DDPM's reverse equation from a step down. Between neighbouring steps it is
// the DDPM itself. Over a longer stride the denoiser's answer is extrapolated to the middle, which
// is the stochastic form of DPM-Solver++(2M) (Lu et al., "DPM-Solver++").
func (s *study) latePlan(start int) diffusion.Plan {
	if s.EveryStep {
		return s.chain(start)
	}
	steps := s.strides(start)
	levels := s.sigmasAt(steps)
	plan := diffusion.DDPM(levels)
	for i := 1; i+1 < len(steps); i++ {
		if steps[i]-steps[i+1] > 1 {
			pull, lead := plan[i].Weights[0], math.Log(levels[i]/levels[i+1])/(2*math.Log(levels[i-1]/levels[i]))
			plan[i].Weights = []float64{pull * (1 + lead), -pull * lead}
		}
	}
	return plan
}
