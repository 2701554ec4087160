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
			p.sampleUniform(p.Of(dst), random)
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
	n := float64(f.Dim)
	switch {
	case f.Kind == Torus:
		return n * math.Log(2*math.Pi)
	case f.Compact():
		logGamma, _ := math.Lgamma((n + 1) / 2)
		return math.Ln2 + (n+1)/2*math.Log(math.Pi) - logGamma + n*math.Log(f.Radius())
	}
	return math.Inf(1)
}

func normals(n int, deviation float64, random *rand.Rand) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = deviation * random.NormFloat64()
	}
	return v
}

func (p Part) sampleUniform(dst []float64, random *rand.Rand) {
	if p.Kind == Torus {
		for i := range dst {
			dst[i] = math.Pi * (2*random.Float64() - 1)
		}
		return
	}
	x := normals(p.Dim+1, 1, random)
	if p.Embedded() {
		p.geometry.project(dst, x)
		return
	}
	floats.ScaleTo(dst, p.Radius()/(floats.Norm(x, 2)+x[0]), x[1:])
}

func (p Part) sampleWrappedNormal(dst, mean []float64, deviation float64, random *rand.Rand) {
	v := normals(len(dst), deviation, random)
	switch {
	case p.Stereographic():
		floats.Scale(1/stereographic{curvature(p.Curvature)}.stretch(mean), v)
	case p.Kind == Sphere:
		p.geometry.tangent(v, mean, v)
	case p.Kind == Hyperboloid:
		origin := make([]float64, len(dst))
		origin[0], v[0] = p.Radius(), 0
		p.geometry.transport(v, origin, mean, v)
	}
	p.geometry.exp(dst, mean, v)
}

func (p Part) logWrappedNormal(x, mean []float64, deviation float64) (sum float64) {
	if p.Kind != Torus {
		return p.logRadialNormal(p.geometry.distance(mean, x), deviation)
	}
	circle := Factor{Kind: Sphere, Dim: 1, Curvature: 1}
	for i := range x {
		sum += circle.logRadialNormal(math.Abs(Wrap(x[i]-mean[i])), deviation)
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
		turn, reach := 2*math.Pi*f.Radius(), deviation*(math.Sqrt(n)+9)
		for length := turn; length-r <= max(reach, turn); length += turn {
			branches = append(branches, branch(length-r), branch(length+r))
		}
	}
	return floats.LogSumExp(branches)
}
