package embedding

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/kernel"
)

// damping is the least stiffness in any direction, as a share of a node's whole. A factor that is hardly used
// would otherwise take huge steps.
const damping = 1e-3

// measureStiffness estimates the diagonal of the Gauss–Newton matrix at the latest argument. Far out in a hyperbolic
// space, nearly all of a node's pairs pull along its ray, so that it is held far less stiffly sideways.
func (o *objective) measureStiffness(ctx context.Context) error {
	return o.eachShard(ctx, (*shard).brace)
}

// measureBending finds the stiffness of each curvature, from how its gradient changes as it is nudged.
// gradient is that at x, and the other two are scratch.
func (o *objective) measureBending(ctx context.Context, x, gradient, nudged, nudgedGradient []float64) error {
	const nudge = 1e-3
	for f := range o.parts {
		if o.parts[f].freedom == fixed {
			continue
		}
		copy(nudged, x)
		// Towards flatness, no point passes the rim.
		step := -nudge
		if o.parts[f].freedom == anySign {
			step = -math.Copysign(nudge, o.parameters(x)[f])
		}
		o.parameters(nudged)[f] += step
		if _, err := o.evaluate(ctx, nudgedGradient, nudged); err != nil {
			return err
		}
		slope := o.parameters(gradient)[f]
		// The second term keeps a step below 1 where the loss is nearly straight.
		o.curvatureStiffness[f] = math.Abs((o.parameters(nudgedGradient)[f]-slope)/step) + math.Abs(slope)
	}
	o.place(x)
	return nil
}

// brace finds the stiffness of node i.
func (s *shard) brace(i int) {
	for f := range s.parts {
		s.parts[f].radial[i], s.parts[f].sideways[i] = 0, 0
	}
	// A landmark is paired with every node, of which the other landmarks are a sample.
	weight := 1.0
	if i < s.landmarks {
		weight = float64(s.nodes) / float64(s.landmarks)
	}
	s.faceLandmarks(i, s.landmarks)
	whole := s.braceRow(i, weight)
	s.faceNear(i, func() { whole += s.braceRow(i, nearWeight) })
	for f := range s.parts {
		p := &s.parts[f]
		p.radial[i] += damping * whole
		p.sideways[i] = (p.sideways[i] + damping*whole) / float64(max(p.dim-1, 1))
		if steepness := p.steepness(); steepness*p.radii[i] > rim {
			p.radial[i] += rimSpring * float64(s.landmarks) * steepness * steepness
		}
	}
}

// braceRow adds the stiffness of the row that was last measured, and returns it for all directions together.
func (s *shard) braceRow(i int, weight float64) (whole float64) {
	// The total's place takes each pair's stiffness in its squared distance.
	for j, target := range s.targets {
		squared := max(s.total[j], shortest*shortest)
		s.total[j] = 0
		if target > 0 {
			floored := max(target, shortest)
			stiffness := weight / (floored * math.Sqrt(square(math.Sqrt(squared)-target)+square(s.softness)*floored))
			whole += stiffness
			s.total[j] = stiffness / (4 * squared)
		}
	}
	for f := range s.parts {
		p := &s.parts[f]
		cosine, perSine := 1-p.curvature*p.lift(i)[1], 1/p.sines[i]
		weights := s.weights[:p.width]
		// The squared chord's derivative in the radius is linear in the other point's lift too.
		weights[0], weights[1] = 2*p.sines[i], -2*p.curvature*p.sines[i]
		for k := 2; k < p.width; k++ {
			weights[k] = -2 * cosine * perSine * p.lift(i)[k]
		}
		rates := s.rates[:len(s.total)]
		clear(rates)
		kernel.Combine(rates, weights, s.others[f], s.stride)
		var radial, all float64
		for j, stiffness := range s.total {
			rate, squared := rates[j]*s.slopes[f][j], s.squares[f][j]
			radial += stiffness * rate * rate
			all += stiffness * 4 * squared
		}
		p.radial[i] += radial
		p.sideways[i] += max(all-radial, 0)
	}
	return whole
}

// precondition divides a gradient by the stiffness. A step sideways in the tangent space is sine(r)/r times as long in the space.
func (o *objective) precondition(dst, gradient, x []float64) {
	// Beyond this, a point near a sphere's far pole would whirl round it.
	const leastStretch = 0.1
	for f := range o.parts {
		p := &o.parts[f]
		for i, r := range p.radii {
			v, g, step := p.point(x, i), p.point(gradient, i), p.point(dst, i)
			along := dot(v, g) / (r * r)
			sideways := 1 / (p.sideways[i] * square(max(math.Abs(p.sines[i])/r, leastStretch)))
			onRay := along/p.radial[i] - along*sideways
			for k := range step {
				step[k] = onRay*v[k] + sideways*g[k]
			}
		}
		o.parameters(dst)[f] = o.parameters(gradient)[f] / max(o.curvatureStiffness[f], leastRadius)
	}
}

func square(x float64) float64 { return x * x }
