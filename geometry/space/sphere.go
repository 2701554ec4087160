package space

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

func init() {
	definitions[Sphere] = &definition{
		name: "sphere", usualCurvature: 1, embedded: true, standard: Sphere,
		geometry:  func(k curvature) geometry { return sphere{embedded{k}} },
		logVolume: sphereLogVolume, uniform: drawDirection, block: newSphereBlock,
	}
}

type sphere struct{ embedded }

func (g sphere) check(x, _ []float64) error {
	length, radius := floats.Norm(x, 2), g.radius()
	if math.Abs(length-radius) > rounding*radius {
		const cure = "normalise the rows, or give the curvature 1/radius², as in s2:0.25"
		return fmt.Errorf("the point has length %.6g, off the sphere of radius %.6g; %s", length, radius, cure)
	}
	return nil
}

func (g sphere) spread(v, mean []float64)      { g.tangent(v, mean, v) }
func (g sphere) toStandard(dst, x []float64)   { floats.ScaleTo(dst, 1/g.radius(), x) }
func (g sphere) fromStandard(dst, y []float64) { floats.ScaleTo(dst, g.radius(), y) }

func sphereLogVolume(n float64) float64 {
	logGamma, _ := math.Lgamma((n + 1) / 2)
	return math.Ln2 + (n+1)/2*math.Log(math.Pi) - logGamma
}

func drawDirection(dst []float64, random *rand.Rand) {
	embedded{1}.project(dst, normals(len(dst), 1, random))
}

// newSphereBlock goes by the slowest mode of the unit sphere Sⁿ, which fades as exp(−ns/2).
func newSphereBlock(dim int) Block {
	n, kernel := float64(dim), sphereKernelOf(dim)
	return Block{
		Motion: kernel, Bend: kernel, To: dim + 1, UnrolledTo: dim + 1, Dim: n, Ricci: n - 1, Decay: n / 2,
		MixingTime: (12 + math.Log(n)) / n, FadeFrom: 0.2 / math.Sqrt(n), FadeTo: 0.45 / math.Sqrt(n), Radial: true,
	}
}

func (k *sphereKernel) Unroll(dst, x []float64) { copy(dst, x) }

func (k *sphereKernel) Step(dst, x []float64, time float64, random *rand.Rand) {
	for i := range dst {
		dst[i] = random.NormFloat64()
	}
	removeRadial(dst, x)
	floats.Scale(k.drawDistance(time, random)/floats.Norm(dst, 2), dst)
}

func (k *sphereKernel) Heat(gradient, x, mean []float64, time float64) (logDensity, laplacian float64) {
	var gap float64
	for i := range x {
		gap += (x[i] - mean[i]) * (x[i] - mean[i]) / 4
	}
	logDensity, slope, bend := k.at(gap, time)
	for i := range x {
		gradient[i] = slope / 2 * (mean[i] - x[i] + 2*gap*x[i])
	}
	return logDensity, bend*gap*(1-gap) - slope*k.n*(0.5-gap)
}

// Basis has the other axes under the reflection that takes the first to ∓x.
func (k *sphereKernel) Basis(x []float64) (basis [][]float64) {
	mirror := slices.Clone(x)
	mirror[0] += math.Copysign(1, mirror[0])
	for i := 1; i < len(x); i++ {
		vector := floats.ScaleTo(make([]float64, len(x)), -2*mirror[i]/floats.Dot(mirror, mirror), mirror)
		vector[i]++
		basis = append(basis, vector)
	}
	return basis
}

// farthest is the distance beyond which a normal law is negligible. Its coordinates break down at π.
const farthest = 3

// Place takes series near the mean, which are quicker and lose no digits.
func (k *sphereKernel) Place(p *Polar, u, x, mean []float64) bool {
	cosine, square := shortDot(x, mean), 0.0
	for i, value := range x {
		u[i] = value - cosine*mean[i]
		square += u[i] * u[i]
	}
	sine, stretch := math.Sqrt(square)+1e-100, 1+square*(1./6+square*(3./40+square*15/336))
	if square > 0.01 || cosine < 0 {
		stretch = math.Atan2(sine, cosine) / sine
	}
	for i := range u {
		u[i] *= stretch
	}
	r, half := stretch*sine, (k.n-1)/2
	square, p.r, p.stretch = r*r, r, stretch
	if r < 0.15 {
		p.LogFactor = half * square * (1./6 + square/180)
		p.cotangent, p.sine = 1./3+square*(1./45+square*2/945), 1./3+square*(1./15+square*2/189)
	} else {
		p.LogFactor = half * math.Log(stretch)
		p.cotangent, p.sine = (1-stretch*cosine)/square, (stretch*stretch-1)/square
	}
	return r <= farthest
}

// Pull returns the Laplacian's first-order term in polar coordinates, and Δ of the factor in r/sin r.
func (k *sphereKernel) Pull(p *Polar, gradient, u, x, mean []float64) float64 {
	outward, half := shortDot(gradient, u), (k.n-1)/2
	for i := range gradient {
		gradient[i] = p.stretch * (gradient[i] - p.cotangent*(outward+half)*mean[i])
	}
	removeRadial(gradient, x)
	return half * (p.sine - 2*outward*(p.cotangent+p.sine) + 2*half*p.cotangent*(1-p.cotangent*p.r*p.r))
}

// Excess comes from the lengths across the way from the mean, which the coordinates stretch.
func (k *sphereKernel) Excess(p *Polar, axis, u []float64) float64 {
	along := shortDot(axis, u)
	return (p.stretch*p.stretch-1)*shortDot(axis, axis) - p.sine*along*along
}

func (k *sphereKernel) LogVolume(u []float64) float64 {
	return (k.n - 1) * math.Log(curvature(1).sinRatio(min(floats.Norm(u, 2), math.Pi)))
}

// removeRadial makes v tangent to the unit sphere at x.
func removeRadial(v, x []float64) {
	radial := shortDot(v, x)
	for i := range v {
		v[i] -= radial * x[i]
	}
}

// shortDot is inlined, which on a sphere's few coordinates is quicker than a vector kernel.
func shortDot(a, b []float64) (sum float64) {
	for i, value := range a {
		sum += value * b[i]
	}
	return sum
}
