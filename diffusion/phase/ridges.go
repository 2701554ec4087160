package phase

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion/jacobian"
)

const (
	// RidgeStretch is the stretch 1/(1 − δκ) half way from a shape to its centre of curvature.
	RidgeStretch = 2
	// leastOnRidges particles at the peak place it; fewer could be a few odd points.
	leastOnRidges = 10
	// The curve begins at this many of the data's widest spreads, where a stretch of 2 would need
	// a posterior nearly six times as wide as all the data.
	highestRidgeSpreads = 4
)

// Ridges is a tube curve that needs no radius. A particle's stretch is the largest eigenvalue of the
// denoiser's Jacobian there, and the particle is on a ridge where that is above RidgeStretch: near the
// places where the nearest point of the data jumps. Under much noise the ridges are smoothed away, and
// under little the particles do not reach them, so their share rises and falls.
type Ridges struct {
	// Particles is the number of forward particles measured at each step.
	Particles int          `json:"particles"`
	Curve     []RidgePoint `json:"curve"`
	// Peak is where the share is largest. A sampler meets half of that share at Onset, and leaves it at End.
	// All are nil where hardly any particle meets a ridge, and End where they stay to the last step.
	Onset *Level      `json:"onset"`
	Peak  *RidgePoint `json:"peak"`
	End   *Level      `json:"end"`
}

// A RidgePoint is the share of forward particles on a ridge at one step, with the median of their stretches
// and the 99th percentile.
type RidgePoint struct {
	Level
	Share  float64 `json:"share"`
	Median float64 `json:"median_stretch"`
	High   float64 `json:"high_stretch"`
}

func (s *study) measureRidges(result *Result) error {
	particles, ratio := s.Particles, strideRatio
	if s.Brief {
		ratio = 2
	}
	steps := s.ladder(s.stepAt(highestRidgeSpreads*s.axes.Spread[0]), ratio)
	ridges := Ridges{Particles: particles, Curve: make([]RidgePoint, len(steps))}
	for k, step := range steps {
		s.Progress("looking for ridges", float64(k)/float64(len(steps)))
		stretches, err := jacobian.Stretches(s.ctx, s.Denoiser, s.clean.Head(particles), s.sigmaAt(step), s.Seed)
		if err != nil {
			return err
		}
		slices.Sort(stretches)
		below, _ := slices.BinarySearch(stretches, RidgeStretch)
		ridges.Curve[len(steps)-1-k] = RidgePoint{
			Level:  s.level(float64(step)),
			Share:  float64(particles-below) / float64(particles),
			Median: stat.Quantile(0.5, stat.Empirical, stretches, nil),
			High:   stat.Quantile(0.99, stat.Empirical, stretches, nil),
		}
	}
	s.placePeak(&ridges)
	result.Ridges = ridges
	return nil
}

func (s *study) placePeak(ridges *Ridges) {
	var highest []RidgePoint
	for _, point := range ridges.Curve {
		if len(highest) == 0 || point.Share > highest[0].Share {
			highest = []RidgePoint{point}
		} else if point.Share == highest[0].Share {
			highest = append(highest, point)
		}
	}
	peak := highest[len(highest)/2]
	if math.Round(peak.Share*float64(ridges.Particles)) < leastOnRidges {
		return
	}
	falling := slices.Clone(ridges.Curve)
	slices.Reverse(falling)
	ridges.Peak, ridges.Onset, ridges.End = &peak, s.firstAtShare(falling, peak.Share/2), s.firstAtShare(ridges.Curve, peak.Share/2)
}

// firstAtShare interpolates, in log σ, where a curve first reaches a share. It is nil if the curve begins there.
func (s *study) firstAtShare(curve []RidgePoint, share float64) *Level {
	k := slices.IndexFunc(curve, func(point RidgePoint) bool { return point.Share >= share })
	if k < 1 {
		return nil
	}
	before, after := curve[k-1], curve[k]
	sigma := before.Sigma * math.Pow(after.Sigma/before.Sigma, (share-before.Share)/(after.Share-before.Share))
	return new(s.level(float64(s.stepAt(sigma / s.Scale))))
}
