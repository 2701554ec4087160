package embedding

import (
	"context"
	"slices"

	"github.com/tubular/tubular/geometry/metric"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

// pairs holds the distances that a layout is fitted to: from every node to each of the first few, which are
// the landmarks, and between near nodes. The nodes are in random order, so any first few are a fair sample.
type pairs struct {
	nodes, landmarks int
	// table has a row for each node, and the rows lie stride apart.
	table  []float64
	stride int
	// near lists each local pair at both its ends. It is nil where every node is a landmark.
	near metric.Graph
}

// measurePairs takes the distances between the chosen points of a metric.
func measurePairs(ctx context.Context, m metric.Metric, chosen []int, landmarks int, progress func(float64)) (pairs, error) {
	p := pairs{nodes: len(chosen), landmarks: landmarks, stride: padded(landmarks)}
	p.table = make([]float64, p.nodes*p.stride)
	err := eachRow(ctx, m, chosen[:landmarks], progress, func(j int, distances []float64) {
		for i, point := range chosen {
			p.table[i*p.stride+j] = distances[point]
		}
	})
	return p, err
}

// eachRow calls use, on all cores, with the distances from each of the sources.
func eachRow(ctx context.Context, m metric.Metric, sources []int, progress func(float64), use func(k int, distances []float64)) error {
	rows := make([][]float64, parallel.Workers())
	return parallel.For(ctx, len(sources), 1, func(worker, k, _ int) {
		if rows[worker] == nil {
			rows[worker] = make([]float64, m.Len())
		}
		m.From(rows[worker], sources[k])
		use(k, rows[worker])
		if worker == 0 {
			progress(float64(k) / float64(len(sources)))
		}
	})
}

func padded(n int) int { return (n + kernel.Lanes - 1) / kernel.Lanes * kernel.Lanes }

// row holds the distances from a node to the landmarks.
func (p pairs) row(i int) []float64 { return p.table[i*p.stride:][:p.landmarks] }

// first is all pairs of the first n landmarks.
func (p pairs) first(n int) pairs {
	n = min(n, p.landmarks)
	return pairs{nodes: n, landmarks: n, table: p.table, stride: p.stride}
}

// count is the number of pairs with a landmark in them.
func (p pairs) count() int { return p.landmarks*(p.landmarks-1)/2 + (p.nodes-p.landmarks)*p.landmarks }

// eccentricities holds each node's distance from its furthest landmark. In a tree, that is its distance from the
// centre plus a constant.
func (p pairs) eccentricities() []float64 {
	furthest := make([]float64, p.nodes)
	for i := range furthest {
		furthest[i] = slices.Max(p.row(i))
	}
	return furthest
}

// divide changes the unit of length.
func (p pairs) divide(unit float64) {
	for k := range p.table {
		p.table[k] /= unit
	}
	for _, list := range p.near {
		for k := range list {
			list[k].Distance /= unit
		}
	}
}
