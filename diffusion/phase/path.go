package phase

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/shape"
)

// A path is one particle's forward process, θ·(clean + σ·noise) in model units.
type path struct {
	*watch
	clean, noise []float64
	// point and foot are scratch.
	point, foot []float64
	// These are the dot products of clean and noise.
	cleanClean, cleanNoise, noiseNoise float64
}

func newPath(w *watch, clean, noise, point, foot []float64) path {
	return path{w, clean, noise, point, foot, floats.Dot(clean, clean), floats.Dot(clean, noise), floats.Dot(noise, noise)}
}

// settle finds whether the path is outside the tube at each step from first to last. Asking the shape is slow, so
// each answer serves for all the neighbouring steps that it proves, and the rest are bisected.
func (p *path) settle(tube shape.Component, outside []bool, first, last int) {
	if first > last {
		return
	}
	// Paths leave the tube early, so the geometric mean halves the work better than the middle does.
	step := int(math.Sqrt(float64(first * last)))
	floats.AddScaledTo(p.point, p.clean, p.sigmas[step], p.noise)
	p.toData(p.point, p.thetas[step], p.point)
	beyond := tube.Nearest(p.foot, p.point) - tube.Radius
	// The tube holds the whole ball round a foot, and none of the ball round a point that is beyond it.
	centre, radius := p.foot, tube.Radius
	if beyond > 0 {
		centre, radius = p.point, beyond
	}
	from, to := p.stayIn(centre, radius, step, first, last)
	for known := from; known <= to; known++ {
		outside[known] = beyond > 0
	}
	p.settle(tube, outside, first, from-1)
	p.settle(tube, outside, to+1, last)
}

// stayIn finds the run of steps round one, and within first and last, over which the path stays in a ball in the data's units.
func (p *path) stayIn(centre []float64, radius float64, step, first, last int) (from, to int) {
	// roundingMargin covers the cancellation in the squared distance, as a share of its terms.
	const roundingMargin = 1e-14
	var toClean, toNoise, squared float64
	for j, v := range centre {
		v = (v - p.Center[j]) / p.Scale
		toClean += v * p.clean[j]
		toNoise += v * p.noise[j]
		squared += v * v
	}
	radius /= p.Scale
	limit := radius*radius - squared - roundingMargin*(squared+p.cleanClean+p.noiseNoise)
	sigmas, thetas := p.sigmas, p.thetas
	cleanClean, cleanNoise, noiseNoise := p.cleanClean, p.cleanNoise, p.noiseNoise
	furthest := func(end, direction int) int {
		for at := step; at != end; at += direction {
			sigma, theta := sigmas[at+direction], thetas[at+direction]
			length := cleanClean + sigma*(2*cleanNoise+sigma*noiseNoise)
			if theta*(theta*length-2*(toClean+sigma*toNoise)) >= limit {
				return at
			}
		}
		return end
	}
	return furthest(first, -1), furthest(last, 1)
}
