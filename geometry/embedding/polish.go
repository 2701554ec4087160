package embedding

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
)

// A node whose own distortion is stuckShare times the whole's has been caught in a false minimum.
const stuckShare = 20

// polish is fit, with a second chance for the nodes that get stuck. They start again beside their nearest sound one.
func (l *layout) polish(ctx context.Context, p pairs, stages []stage, done func()) error {
	if err := l.fit(ctx, p, stages, done); err != nil || l.distortion < exact {
		return err
	}
	stuck, again, moved := l.stuckNodes(p), l.without(), false
	for i, isStuck := range stuck {
		if !isStuck {
			continue
		}
		others := make([]neighbours.Neighbour, p.landmarks)
		for j, distance := range p.row(i) {
			others[j] = neighbours.Neighbour{Index: j, Distance: distance}
		}
		if p.near != nil {
			others = append(others, p.near[i]...)
		}
		neighbours.Sort(others)
		for _, to := range others {
			if !stuck[to.Index] {
				for _, block := range again.blocks {
					// It keeps a little of its own place, so that the two do not coincide.
					floats.Scale(jitter, block.At(i))
					floats.AddScaled(block.At(i), 1-jitter, block.At(to.Index))
				}
				moved = true
				break
			}
		}
	}
	if !moved {
		return nil
	}
	if err := again.fit(ctx, p, stages, func() {}); err != nil {
		return err
	}
	if again.distortion < l.distortion {
		*l = *again
	}
	return nil
}

func (l *layout) stuckNodes(p pairs) []bool {
	o, stuck := newObjective(p, l.factors), make([]bool, p.nodes)
	o.place(l.argument())
	s := o.shards[0]
	for i := range stuck {
		s.faceLandmarks(i, p.landmarks)
		_, distortion := kernel.Misfit(s.total, s.targets, 1, shortest)
		stuck[i] = distortion/float64(p.landmarks) > stuckShare*l.distortion
	}
	return stuck
}
