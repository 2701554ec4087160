package riemann

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/space"
)

// farthest is the distance on a sphere beyond which a normal atom counts as zero. The atom is
// negligible there, and its coordinates break down at π.
const farthest = 3

// scratch carries one atom's terms at one point from logDensity to differentiate and laplacian.
type scratch struct {
	local []float64 // the local coordinates u
	// At each sphere's first coordinate: the distance r from the mean, and r/sin r.
	distance, stretch []float64
	pulls, gradient   []float64 // Σ⁻¹u along the principal axes, and grad log q
	curving           float64   // the Laplacian's terms so far
	// placed is the mean that all of local was last taken about, or nil, and volume goes with it.
	// A component's layers share them.
	placed *float64
	volume float64
	// turns holds exp(i·x) at each angle, and decay is exp(−time/2).
	turns []complex128
	decay float64
}

func newScratch(width int) scratch {
	vector := func() []float64 { return make([]float64, width) }
	return scratch{local: vector(), distance: vector(), stretch: vector(), pulls: vector(), gradient: vector(), turns: make([]complex128, width)}
}

// localise writes the block's part of Log(mean, x), and returns r and r/sin r for a sphere.
func (b *block) localise(local, x, mean []float64) (distance, stretch float64) {
	if b.kind != space.Sphere {
		local[b.from] = b.offset(x, mean)
		return 0, 1
	}
	local, x, mean = local[b.from:b.to], x[b.from:b.to], mean[b.from:b.to]
	var cosine, square float64
	for i, value := range x {
		cosine += value * mean[i]
	}
	for i, value := range x {
		local[i] = value - cosine*mean[i]
		square += local[i] * local[i]
	}
	sine := math.Sqrt(square) + 1e-100
	if stretch = 1 + square*(1./6+square*(3./40+square*15/336)); square > 0.01 || cosine < 0 {
		stretch = math.Atan2(sine, cosine) / sine
	}
	for i := range local {
		local[i] *= stretch
	}
	return stretch * sine, stretch
}

// offset is Log(mean, x) on a line or a circle.
func (b *block) offset(x, mean []float64) float64 {
	d := x[b.from] - mean[b.from]
	if b.kind == space.Torus {
		return wrapOnce(d)
	}
	return d
}

// wrapOnce is space.Wrap for the difference of two wrapped angles, and quicker.
func wrapOnce(angle float64) float64 {
	if math.Abs(angle) > math.Pi {
		return angle - math.Copysign(2*math.Pi, angle)
	}
	return angle
}

// bends returns (1 − r·cot r)/r² and (r²/sin² r − 1)/r², which both start at ⅓.
func bends(r, stretch float64) (cotangent, sine float64) {
	if r < 0.15 {
		return 1./3 + r*r*(1./45+r*r*2/945), 1./3 + r*r*(1./15+r*r*2/189)
	}
	return (1 - stretch*math.Cos(r)) / (r * r), (stretch*stretch - 1) / (r * r)
}

// logDensity is the log of the atom at x after noise for the time, or −∞ where it is well below least.
func (a *atom) logDensity(s *scratch, x []float64, time, least float64) float64 {
	if s.placed != &a.mean[0] && !a.place(s, x) {
		return math.Inf(-1)
	}
	room, square := 2*(a.logPeak+a.heatedPeak+s.volume-least), 0.0
	for j, variance := range a.variances {
		var along float64
		for i, value := range a.axis(j) {
			along += value * s.local[i]
		}
		s.pulls[j] = along / (variance + time)
		if square += along * s.pulls[j]; square > room {
			return math.Inf(-1)
		}
	}
	return a.otherFactors(s, x, time) - square/2
}

// place sets the normal blocks' local coordinates, and reports whether x is within the atom's range.
func (a *atom) place(s *scratch, x []float64) bool {
	s.placed, s.volume = nil, 0
	for i := range a.normal {
		b := &a.normal[i]
		if b.kind != space.Sphere {
			s.local[b.from] = b.offset(x, a.mean)
			continue
		}
		r, stretch := b.localise(s.local, x, a.mean)
		if r > farthest {
			return false
		}
		s.distance[b.from], s.stretch[b.from] = r, stretch
		s.volume += b.volumeBound() * r * r
	}
	if len(a.heated) == 0 {
		s.placed = &a.mean[0]
	}
	return true
}

// volumeBound times r² is at least (n−1)/2·log(r/sin r), up to the farthest r.
func (b *block) volumeBound() float64 { return 0.17 * (b.dim() - 1) }

// otherFactors is the log of all but the normal's exponential: its scale, and the heat kernels.
func (a *atom) otherFactors(s *scratch, x []float64, time float64) float64 {
	sum := a.logPeak
	if time > 0 && len(a.variances) > 0 {
		sum = a.logScale + a.growth*time - a.logDeterminant(time)/2
	}
	for _, b := range a.normal {
		if b.kind != space.Sphere {
			continue
		}
		if r := s.distance[b.from]; r > 0.15 {
			sum += (b.dim() - 1) / 2 * math.Log(s.stretch[b.from])
		} else {
			sum += (b.dim() - 1) / 2 * r * r * (1./6 + r*r/180)
		}
	}
	s.curving = 0
	// The circles' series are multiplied, to take one log.
	product := 1.0
	for i := range a.heated {
		b := &a.heated[i]
		if b.kind != space.Torus || a.times[i]+time < seriesFrom {
			logDensity, laplacian := b.heat(b.of(s.gradient), b.of(x), b.of(a.mean), a.times[i]+time)
			sum, s.curving = sum+logDensity, s.curving+laplacian
			continue
		}
		density, slope, bend := circleSeries(s.turns[b.from]*a.turns[i], s.decay*a.decays[i])
		s.gradient[b.from], s.curving = slope, s.curving+bend
		if product *= density; product < 1e-200 {
			sum, product = sum+math.Log(product), 1
		}
	}
	if product != 1 {
		sum += math.Log(product)
	}
	return sum
}

// differentiate completes s.gradient, after logDensity.
func (a *atom) differentiate(s *scratch, x []float64) {
	for _, b := range a.normal {
		clear(b.of(s.gradient))
	}
	for j := range a.variances {
		for i, value := range a.axis(j) {
			s.gradient[i] -= s.pulls[j] * value
		}
	}
	for _, b := range a.normal {
		if b.kind != space.Sphere {
			continue
		}
		gradient, mean, r, stretch := b.of(s.gradient), b.of(a.mean), s.distance[b.from], s.stretch[b.from]
		cotangent, sine := bends(r, stretch)
		outward, half := floats.Dot(gradient, b.of(s.local)), (b.dim()-1)/2
		for i := range gradient {
			gradient[i] = stretch * (gradient[i] - cotangent*(outward+half)*mean[i])
		}
		// The Laplacian's first-order term in polar coordinates, and Δ of the factor in r/sin r.
		s.curving += half * (sine - 2*outward*(cotangent+sine) + 2*half*cotangent*(1-cotangent*r*r))
		b.project(s.gradient, x)
	}
	for _, b := range a.heated {
		b.project(s.gradient, x)
	}
}

// project makes v tangent to the block at x.
func (b block) project(v, x []float64) {
	if b.kind == space.Sphere {
		floats.AddScaled(b.of(v), -floats.Dot(b.of(v), b.of(x)), b.of(x))
	}
}

// laplacian is Δ log q, after differentiate. On a sphere, the coordinates stretch lengths across
// the way from the mean, and not along it.
func (a *atom) laplacian(s *scratch, time float64) float64 {
	sum := s.curving
	for _, variance := range a.variances {
		sum -= 1 / (variance + time)
	}
	for _, b := range a.normal {
		if b.kind != space.Sphere {
			continue
		}
		stretch := s.stretch[b.from]
		_, sine := bends(s.distance[b.from], stretch)
		for j, variance := range a.variances {
			var square, along float64
			for i, value := range b.of(a.axis(j)) {
				square, along = square+value*value, along+value*s.local[b.from+i]
			}
			sum -= ((stretch*stretch-1)*square - sine*along*along) / (variance + time)
		}
	}
	return sum
}
