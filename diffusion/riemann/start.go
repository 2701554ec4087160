package riemann

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// A start leaves out the correction c above its noise level. With a for the score, ½∫E‖c‖² ds bounds the
	// divergence that this causes, and ½∫E⟨c, a⟩ ds is about the change in the samples' mean log-density.
	// These are the most of each, in nats.
	mostOmittedDivergence, mostOmittedShift = 0.005, 0.03
	// A divergence D can also move that mean by √(2D·V), where V is the log-density's variance, which is large
	// in many dimensions. So D shrinks once V passes that of places on the globe.
	usualVariance = 5
	// probes is the number of points at which the correction is measured, for each unit of λ.
	probes = 512
	// The mean step in log ρ keeps samples within about 0.1 nats. Their error grows as its square times the
	// mixture's tightness, and is slight in any dimension at shortStride.
	longStride, shortStride = 0.85, 0.3
	// usualTightness is that of places on the globe, which may take the longStride.
	usualTightness = 0.7
	// firstStride is the first step as a share of the mean one. The field changes least near the end.
	firstStride = 0.7
	// A model that needs its network at all takes a number of steps in this range.
	leastDefaultSteps, mostDefaultSteps = 6, 32
)

// A Start is that of the default sampler, which draws from the model's mixture, noised to the lowest level above which the
// correction hardly matters, and follows the probability flow from there.
type Start struct {
	// Steps is the usual number of calls. It is 0 if the correction matters nowhere.
	Steps int

	mixture *Mixture
	// span is the distance in log ρ from the start to the end.
	span float64
}

// FindStart measures the correction at every noise level. The field must be a Mixture, corrected or not.
func (m Model) FindStart() (Start, error) {
	mixture, correction := m.parts()
	if mixture == nil {
		return Start{}, errNoMixture
	}
	start := Start{mixture: mixture}
	if correction == nil {
		return start, nil
	}
	m.Field = correction
	lambda, err := m.highestThatMatters(mixture)
	if err != nil || lambda == 0 {
		return start, err
	}
	start.span = lambda / 2
	stride := longStride * math.Sqrt(usualTightness/max(mixture.tightness(m.Finest, lambda), usualTightness))
	start.Steps = min(max(int(math.Ceil(start.span/max(stride, shortStride))), leastDefaultSteps), mostDefaultSteps)
	return start, nil
}

// highestThatMatters is the least λ above which the model's field, a correction to the mixture, may be left out.
func (m Model) highestThatMatters(mixture *Mixture) (float64, error) {
	p, clock := m.process()
	streams := diffusion.Streams(0, 0, probes)
	correction := cloud.New(probes, p.Width())
	// The noising kernel's score has the mixture's for its mean, and costs far less.
	kernel := cloud.New(probes, p.Width())
	variance := stat.Variance(mixture.LogDensity(mixture.Sample(streams, 0)), nil)
	mostDivergence := mostOmittedDivergence * min(1, usualVariance/variance)
	var divergence, shift float64
	for lambda := math.Ceil(clock.end); lambda > 0; lambda-- {
		clean, time := mixture.Sample(streams, 0), min(clock.time(lambda-0.5), p.horizon)
		noised := clean.Clone()
		p.noise(noised, time, streams)
		for i := range probes {
			p.kernelScore(kernel.At(i), noised.At(i), clean.At(i), p.everywhere(time))
		}
		if err := m.scoreAt(correction, nil, noised, time); err != nil {
			return 0, err
		}
		weight := (time + m.Finest) / (2 * probes)
		divergence += weight * floats.Dot(correction.Coords, correction.Coords)
		shift += weight * floats.Dot(correction.Coords, kernel.Coords)
		if divergence > mostDivergence || math.Abs(shift) > mostOmittedShift {
			return min(lambda, clock.end), nil
		}
	}
	return 0, nil
}

// tightness is the most of ρ²·E‖a‖² at a few levels up to λ. It counts the dimensions in which the mixture is
// narrower than the noise.
func (m *Mixture) tightness(finest, lambda float64) (most float64) {
	const levels = 3
	streams, score := diffusion.Streams(0, 0, probes/2), cloud.New(probes/2, m.Width())
	for level := 1.0; level <= levels; level++ {
		time := finest * math.Expm1(lambda*level/levels)
		x := m.Sample(streams, time)
		m.each(x.Len(), func(e *evaluator, i int) { e.score(score.At(i), x.At(i), time, fittingMargin, false) })
		most = max(most, (time+finest)*floats.Dot(score.Coords, score.Coords)/float64(x.Len()))
	}
	return most
}

// SampleFrom returns the n samples from number first on, from the model's own start. More steps than
// usual are both shorter and start higher, so they converge on the model's own flow.
func (m Model) SampleFrom(ctx context.Context, s Start, steps int, seed uint64, first, n int) (cloud.Cloud, error) {
	streams := diffusion.Streams(seed, first, n)
	if steps == 0 {
		return m.Chart.FromStandard(s.mixture.Sample(streams, 0)), ctx.Err()
	}
	_, clock := m.process()
	span := s.span
	if steps > s.Steps {
		span = min(max(span, longStride)*math.Sqrt(float64(steps)/float64(max(s.Steps, 1))), clock.end/2)
	}
	levels := make([]float64, steps+1)
	for i := range levels {
		done := float64(i) / float64(steps)
		levels[i] = math.Sqrt(m.Finest) * math.Exp(span*(1-done*(firstStride+(1-firstStride)*done)))
	}
	order := odeOrder
	if span/float64(steps) > shortStride {
		order-- // over long steps a parabola overshoots
	}
	return m.descend(ctx, s.mixture.Sample(streams, clock.time(2*span)), levels, order)
}
