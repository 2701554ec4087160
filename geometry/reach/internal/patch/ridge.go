package patch

import (
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// A ridge is rough across and smooth along. One roughness for both directions is an average that
// blunts it, so a surface's prior may be stretched: the deviation of the term uᵃvᵇ is multiplied by
// stretch^(a−b). That leaves the prior's determinant as it was.
const (
	stretchStep, mostStretch = 1.25, 2.5
	// stretchCost is the fall in deviance that each step must bring.
	stretchCost = 1.5
)

// stretchFactor multiplies the prior variance of a term.
func (p *Patch) stretchFactor(t *term) float64 {
	if p.stretch == 1 || t.degree <= 2 {
		return 1
	}
	return math.Pow(p.stretch, 2*(float64(t.powers[0])-float64(t.powers[1])))
}

// fitStretch stretches the prior while the points favour that, and returns the likeliest roughness.
func (f *Fitter) fitStretch(p *Patch, roughness float64) float64 {
	best, stretch := f.deviance(p, roughness), p.stretch
	for p.stretch *= stretchStep; p.stretch < mostStretch; p.stretch *= stretchStep {
		next := f.likeliestRoughness(p, roughness/math.Sqrt(stretchStep))
		deviance := f.deviance(p, next)
		if !(deviance < best-stretchCost) {
			break
		}
		best, stretch, roughness = deviance, p.stretch, next
	}
	p.stretch = stretch
	return roughness
}

// RidgeFrame is the tangent frame of a surface at U whose first axis bends most.
func (j *Jet) RidgeFrame() Frame {
	j.Bend().Curvature(nil)
	axes := cloud.New(2, len(j.Point))
	kernel.Combine(axes.At(0), j.direction, j.Tangents.Coords, axes.Dim)
	kernel.Combine(axes.At(1), []float64{-j.direction[1], j.direction[0]}, j.Tangents.Coords, axes.Dim)
	return NewFrame(j.Point, axes)
}
