package riemann

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/space"
)

// A block is one line, circle or unit sphere of a standard space, and its range of coordinates.
type block struct {
	kind     space.Kind
	from, to int
	// unrolledFrom and unrolledTo are its range in an unrolled point.
	unrolledFrom, unrolledTo int
	sphere                   *sphereKernel
}

func (b block) of(x []float64) []float64 { return x[b.from:b.to:b.to] }

func (b block) unrolled(x []float64) []float64 { return x[b.unrolledFrom:b.unrolledTo] }

func (b block) dim() float64 { return float64(max(1, b.to-b.from-1)) }

// mixingTime leaves about 1e-5 nats between the noised data and the prior. A line's prior has the
// standardised data's own mean and variance, and on Sⁿ the slowest mode fades as exp(−ns/2).
func (b block) mixingTime() float64 {
	if b.kind == space.Euclidean {
		return 100
	}
	return (12 + math.Log(b.dim())) / b.dim()
}

func (b block) step(dst, x []float64, time float64, random *rand.Rand) {
	for i := range dst {
		dst[i] = random.NormFloat64()
	}
	if b.kind != space.Sphere {
		dst[0] *= math.Sqrt(time)
		return
	}
	floats.AddScaled(dst, -floats.Dot(dst, x), x)
	floats.Scale(b.sphere.drawDistance(time, random)/floats.Norm(dst, 2), dst)
}

// heat is the log of the heat kernel from mean to x, and its Laplacian in x. It writes the
// gradient, which on a sphere is still to be projected onto the tangent space.
func (b block) heat(gradient, x, mean []float64, time float64) (logDensity, laplacian float64) {
	switch b.kind {
	case space.Torus:
		logDensity, gradient[0], laplacian = wrappedNormal(wrapOnce(x[0]-mean[0]), time)
		return logDensity, laplacian
	case space.Sphere:
		var gap float64
		for i := range x {
			gap += (x[i] - mean[i]) * (x[i] - mean[i]) / 4
		}
		logDensity, slope, bend := b.sphere.at(gap, time)
		for i := range x {
			gradient[i] = slope / 2 * (mean[i] - x[i])
		}
		return logDensity, bend*gap*(1-gap) - slope*b.dim()*(0.5-gap)
	}
	d := x[0] - mean[0]
	gradient[0] = -d / time
	return -(d*d/time + math.Log(2*math.Pi*time)) / 2, -1 / time
}

// seriesFrom is the time from which the circle's heat kernel is summed as a Fourier series.
const seriesFrom = 1.2

// wrappedNormal is the log of the circle's heat kernel at an angle in [−π, π], and its first two
// derivatives: by the two nearest images at short times, and by Fourier series at long ones.
// Either drops terms below 1e-7.
func wrappedNormal(angle, time float64) (logDensity, slope, bend float64) {
	if time >= seriesFrom {
		density, slope, bend := circleSeries(cmplx.Rect(1, angle), math.Exp(-time/2))
		return math.Log(density), slope, bend
	}
	turn := math.Copysign(2*math.Pi, angle)
	ratio := math.Exp(turn * (angle - turn/2) / time)
	share := ratio / (1 + ratio)
	logDensity = -angle*angle/(2*time) + math.Log((1+ratio)/math.Sqrt(2*math.Pi*time))
	return logDensity, (share*turn - angle) / time, (share*(1-share)*turn*turn/time - 1) / time
}

// circleSeries is the circle's heat kernel itself and its log's first two derivatives, from
// turn = exp(i·angle) and decay = exp(−time/2).
func circleSeries(turn complex128, decay float64) (density, slope, bend float64) {
	value, wave, amplitude, factor := 1.0, turn, 2*decay, decay
	for k := 1.0; amplitude > 1e-9; k++ {
		value += amplitude * real(wave)
		slope -= k * amplitude * imag(wave)
		bend -= k * k * amplitude * real(wave)
		factor *= decay * decay
		wave, amplitude = wave*turn, amplitude*factor
	}
	slope /= value
	return value / (2 * math.Pi), slope, bend/value - slope*slope
}
