package phase

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Tube is the set within Radius of the shape, or of one component. A component's tube counts
// only its own particles: those that start on it going forward, or end on it in reverse.
type Tube struct {
	Name   string  `json:"name"`
	Radius float64 `json:"radius"`
	// Forward and Reverse are the share of particles outside at each step from 0, and nil for a
	// component that no particle belongs to. Γ(t) of equation (6) is 1 − Forward[t].
	Forward []float64 `json:"forward"`
	Reverse []float64 `json:"reverse"`
	// Slope is dΓ/dt per step, smoothed. Inflection is t_c of Proposition 4.2, where Γ falls
	// fastest; it is nil where too few particles leave to place it, or all leave at once.
	Slope      []float64  `json:"slope"`
	Inflection *Level     `json:"inflection"`
	Crossings  []Crossing `json:"crossings"`
}

// A Crossing is the first step with at least Share of the particles outside, or nil if there is none.
type Crossing struct {
	Share   float64 `json:"share"`
	Forward *Level  `json:"forward"`
	Reverse *Level  `json:"reverse"`
}

func (s *study) measureTubes(result *Result) error {
	if err := s.measureForward(result); err != nil || len(result.Tubes) == 0 {
		return err
	}
	reverse, err := s.watchReverse()
	if err != nil {
		return err
	}
	for k := range result.Tubes {
		tube := &result.Tubes[k]
		tube.Reverse, _ = reverse.shares(k)
		for j, crossing := range tube.Crossings {
			tube.Crossings[j].Reverse = s.crossing(tube.Reverse, crossing.Share)
		}
	}
	return nil
}

func (s *study) measureForward(result *Result) error {
	result.Tubes = []Tube{}
	if whole, _ := s.tubeShapes(); len(whole) == 0 {
		return nil
	}
	forward, err := s.watchForward()
	if err != nil {
		return err
	}
	for k, watched := range forward.tubes {
		tube := Tube{Name: watched.Name, Radius: watched.Radius}
		var count float64
		if tube.Forward, count = forward.shares(k); count > 0 {
			tube.Slope, tube.Inflection = s.inflection(tube.Forward, count)
		}
		for _, share := range []float64{0.1, 0.5, 0.9, 0.95, 0.99, 0.999} {
			tube.Crossings = append(tube.Crossings, Crossing{Share: share, Forward: s.crossing(tube.Forward, share)})
		}
		result.Tubes = append(result.Tubes, tube)
	}
	return nil
}

func firstReaching(shares []float64, share float64) int {
	return slices.IndexFunc(shares, func(v float64) bool { return v >= share })
}

func (s *study) crossing(shares []float64, share float64) *Level {
	step := firstReaching(shares, share)
	if step < 0 {
		return nil
	}
	return new(s.level(float64(step)))
}

// inflection smooths Γ's one-step differences with a Gaussian a fifth as wide as the middle half
// of its fall, and finds the steepest place.
func (s *study) inflection(outside []float64, particles float64) (slope []float64, steepest *Level) {
	const leastLeavers = 100
	fall := floats.Max(outside) - outside[0]
	middleHalf := firstReaching(outside, outside[0]+0.75*fall) - firstReaching(outside, outside[0]+0.25*fall)
	width := max(float64(middleHalf)/5, 1)
	slope = make([]float64, len(outside))
	for step := range slope {
		total := 0.0
		for from := max(step-int(4*width), 0); from < min(step+int(4*width), len(outside)-1); from++ {
			offset := (float64(from-step) + 0.5) / width
			weight := math.Exp(-offset * offset / 2)
			slope[step] += weight * (outside[from] - outside[from+1])
			total += weight
		}
		slope[step] /= total
	}
	if fall*particles < leastLeavers || middleHalf < 2 {
		return slope, nil
	}
	return slope, new(s.level(float64(floats.MinIdx(slope))))
}
