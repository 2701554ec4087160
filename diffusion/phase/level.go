package phase

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// A Level is a moment of the diffusion: its step, which may fall between two, the noise
// level there in the data's units, and θ = √ᾱ.
type Level struct {
	Step  float64 `json:"step"`
	Sigma float64 `json:"sigma"`
	Theta float64 `json:"theta"`
}

func (s Subject) schedule() diffusion.NoiseSchedule {
	if s.Schedule == nil {
		return diffusion.DDPMSchedule()
	}
	return s.Schedule
}

func (s Subject) lastStep() int { return s.schedule().Steps() }

// sigmaAt is a step's noise level in model units.
func (s Subject) sigmaAt(step int) float64 { return s.schedule().SigmaAt(step) }

// thetaAt is θ = √ᾱ at a step.
func (s Subject) thetaAt(step int) float64 { return 1 / math.Hypot(1, s.sigmaAt(step)) }

// stepAt is the step from 1 on whose noise level is nearest to sigma, in model units.
func (s Subject) stepAt(sigma float64) int { return s.schedule().StepOf(sigma) }

// sigmasAt lists the steps' noise levels in model units.
func (s Subject) sigmasAt(steps []int) []float64 {
	levels := make([]float64, len(steps))
	for i, step := range steps {
		levels[i] = s.sigmaAt(step)
	}
	return levels
}

// level interpolates log θ between steps.
func (s Subject) level(step float64) Level {
	below := min(int(step), s.lastStep()-1)
	theta := s.thetaAt(below) * math.Pow(s.thetaAt(below+1)/s.thetaAt(below), step-float64(below))
	return Level{Step: step, Sigma: s.Scale * math.Sqrt(1/(theta*theta)-1), Theta: theta}
}

// stepOf inverts θ, within the schedule.
func (s Subject) stepOf(theta float64) float64 {
	step, _ := bisect(0, float64(s.lastStep()), func(step float64) (bool, error) { return s.level(step).Theta > theta, nil })
	return step
}

// bisect finds, to a hundredth of a step, where a test that holds at low stops holding before high.
func bisect(low, high float64, holds func(step float64) (bool, error)) (float64, error) {
	for high-low > 0.005 {
		middle := (low + high) / 2
		held, err := holds(middle)
		if err != nil {
			return 0, err
		}
		if held {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Round(100*low) / 100, nil
}

// ladder lists steps from start down to 1. Each is the lowest whose noise level is within a
// factor of ratio of the one before, or else the very next.
func (s Subject) ladder(start int, ratio float64) []int {
	steps := []int{start}
	for step := start - 1; step >= 1; step-- {
		if step == 1 || s.sigmaAt(step-1)*ratio < s.sigmaAt(steps[len(steps)-1]) {
			steps = append(steps, step)
		}
	}
	return steps
}

// score is ∇ ln pₜ = (θ·D(x/θ, σ) − x)/(1 − θ²) at particles x, all in model units.
// It corrects equation (53), which has x and y the wrong way round.
func (s *study) score(x cloud.Cloud, at Level) (cloud.Cloud, error) {
	if err := s.ctx.Err(); err != nil {
		return cloud.Cloud{}, err
	}
	unshrunk, score := x.Clone(), cloud.New(x.Len(), x.Dim)
	floats.Scale(1/at.Theta, unshrunk.Coords)
	if err := s.Denoiser.Denoise(score, unshrunk, at.Sigma/s.Scale); err != nil {
		return cloud.Cloud{}, err
	}
	if sum := floats.Sum(score.Coords); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return cloud.Cloud{}, errors.New("the denoiser returned a value that is not finite")
	}
	floats.Sub(score.Coords, unshrunk.Coords)
	floats.Scale(at.Theta/at.variance(), score.Coords)
	return score, nil
}

// variance is that of a particle's noise, in model units.
func (l Level) variance() float64 { return 1 - l.Theta*l.Theta }
