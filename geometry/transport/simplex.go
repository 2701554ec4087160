package transport

import (
	"context"

	"github.com/tubular/tubular/internal/kernel"
)

// blockSize is the number of arcs searched for each pivot.
const blockSize = 64

// optimise pivots on arcs whose reduced cost is below −tolerance, and says whether it found any.
// It pauses after a few pivots a node, so that the caller can clear the potentials' rounding drift.
func (t *tree) optimise(ctx context.Context, arcs []arc, tolerance float64) (moved bool) {
	blocks := (len(arcs) + blockSize - 1) / blockSize
	potential, pivots := t.potential, 0
	for b, idle := 0, 0; idle < blocks && pivots < 8*len(t.nodes); b++ {
		if b == blocks {
			b = 0
		}
		if b%256 == 0 && ctx.Err() != nil {
			break
		}
		block := arcs[b*blockSize : min((b+1)*blockSize, len(arcs))]
		best, lowest := -1, -tolerance
		for k, a := range block {
			if reduced := a.cost - potential[a.from] + potential[a.to]; reduced < lowest {
				best, lowest = k, reduced
			}
		}
		if idle++; best >= 0 {
			t.pivot(block[best])
			pivots, idle = pivots+1, 0
		}
	}
	return pivots > 0
}

// matchGreedily sends each source to its best sink, while that sink has room.
func (t *tree) matchGreedily(costs *costTable, found survey) {
	for i, least := range found.ofSource {
		j := kernel.Tag(least[0])
		a := arc{from: int32(i), to: t.sources + int32(j), cost: costs.at(i, j)}
		if t.nodes[a.to].parent == t.root && t.reducedCost(a) < 0 {
			t.pivot(a)
		}
	}
}

// interleave deals the arcs into dst so that each block draws on all parts of the list.
func interleave(dst, arcs []arc) []arc {
	dst = dst[:0]
	step := len(arcs)/blockSize + 1
	for first := range step {
		for k := first; k < len(arcs); k += step {
			dst = append(dst, arcs[k])
		}
	}
	return dst
}
