package riemann

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// A sketch goes in legs of this length in λ, with one call of the network in the middle of each.
	sketchLeg = 1.25
	// Paths join within sketchReach of the noise's spread, which counts up to widestSpread. A network's correction is
	// not quite a gradient, so joins make most of the error: twice the reach halves the work, and doubles the error.
	sketchReach, widestSpread = 0.3, 0.5
	// A sketch is held to the exact likelihood at sketchProbes points. While it is off by more than sketchMiss nats
	// on average, as it is under a large correction, it is made again with half the leg and half the reach.
	sketchProbes, sketchMiss, mostRefinements = 24, 0.05, 3
)

// A sketchPath follows the flow for itself and for the paths that have joined it.
type sketchPath struct {
	// place is where it is, and ahead where it should be in the middle of the next leg.
	place, ahead []float64
	// logRatio is what it has gathered so far. One that has joined a leader has only its lead over that.
	logRatio float64
	leader   *sketchPath
	// correction is the network's, in the middle of the last leg.
	correction []float64
}

// SketchLogLikelihood is the log-density after noise for the time, which may be 0, to a few hundredths of a nat
// on average. It is for the many points of a picture of a surface. progress may be nil.
//
// The mixture has a closed form. With m for its score and c for the correction, the log of the model's density over
// the mixture's is −½∫(div c + ⟨m, c⟩) ds along the flow. The mixture's defect adds a little. That is
// small and smooth, so the midpoint rule serves, and paths that come closer than the noise's spread go on as one.
func (m Model) SketchLogLikelihood(
	ctx context.Context, points cloud.Cloud, time float64, progress func(stage string, done float64),
) ([]float64, error) {
	mixture, correction := m.parts()
	if mixture == nil {
		return nil, errNoMixture
	}
	x, ofMixture := m.Chart.ToStandard(points)
	noised, score, _ := mixture.roughScore(x, time, false)
	floats.Add(ofMixture, noised)
	if correction == nil || x.Len() == 0 {
		return ofMixture, ctx.Err()
	}
	s := sketch{
		mixture: mixture, correction: Model{Field: correction}, clock: newClock(m.Finest+time, mixture.horizon), blur: time,
		stride: sketchLeg, reach: sketchReach, progress: progress,
	}
	var probes []int
	var exact []float64
	for refinements := 0; ; refinements++ {
		logDensity, err := s.logRatios(ctx, x.Clone(), score)
		if err != nil {
			return nil, err
		}
		floats.Add(logDensity, ofMixture)
		if probes == nil {
			probes = spreadByDensity(logDensity, sketchProbes)
			exact, err = m.blurredIfAny(time).LogLikelihood(ctx, points.Pick(probes), Tolerance, nil)
			if err != nil {
				return nil, err
			}
		}
		if floats.Distance(picked(logDensity, probes), exact, 1) <= sketchMiss*sketchProbes || refinements == mostRefinements {
			return logDensity, nil
		}
		s.stride, s.reach = s.stride/2, s.reach/2
	}
}

// blurredIfAny leaves a model without blur as it is, since its own likelihood is the quicker to find.
func (m Model) blurredIfAny(time float64) Model {
	if time == 0 {
		return m
	}
	return m.Blurred(time)
}

// spreadByDensity picks n points at even steps through the sum of their densities.
func spreadByDensity(logDensity []float64, n int) (chosen []int) {
	logTotal, passed := floats.LogSumExp(logDensity), 0.0
	for i, value := range logDensity {
		passed += math.Exp(value - logTotal)
		for len(chosen) < n && float64(len(chosen))+0.5 < passed*float64(n) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// logRatios is the log of the model's density over the mixture's, at points that it moves, and whose score it is given.
func (s sketch) logRatios(ctx context.Context, x, score cloud.Cloud) ([]float64, error) {
	all := make([]*sketchPath, x.Len())
	for i := range all {
		all[i] = &sketchPath{place: x.At(i), ahead: make([]float64, x.Dim)}
		// Without its correction, the score still leads close to the middle of the first leg.
		s.move(all[i].ahead, all[i].place, score.At(i), 0, 0, s.stride/2)
	}
	for paths, lambda := all, 0.0; lambda+s.stride/2 < s.clock.end; lambda += s.stride {
		if s.progress != nil {
			s.progress("drawing the density", 1-float64(len(paths))/float64(len(all)))
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		leaders, err := s.leg(paths, lambda)
		if err != nil {
			return nil, err
		}
		paths = leaders
	}
	logRatios := make([]float64, len(all))
	for i, path := range all {
		for ; path != nil; path = path.leader {
			logRatios[i] += path.logRatio
		}
	}
	return logRatios, nil
}

// roughScore gives the noised mixture's log-density and score, from the terms that matter, and if asked its defects.
func (m *Mixture) roughScore(x cloud.Cloud, time float64, wantDefects bool) (logDensity []float64, score cloud.Cloud, defects []float64) {
	logDensity, score, defects = make([]float64, x.Len()), cloud.New(x.Len(), x.Dim), make([]float64, x.Len())
	m.each(x.Len(), func(e *evaluator, i int) {
		logDensity[i], _ = e.score(score.At(i), x.At(i), time, fittingMargin, wantDefects)
		defects[i] = e.defect
	})
	return logDensity, score, defects
}

type sketch struct {
	mixture    *Mixture
	correction Model
	// The clock starts after the blur.
	clock clock
	blur  float64
	// stride and reach start as sketchLeg and sketchReach.
	stride, reach float64
	progress      func(stage string, done float64)
}

// move follows the flow from one λ to another, given the score at a third. It holds ρ times the score fixed,
// with ρ² = ds/dλ, which is exact far from a narrow bump.
func (s sketch) move(dst, x, score []float64, scoredAt, from, to float64) {
	rho := func(lambda float64) float64 { return math.Sqrt(s.clock.rate(lambda)) }
	velocity := floats.ScaleTo(make([]float64, len(x)), -rho(scoredAt)*(rho(to)-rho(from)), score)
	s.mixture.Tangent(velocity, x, velocity)
	s.mixture.Exp(dst, x, velocity)
}

// leg takes the paths on from λ, and returns those that have joined no other.
func (s sketch) leg(paths []*sketchPath, lambda float64) ([]*sketchPath, error) {
	middle := lambda + s.stride/2
	leaders, joined := s.join(paths, s.reach*min(math.Sqrt(s.clock.rate(middle)), widestSpread))
	x := cloud.New(len(leaders), s.mixture.Width())
	for i, path := range leaders {
		copy(x.At(i), path.ahead)
	}
	time := s.blur + s.clock.time(middle)
	_, score, defects := s.mixture.roughScore(x, time, true)
	correction, divergence := cloud.New(x.Len(), x.Dim), make([]float64, x.Len())
	if err := s.correction.scoreAt(correction, divergence, x, time); err != nil {
		return nil, err
	}
	for i, path := range leaders {
		path.correction = correction.At(i)
	}
	gap := make([]float64, x.Dim)
	for _, path := range joined {
		s.mixture.Log(gap, path.leader.ahead, path.ahead)
		// The correction is the gradient of the log-ratio that is still to come.
		path.logRatio += floats.Dot(path.leader.correction, gap) - path.leader.logRatio
	}
	for i, path := range leaders {
		path.logRatio -= s.stride * s.clock.rate(middle) / 2 * (divergence[i] + floats.Dot(score.At(i), path.correction) - 2*defects[i])
		floats.Add(score.At(i), path.correction)
		s.move(path.place, path.place, score.At(i), middle, lambda, lambda+s.stride)
		s.move(path.ahead, path.place, score.At(i), middle, lambda+s.stride, middle+s.stride)
	}
	return leaders, nil
}

// join has each path follow the nearest leader within reach, or else lead.
func (s sketch) join(paths []*sketchPath, reach float64) (leaders, joined []*sketchPath) {
	// A path looks only in its own cell, which is wide enough to hold most of those within its reach.
	const cellReaches = 4
	cells := map[[3]int][]*sketchPath{}
	for _, path := range paths {
		var cell [3]int
		for i, value := range path.ahead[:min(len(path.ahead), len(cell))] {
			cell[i] = int(math.Floor(value / (cellReaches * reach)))
		}
		nearest := reach
		for _, leader := range cells[cell] {
			if distance := floats.Distance(path.ahead, leader.ahead, 2); distance < nearest {
				path.leader, nearest = leader, distance
			}
		}
		if path.leader != nil {
			joined = append(joined, path)
			continue
		}
		leaders, cells[cell] = append(leaders, path), append(cells[cell], path)
	}
	return leaders, joined
}
