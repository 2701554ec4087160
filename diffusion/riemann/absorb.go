package riemann

import (
	"context"
	"slices"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// absorbingPasses take in most of what a tenth more points can teach a mixture that is already fitted.
const absorbingPasses = 5

// WithHeldOut is the mixture after it has learned from the held-out points too, with every choice that
// they made left as it is. A correction that was trained for the first mixture does not fit this one.
func (f *Fitted) WithHeldOut(ctx context.Context) (*Mixture, error) {
	// Where a pass sees only a part of the points, more would add nothing.
	if f.source.points.Len() > 2*mostFitted {
		return f.Mixture, nil
	}
	var mixtures [][]Component
	for _, each := range f.fitters {
		components, err := each.absorb(ctx)
		if err != nil {
			return nil, err
		}
		mixtures = append(mixtures, components)
	}
	return NewMixture(f.Mixture.Space, withFactors(weighted(mixtures[0], f.jointShare), mixtures[1:]))
}

// absorb works on a copy of the fitter. It refines each member alone, so that they go on erring in different ways.
func (f fitter) absorb(ctx context.Context) (components []Component, err error) {
	f.ctx, f.pace, f.random = ctx, &pace{}, diffusion.Stream(f.options.Seed, -4)
	before := f.source
	all := cloud.Cloud{Dim: f.Width(), Coords: slices.Concat(f.points.Coords, f.heldOut.Coords)}
	if f.source, f.scales, err = f.newSource(all, f.random); err != nil {
		return nil, err
	}
	p := plan{passes: absorbingPasses, batch: all.Len()}
	if f.detailed {
		times, _, err := f.kernelTimes()
		if err != nil {
			return nil, err
		}
		f.blurBy(times, before.blurs[0].chances)
		f.smooth, f.smoothShare = before.smooth, before.smoothShare
		p.batch, p.redraw = 2*blurredPlan(f.best.size()).batch, true
	}
	for j, member := range f.best.members {
		p.size, p.start = member.size(), member.size()
		m, err := f.newBareMixture(member.components, 1)
		if err != nil {
			return nil, err
		}
		if m, err = f.refine(m, p, true); err != nil {
			return nil, err
		}
		components = append(components, weighted(m.components, f.best.shares[j])...)
	}
	return components, nil
}
