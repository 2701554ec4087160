package conditional

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A gauge is one held column near a denoised point: it asks for a move v with low ≤ slope·v ≤ high.
type gauge struct {
	// slope has length 1, and entries for the coordinates from that one on.
	from      int
	slope     []float64
	low, high float64
}

// aimAt takes the changes that the column needs, and brings them and the slope to standard units.
func (g *gauge) aimAt(low, high float64) {
	length := floats.Norm(g.slope, 2)
	if !(length > 0) {
		return
	}
	floats.Scale(1/length, g.slope)
	g.low, g.high = low/length, high/length
}

func (g *gauge) of(v []float64) []float64 { return v[g.from:][:len(g.slope)] }

func (g *gauge) read(v []float64) float64 { return floats.Dot(g.slope, g.of(v)) }

// miss is the change that the column still needs after a move.
func (g *gauge) miss(move []float64) float64 {
	done := g.read(move)
	return min(max(done, g.low), g.high) - done
}

// A filter conditions the Gaussian of one clean point. Its variances are in units of σ².
type filter struct {
	sigma float64
	// The first so many gauges are of values.
	values int
	gauges []gauge
	// move leads from the denoised point to the conditioned mean, and misfit sums its squared standard scores.
	move   []float64
	misfit float64
	probes []probe
}

// A probe is a direction in which the Gaussian has been conditioned, with its covariance times that direction.
type probe struct {
	direction, gain []float64
	// The variance along the direction lost this share.
	variance, lost float64
	// low and high bound direction·move.
	low, high float64
}

// aim chooses the next probe, and writes the step that measures it. For fixed columns that is the sum of their misses.
func (f *filter) aim(nudge []float64, place int) {
	p := probe{direction: make([]float64, len(nudge))}
	if place >= f.values {
		g := &f.gauges[place]
		copy(g.of(p.direction), g.slope)
		p.low, p.high = g.low, g.high
	} else {
		for _, g := range f.gauges[:f.values] {
			miss := g.miss(f.move)
			floats.AddScaled(g.of(p.direction), miss, g.slope)
			p.low += miss * g.low
		}
		// Misses that cancel, or that are all but gone, leave no direction.
		length := max(floats.Norm(p.direction, 2), 1e-9*f.sigma)
		floats.Scale(1/length, p.direction)
		p.low /= length
		p.high = p.low
	}
	floats.ScaleTo(nudge, probeLength*f.sigma, p.direction)
	f.probes = append(f.probes, p)
}

// update takes the change that the nudge made to the denoised point, and conditions on the probe.
func (f *filter) update(change []float64, place int, stream *rand.Rand) {
	p := &f.probes[len(f.probes)-1]
	p.gain = floats.ScaleTo(change, 1/(probeLength*f.sigma), change)
	for _, earlier := range f.probes[:len(f.probes)-1] {
		floats.AddScaled(p.gain, -earlier.lost*floats.Dot(earlier.direction, p.gain)/earlier.variance, earlier.gain)
	}
	p.variance = max(floats.Dot(p.direction, p.gain), floats.Dot(p.gain, p.gain)/mostVariance, leastVariance)
	spread, done := f.sigma*math.Sqrt(p.variance), floats.Dot(p.direction, f.move)
	allowed := truncated{(p.low - done) / spread, (p.high - done) / spread}
	score, left := allowed.moments()
	if stream != nil && place >= f.values {
		score, left = allowed.quantile(stream.Float64()), 0
	}
	p.lost, f.misfit = 1-left, f.misfit+score*score
	score = min(max(score, -f.limit()), f.limit())
	floats.AddScaled(f.move, score*spread/p.variance, p.gain)
}

func (f *filter) limit() float64 { return mostScore + math.Sqrt(float64(len(f.gauges))) }

// conclude adds the move to the offset, with a straight step over what it still misses, and reports whether
// the model could have gone there.
func (f *filter) conclude(offset []float64) (arrived bool) {
	for _, g := range f.gauges {
		miss := g.miss(f.move)
		floats.AddScaled(g.of(f.move), miss, g.slope)
		score := miss / (missSpread * f.sigma)
		f.misfit += score * score
	}
	floats.Add(offset, f.move)
	return f.misfit < f.limit()*f.limit()
}
