package space

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tubular/tubular/internal/kernel"
)

const (
	// topPower is where the table starts. At shorter times one power is within 1e-5 nats of the kernel.
	topPower = 128
	// tableStep is the spacing of the table's rows in log time.
	tableStep  = 0.02
	negligible = 1e-14
)

// A sphereKernel is the heat kernel of the unit sphere Sⁿ, as a mixture of the densities
// proportional to zᵐ, where z = cos²(distance/2). Since ½Δ takes such a density to the one below
// it at the rate m(m+n−1)/2, the power m just counts down. Unlike the Gegenbauer series, this
// has only positive terms, so it keeps its digits in the tails and in any dimension.
type sphereKernel struct {
	n, logVolume, start float64
	rows                []powers
	// spans has an entry for each row, which leads to the next.
	spans []span
}

// powers holds the chances of the powers from lowest on, and the coefficients of their zᵐ.
type powers struct {
	lowest                int
	chances, coefficients []float64
}

// A span is the kernel between two rows, divided by z to the power lowest. Each term, from the highest
// down, has the earlier row's coefficient and its change by the later.
type span struct {
	lowest float64
	terms  [][2]float64
}

var sphereKernels sync.Map

func sphereKernelOf(dim int) *sphereKernel {
	build, _ := sphereKernels.LoadOrStore(dim, sync.OnceValue(func() *sphereKernel { return newSphereKernel(dim) }))
	return build.(func() *sphereKernel)()
}

func newSphereKernel(dim int) *sphereKernel {
	n := float64(dim)
	k := &sphereKernel{n: n, logVolume: sphereLogVolume(n), start: 2 / n * math.Log1p(n/topPower)}
	peaks := make([]float64, topPower+1)
	for m := range peaks {
		peaks[m] = math.Exp(k.logPeak(float64(m)))
	}
	chances := make([]float64, topPower+1)
	chances[topPower] = 1
	for time := k.start; len(chances) > 1; time *= math.Exp(tableStep) {
		lowest := slices.IndexFunc(chances, func(chance float64) bool { return chance > negligible })
		row := powers{lowest: lowest, chances: chances[lowest:], coefficients: slices.Clone(chances[lowest:])}
		floats.Mul(row.coefficients, peaks[lowest:len(chances)])
		k.rows = append(k.rows, row)
		chances = k.countDown(chances, time*math.Expm1(tableStep))
	}
	k.rows = append(k.rows, powers{chances: []float64{1}, coefficients: []float64{1}})
	for i, row := range k.rows {
		k.spans = append(k.spans, newSpan(row, k.rows[min(i+1, len(k.rows)-1)]))
	}
	return k
}

func newSpan(early, late powers) span {
	s := span{lowest: float64(late.lowest)}
	for m := early.lowest + len(early.coefficients) - 1; m >= late.lowest; m-- {
		s.terms = append(s.terms, [2]float64{early.coefficient(m), late.coefficient(m) - early.coefficient(m)})
	}
	return s
}

func (p powers) coefficient(m int) float64 {
	if m < p.lowest || m >= p.lowest+len(p.coefficients) {
		return 0
	}
	return p.coefficients[m-p.lowest]
}

// countDown advances the chances by uniformisation: a Poisson number of jumps at the top rate,
// each of which a lower power takes with the ratio of its own rate.
func (k *sphereKernel) countDown(chances []float64, time float64) []float64 {
	rate := func(m int) float64 { return float64(m) * (float64(m) + k.n - 1) / 2 }
	top := rate(len(chances) - 1)
	state, next := slices.Clone(chances), make([]float64, len(chances))
	for jumps, poisson := 0.0, math.Exp(-top*time); jumps <= top*time || poisson > 1e-18; jumps++ {
		floats.AddScaled(next, poisson, state)
		for m := 1; m < len(state); m++ {
			moved := state[m] * rate(m) / top
			state[m-1], state[m] = state[m-1]+moved, state[m]-moved
		}
		poisson *= top * time / (jumps + 1)
	}
	for len(next) > 1 && next[len(next)-1] < negligible {
		next = next[:len(next)-1]
	}
	return next
}

// logPeak is the log of zᵐ's normalising factor, against the uniform density.
func (k *sphereKernel) logPeak(m float64) float64 {
	logGamma := func(x float64) float64 { v, _ := math.Lgamma(x); return v }
	rise := logGamma(m+k.n) - logGamma(m+k.n/2)
	if m > 1e4*k.n { // the difference above has lost its digits
		rise = k.n / 2 * math.Log(m+(3*k.n-2)/4)
	}
	return rise + logGamma(k.n/2) - logGamma(k.n)
}

// power is the single m whose mean cosine, m/(m+n), is the kernel's exp(−n·time/2).
func (k *sphereKernel) power(time float64) float64 { return k.n / math.Expm1(k.n*time/2) }

// between returns the number of the last row before a time, and the next row's share.
func (k *sphereKernel) between(time float64) (row int, share float64) {
	place := min(math.Log(time/k.start)/tableStep, float64(len(k.rows)-1))
	return int(place), place - float64(int(place))
}

// at is the log of the kernel at z = 1 − gap, and its first two derivatives in z.
func (k *sphereKernel) at(gap, time float64) (logDensity, slope, bend float64) {
	gap = min(gap, 1-1e-15)
	z, lowest := 1-gap, 0.0
	if time <= k.start {
		lowest = k.power(time)
		logDensity = k.logPeak(lowest)
	} else {
		row, share := k.between(time)
		var value, first, halfSecond float64
		for _, term := range k.spans[row].terms {
			value, first, halfSecond = value*z+(term[0]+share*term[1]), first*z+value, halfSecond*z+first
		}
		slope = first / value
		logDensity, bend, lowest = math.Log(value), 2*halfSecond/value-slope*slope, k.spans[row].lowest
	}
	if lowest > 0 {
		logDensity, slope, bend = logDensity+lowest*math.Log1p(-gap), slope+lowest/z, bend-lowest/(z*z)
	}
	return logDensity - k.logVolume, slope, bend
}

// drawDistance draws how far Brownian motion gets in the time.
func (k *sphereKernel) drawDistance(time float64, random *rand.Rand) float64 {
	m := k.power(time)
	if time > k.start {
		row, share := k.between(time)
		if random.Float64() < share {
			row++
		}
		m = float64(k.rows[row].lowest + kernel.Pick(k.rows[row].chances, random))
	}
	gap := distuv.Beta{Alpha: k.n / 2, Beta: m + k.n/2, Src: random}.Rand()
	return 2 * math.Asin(math.Sqrt(gap))
}
