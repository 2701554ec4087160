package latent

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tubular/tubular/geometry/space"
)

// AngleWindow times 1/√(κ + n) bounds how far from its centre a von Mises–Fisher angle on Sⁿ has
// any weight that float32 can see.
const AngleWindow = 8

// vonMisesFisher has a density proportional to exp(−κ·gap), where gap = 1 − cos θ and θ is the
// angle from the mean. Working with gaps keeps every digit at large κ.
type vonMisesFisher struct {
	mean         []float64
	n, radius    float64
	kappa, b     float64
	logPartition float64
}

func newVonMisesFisher(mean []float64, kappa float64) vonMisesFisher {
	n, radius := float64(len(mean)-1), floats.Norm(mean, 2)
	v := vonMisesFisher{mean: mean, n: n, radius: radius, kappa: kappa, b: n / (2*kappa + math.Hypot(2*kappa, n))}
	// Bessel functions underflow in many dimensions, and the integral over θ does not.
	logWeight := func(angle float64) float64 {
		half := math.Sin(angle / 2)
		return -2*kappa*half*half + (n-1)*math.Log(math.Sin(angle))
	}
	centre, reach := 2*math.Atan(math.Sqrt(v.b)), AngleWindow/math.Sqrt(kappa+n)
	peak := logWeight(centre)
	mass := quad.Fixed(func(angle float64) float64 { return math.Exp(logWeight(angle) - peak) }, max(0, centre-reach), min(math.Pi, centre+reach), 64, quad.Legendre{}, 0)
	ring := space.Factor{Kind: space.Sphere, Dim: len(mean) - 2, Curvature: 1}
	v.logPartition = peak + math.Log(mass) + ring.LogVolume() + n*math.Log(radius)
	return v
}

// ProposeOdds draws ε/(1 − ε) for ε from Beta(n/2, n/2). It is the part of a proposal on Sⁿ that
// does not depend on κ: the proposed angle has tan²(θ/2) = b·odds, with b = n/(2κ + √(4κ² + n²)).
func ProposeOdds(n int, random *rand.Rand) float64 {
	gamma := distuv.Gamma{Alpha: float64(n) / 2, Beta: 1, Src: random}
	return gamma.Rand() / max(gamma.Rand(), 1e-30)
}

// sample is the rejection sampler of Wood (1994), "Simulation of the von Mises Fisher distribution".
func (v vonMisesFisher) sample(dst []float64, random *rand.Rand) (logDensity float64) {
	var gap float64
	for pivot := 2 * v.b / (1 + v.b); ; {
		tangent := v.b * ProposeOdds(len(dst)-1, random)
		gap = 2 * tangent / (1 + tangent)
		if v.kappa*(pivot-gap)+v.n*math.Log((pivot+(1-pivot)*gap)/(pivot*(2-pivot))) >= -random.ExpFloat64() {
			break
		}
	}
	for i := range dst {
		dst[i] = random.NormFloat64()
	}
	floats.AddScaled(dst, -floats.Dot(dst, v.mean)/(v.radius*v.radius), v.mean)
	floats.Scale(v.radius*math.Sqrt(gap*(2-gap))/floats.Norm(dst, 2), dst)
	floats.AddScaled(dst, 1-gap, v.mean)
	return -v.kappa*gap - v.logPartition
}
