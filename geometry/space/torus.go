package space

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

func init() {
	definitions[Torus] = &definition{
		name: "torus", flat: true, periodic: true, standard: Torus,
		geometry:  func(curvature) geometry { return flat{periodic: true} },
		logVolume: func(n float64) float64 { return n * math.Log(2*math.Pi) },
		uniform: func(dst []float64, random *rand.Rand) {
			for i := range dst {
				dst[i] = math.Pi * (2*random.Float64() - 1)
			}
		},
		block: func(int) Block {
			return Block{
				Motion: circle{}, To: 1, UnrolledTo: 2, Dim: 1, Decay: 0.5,
				MixingTime: 12, FadeFrom: 0.5, FadeTo: 0.9, Periodic: true,
			}
		},
	}
}

// Wrap gives the angle in [−π, π] that equals angle.
func Wrap(angle float64) float64 { return angle - 2*math.Pi*math.RoundToEven(angle/(2*math.Pi)) }

// wrapOnce is Wrap for the difference of two wrapped angles, and quicker.
func wrapOnce(angle float64) float64 {
	if math.Abs(angle) > math.Pi {
		return angle - math.Copysign(2*math.Pi, angle)
	}
	return angle
}

// A circle takes a line's steps.
type circle struct{ line }

func (circle) Unroll(dst, x []float64) { dst[1], dst[0] = math.Sincos(x[0]) }

func (circle) Heat(gradient, x, mean []float64, time float64) (logDensity, laplacian float64) {
	logDensity, gradient[0], laplacian = wrappedNormal(wrapOnce(x[0]-mean[0]), time)
	return logDensity, laplacian
}

// SeriesFrom is the time from which the circle's heat kernel is summed as a Fourier series.
const SeriesFrom = 1.2

// wrappedNormal is the log of the circle's heat kernel at an angle in [−π, π], and its first two
// derivatives: by the two nearest images at short times, and by Fourier series at long ones.
// Either drops terms below 1e-7.
func wrappedNormal(angle, time float64) (logDensity, slope, bend float64) {
	if time >= SeriesFrom {
		density, slope, bend := CircleSeries(cmplx.Rect(1, angle), math.Exp(-time/2))
		return math.Log(density), slope, bend
	}
	turn := math.Copysign(2*math.Pi, angle)
	ratio := math.Exp(turn * (angle - turn/2) / time)
	share := ratio / (1 + ratio)
	logDensity = -angle*angle/(2*time) + math.Log((1+ratio)/math.Sqrt(2*math.Pi*time))
	return logDensity, (share*turn - angle) / time, (share*(1-share)*turn*turn/time - 1) / time
}

// CircleSeries is the circle's heat kernel itself and its log's first two derivatives, from
// turn = exp(i·angle) and decay = exp(−time/2).
func CircleSeries(turn complex128, decay float64) (density, slope, bend float64) {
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
