package tube

import (
	"errors"

	"github.com/tubular/tubular/diffusion"
)

// A Schedule is a calibrated sampler, with a plan for each small number of calls.
type Schedule struct {
	// Calls is the default: the fewest that keep the quality of Reference.
	Calls int `json:"calls"`
	// Finest is the lowest noise level at which the denoiser may be called.
	Finest float64 `json:"finest"`
	// Reference is the quality of a fine-grained solution from pure noise.
	Reference Quality `json:"reference,omitzero"`
	// Rungs are in order of their number of calls.
	Rungs []Rung `json:"rungs"`
	// Start has, for a network with classes, one Gaussian for all or one for each, in order.
	Start diffusion.Start `json:"start"`
}

// A Rung is the best plan found for some number of calls, and its measured quality.
type Rung struct {
	Quality Quality `json:"quality,omitzero"`
	// Miss stands in for Quality where a network was calibrated on its own samples. It is the root mean square
	// distance to the fine-grained samples from the same noise, as a share of their distance from their mean.
	Miss float64        `json:"miss,omitempty"`
	Plan diffusion.Plan `json:"plan"`
}

// Sampler returns the sampler that makes the given number of calls, at least one. Where no rung
// has that many, it spreads them evenly in log σ over the window of the last rung.
func (s *Schedule) Sampler(calls int) diffusion.Sampler {
	if rung := s.Rung(calls); rung != nil {
		return diffusion.Sampler{Start: s.Start, Plan: rung.Plan}
	}
	high := s.Rungs[len(s.Rungs)-1].Plan[0].Sigma
	return diffusion.Sampler{Start: s.Start, Plan: diffusion.DPMSolver(diffusion.LogLevels(high, s.Finest, calls))}
}

// Stretched is Sampler for a schedule that Distil made. Where no rung has so many calls, it spreads them
// over the window of the nearest, widened in proportion, so that many calls solve the whole flow.
func (s *Schedule) Stretched(calls int, steps diffusion.NoiseSchedule) diffusion.Sampler {
	if s.Rung(calls) != nil {
		return s.Sampler(calls)
	}
	nearest := s.Rungs[0].Plan
	for _, rung := range s.Rungs {
		if len(rung.Plan) < calls {
			nearest = rung.Plan
		}
	}
	more := float64(calls) / float64(len(nearest))
	high := min(nearest[0].Sigma*max(more, 1), steps.Top())
	low := max(min(nearest[len(nearest)-1].Sigma/(more*more), high/2), s.Finest)
	return diffusion.Sampler{Start: s.Start, Plan: solveFinely(steps.Snap(diffusion.LogLevels(high, low, calls)))}
}

// Rung returns the rung with the given number of calls, or nil.
func (s *Schedule) Rung(calls int) *Rung {
	for i := range s.Rungs {
		if len(s.Rungs[i].Plan) == calls {
			return &s.Rungs[i]
		}
	}
	return nil
}

// Check reports whether the schedule, which may come from a file, suits points of dim coordinates.
func (s *Schedule) Check(dim int) error {
	if s.Rung(s.Calls) == nil || !(s.Finest > 0) {
		return errors.New("the sampler lacks its default plan or its finest noise level")
	}
	for _, rung := range s.Rungs {
		if err := (diffusion.Sampler{Start: s.Start, Plan: rung.Plan}).Check(dim); err != nil {
			return err
		}
	}
	return nil
}
