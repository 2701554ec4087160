package space

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// SampleWrappedNormal draws Exp(mean, v), for a normal tangent vector v with the given deviation
// in every direction.
func (s Space) SampleWrappedNormal(dst, mean []float64, deviation float64, random *rand.Rand) {
	for _, p := range s.parts {
		p.sampleWrappedNormal(p.Of(dst), p.Of(mean), deviation, random)
	}
}

// LogWrappedNormal is the log-density of SampleWrappedNormal at x, against the manifold's volume.
func (s Space) LogWrappedNormal(x, mean []float64, deviation float64) (sum float64) {
	for _, p := range s.parts {
		sum += p.logWrappedNormal(p.Of(x), p.Of(mean), deviation)
	}
	return sum
}

// SamplePrior draws from the prior: uniform on compact factors, and on the others the wrapped
// normal at the origin with the given deviation.
func (s Space) SamplePrior(dst []float64, deviation float64, random *rand.Rand) {
	origin := s.Origin()
	for _, p := range s.parts {
		if p.Compact() {
			y := make([]float64, p.standard().Width())
			p.standard().defined().uniform(y, random)
			p.FromStandard(p.Of(dst), y)
		} else {
			p.sampleWrappedNormal(p.Of(dst), p.Of(origin), deviation, random)
		}
	}
}

// LogPrior is the log-density of SamplePrior at x, against the manifold's volume.
func (s Space) LogPrior(x []float64, deviation float64) (sum float64) {
	origin := s.Origin()
	for _, p := range s.parts {
		if p.Compact() {
			sum -= p.LogVolume()
		} else {
			sum += p.logWrappedNormal(p.Of(x), p.Of(origin), deviation)
		}
	}
	return sum
}

// LogVolume is the log of the factor's volume, which is infinite unless it is compact.
func (f Factor) LogVolume() float64 {
	if !f.Compact() {
		return math.Inf(1)
	}
	logVolume := f.standard().defined().logVolume(float64(f.Dim))
	if f.Curvature > 0 {
		logVolume += float64(f.Dim) * math.Log(f.Radius()/f.standard().Radius())
	}
	return logVolume
}

func normals(n int, deviation float64, random *rand.Rand) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = deviation * random.NormFloat64()
	}
	return v
}

func (p Part) sampleWrappedNormal(dst, mean []float64, deviation float64, random *rand.Rand) {
	v := normals(len(dst), deviation, random)
	p.geometry.spread(v, mean)
	p.geometry.exp(dst, mean, v)
}

var unitCircle = Factor{Kind: Sphere, Dim: 1, Curvature: 1}

func (p Part) logWrappedNormal(x, mean []float64, deviation float64) (sum float64) {
	if !p.Periodic() {
		return p.logRadialNormal(p.geometry.distance(mean, x), deviation)
	}
	for i := range x {
		sum += unitCircle.logRadialNormal(math.Abs(Wrap(x[i]-mean[i])), deviation)
	}
	return sum
}

// logRadialNormal is the wrapped normal's log-density at distance r. On a sphere it sums the
// geodesics that reach the point after further turns, either way round.
func (f Factor) logRadialNormal(r, deviation float64) float64 {
	n := float64(f.Dim)
	branch := func(length float64) float64 {
		z := length / deviation
		return -z*z/2 - n*math.Log(deviation*math.Sqrt(2*math.Pi)) - f.LogStretch(length)
	}
	branches := []float64{branch(r)}
	if f.Compact() {
		turn, reach := f.turn(), deviation*(math.Sqrt(n)+9)
		for length := turn; length-r <= max(reach, turn); length += turn {
			branches = append(branches, branch(length-r), branch(length+r))
		}
	}
	return floats.LogSumExp(branches)
}
