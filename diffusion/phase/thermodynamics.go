package phase

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tubular/tubular/geometry/cloud"
)

// Thermodynamics holds the quantities of appendix G, whose time t runs from 0 to 1 over the steps.
// The DDPM's rate β(t) then runs from 0.1 to 20.
type Thermodynamics struct {
	Curve []State `json:"curve"`
	// SymmetryBreaking is where the potential (32) stops being convex along the data's widest
	// axis: the t_c of Raya and Ambrogioni. It is nil if that does not happen within the schedule.
	SymmetryBreaking *Level `json:"symmetry_breaking"`
	// FisherExtrema are the turning points of the Fisher information that stand out from its
	// error, which Proposition G.8 takes for transitions t_h.
	FisherExtrema []Level `json:"fisher_extrema"`
}

// A State describes the forward process's density p at one step.
type State struct {
	Level
	// KL is KL(p ‖ N(0, I)) in nats, and FreeEnergy is F_neq − F_eq = β/2·KL, equation (29).
	KL         float64 `json:"kl"`
	FreeEnergy float64 `json:"free_energy"`
	// Fisher is I(t) = E[(∂ ln p/∂t)²], equation (40), and FisherError its standard error.
	Fisher      float64 `json:"fisher"`
	FisherError float64 `json:"fisher_error"`
	// dissipation is −dKL/d(ln σ) = (1 − θ²)·E‖score + x‖², de Bruijn's identity.
	dissipation float64
}

func (s Subject) rate(at Level) float64 {
	kept := s.thetaAt(int(at.Step)) / s.thetaAt(int(at.Step)-1)
	return float64(s.lastStep()) * (1 - kept*kept)
}

// An ensemble is the random numbers that every step shares.
type ensemble struct {
	clean, noise cloud.Cloud
	// Each probe holds a vector of ±1 for each particle, for Hutchinson's estimate of a divergence.
	probes [2]cloud.Cloud
}

// newEnsemble gives each clean point a pair of opposite noise vectors, and spreads each coordinate's
// sizes over the normal's quantiles. In one dimension that makes the averages a quadrature.
func (s *study) newEnsemble() ensemble {
	pairs, dim, random := min(s.Particles, blockNumbers/s.clean.Dim), s.clean.Dim, s.random(forThermodynamics)
	e := ensemble{clean: cloud.New(2*pairs, dim), noise: cloud.New(2*pairs, dim)}
	sign := func() float64 { return float64(2*random.IntN(2) - 1) }
	for j := range dim {
		for i, rank := range random.Perm(pairs) {
			z := sign() * distuv.UnitNormal.Quantile(0.5+0.5*(float64(rank)+0.5)/float64(pairs))
			e.noise.At(2 * i)[j], e.noise.At(2*i + 1)[j] = z, -z
			e.clean.At(2 * i)[j], e.clean.At(2*i + 1)[j] = s.clean.At(i)[j], s.clean.At(i)[j]
		}
	}
	for k := range e.probes {
		e.probes[k] = cloud.New(2*pairs, dim)
		for i := range e.probes[k].Coords {
			e.probes[k].Coords[i] = sign()
		}
	}
	return e
}

func (s *study) measureThermodynamics(result *Result) (err error) {
	e, steps := s.newEnsemble(), s.ladder(s.lastStep(), strideRatio)
	curve := make([]State, len(steps))
	for k, step := range steps {
		s.Progress("measuring free energy", float64(k)/float64(len(steps)))
		if curve[k], err = s.state(e, s.level(float64(step))); err != nil {
			return err
		}
		// The log-Sobolev inequality bounds the little that is left beyond the last step.
		curve[k].KL = curve[k].dissipation / 2
		if k > 0 {
			above := curve[k-1]
			curve[k].KL = above.KL + logarithmicMean(above.dissipation, curve[k].dissipation)*math.Log(above.Sigma/curve[k].Sigma)
		}
		curve[k].FreeEnergy = s.rate(curve[k].Level) / 2 * curve[k].KL
	}
	slices.Reverse(curve)
	result.Thermodynamics = &Thermodynamics{Curve: curve, FisherExtrema: fisherExtrema(curve)}
	result.Thermodynamics.SymmetryBreaking, err = s.symmetryBreaking(steps)
	return err
}

// logarithmicMean is the mean of the exponential that runs from a to b.
func logarithmicMean(a, b float64) float64 {
	if math.Abs(a-b) <= 1e-9*a {
		return a
	}
	return (a - b) / math.Log(a/b)
}

// state uses the Fokker–Planck equation, ∂ ln p/∂t = β/2·(d + div score + score·(score + x)).
// Two independent estimates of the divergence make the square unbiased.
func (s *study) state(e ensemble, at Level) (State, error) {
	x := cloud.New(e.clean.Len(), e.clean.Dim)
	floats.ScaleTo(x.Coords, at.Theta, e.clean.Coords)
	floats.AddScaled(x.Coords, math.Sqrt(at.variance()), e.noise.Coords)
	score, err := s.score(x, at)
	if err != nil {
		return State{}, err
	}
	drift := x.Clone()
	floats.Add(drift.Coords, score.Coords)
	squares := slices.Repeat([]float64{s.rate(at) * s.rate(at) / 4}, x.Len())
	for _, probe := range e.probes {
		slopes, err := s.slopeAlong(probe, x, score, at)
		if err != nil {
			return State{}, err
		}
		for i, divergence := range slopes {
			squares[i] *= float64(x.Dim) + divergence + floats.Dot(score.At(i), drift.At(i))
		}
	}
	fisher, spread := stat.MeanStdDev(squares, nil)
	return State{
		Level: at, Fisher: fisher, FisherError: spread / math.Sqrt(float64(x.Len()/2)),
		dissipation: at.variance() * floats.Dot(drift.Coords, drift.Coords) / float64(x.Len()),
	}, nil
}

// slopeAlong is vᵀ·(∂score/∂x)·v for each particle and its direction v, by a forward difference.
func (s *study) slopeAlong(directions, x, score cloud.Cloud, at Level) ([]float64, error) {
	nudge := 0.01 * math.Sqrt(at.variance())
	moved := x.Clone()
	floats.AddScaled(moved.Coords, nudge, directions.Coords)
	change, err := s.score(moved, at)
	if err != nil {
		return nil, err
	}
	floats.Sub(change.Coords, score.Coords)
	slopes := make([]float64, x.Len())
	for i := range slopes {
		slopes[i] = floats.Dot(change.At(i), directions.At(i)) / nudge
	}
	return slopes, nil
}

// fisherExtrema follows the curve, and records a turning point once it has come back from it by
// more than the errors explain.
func fisherExtrema(curve []State) []Level {
	extrema, heading, furthest := []Level{}, -1.0, curve[0]
	for _, state := range curve[1:] {
		gain := heading * (state.Fisher - furthest.Fisher)
		if -gain > riseErrors*math.Hypot(state.FisherError, furthest.FisherError) {
			if furthest.Step > 1 {
				extrema = append(extrema, furthest.Level)
			}
			heading, furthest = -heading, state
		} else if gain > 0 {
			furthest = state
		}
	}
	return extrema
}

// symmetryBreaking looks down the falling steps for the first at which the reverse drift,
// score + x/2, pulls neighbours apart somewhere on the data's widest axis.
func (s *study) symmetryBreaking(steps []int) (*Level, error) {
	const places, spreads = 81, 2
	widest := s.axes.Directions.Pick(make([]int, places))
	line := cloud.New(places, s.clean.Dim)
	for i, offset := range floats.Span(make([]float64, places), -spreads, spreads) {
		floats.AddScaledTo(line.At(i), s.axes.Mean, offset*s.axes.Spread[0], widest.At(i))
	}
	repels := func(step float64) (bool, error) {
		at, x := s.level(step), line.Clone()
		floats.Scale(at.Theta, x.Coords)
		score, err := s.score(x, at)
		if err != nil {
			return false, err
		}
		slopes, err := s.slopeAlong(widest, x, score, at)
		return err == nil && floats.Max(slopes) > -0.5, err
	}
	for k, step := range steps {
		broken, err := repels(float64(step))
		if err != nil || (broken && k == 0) {
			return nil, err
		}
		if broken {
			found, err := bisect(float64(step), float64(steps[k-1]), repels)
			return new(s.level(found)), err
		}
	}
	return nil, nil
}
