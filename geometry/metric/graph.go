package metric

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/parallel"
)

// A Graph lists each point's edges, shortest first. As a Metric it lists every edge at both its ends,
// and its distances are the lengths of shortest paths.
type Graph [][]neighbours.Neighbour

// Len implements Metric.
func (g Graph) Len() int { return len(g) }

// From implements Metric, by Dijkstra's algorithm. A point in another piece is infinitely far.
func (g Graph) From(dst []float64, source int) {
	for i := range dst {
		dst[i] = math.Inf(1)
	}
	dst[source] = 0
	for open := (queue{{Index: source}}); len(open) > 0; {
		at := open.pop()
		if at.Distance > dst[at.Index] {
			continue
		}
		for _, e := range g[at.Index] {
			d := at.Distance + e.Distance
			if d >= dst[e.Index] {
				continue
			}
			dst[e.Index] = d
			// No path leads on from a leaf.
			if len(g[e.Index]) > 1 {
				open.push(neighbours.Neighbour{Index: e.Index, Distance: d})
			}
		}
	}
}

// Nearest implements Metric.
func (g Graph) Nearest(ctx context.Context, count int) (Graph, error) {
	lists := make(Graph, len(g))
	err := parallel.For(ctx, len(g), listsAtOnce, func(_, from, to int) {
		var open queue
		var found []neighbours.Neighbour
		for i := from; i < to; i++ {
			open, found = append(open[:0], neighbours.Neighbour{Index: i}), found[:0]
			for len(open) > 0 && len(found) <= count {
				at := open.pop()
				if lacks(found, at.Index) {
					found = append(found, at)
					// A hub's longer edges cannot lead to one of the nearest.
					for _, e := range g[at.Index][:min(count, len(g[at.Index]))] {
						open.push(neighbours.Neighbour{Index: e.Index, Distance: at.Distance + e.Distance})
					}
				}
			}
			lists[i] = othersThan(i, found, count)
		}
	})
	return lists, err
}

func lacks(list []neighbours.Neighbour, point int) bool {
	return !slices.ContainsFunc(list, func(e neighbours.Neighbour) bool { return e.Index == point })
}

// Join makes an undirected graph of the edges from each point i to g[i][rank] that keep accepts.
func (g Graph) Join(keep func(i, rank int) bool) Graph {
	joined := make(Graph, len(g))
	for i, list := range g {
		for rank, to := range list {
			// The shorter list is searched, since a hub's may hold every point.
			a, b := i, to.Index
			if len(joined[a]) > len(joined[b]) {
				a, b = b, a
			}
			if keep(i, rank) && lacks(joined[a], b) {
				joined.link(i, to.Index, to.Distance)
			}
		}
	}
	joined.sort()
	return joined
}

func (g Graph) link(a, b int, length float64) {
	g[a] = append(g[a], neighbours.Neighbour{Index: b, Distance: length})
	g[b] = append(g[b], neighbours.Neighbour{Index: a, Distance: length})
}

func (g Graph) sort() {
	for _, list := range g {
		neighbours.Sort(list)
	}
}

// spread sets mark to start at the points round it, a step further while goOn says so, and counts them.
func (g Graph) spread(start int, mark []int, goOn func(steps int) bool) (count int) {
	mark[start] = start
	for steps, front := 0, []int{start}; len(front) > 0 && goOn(steps); steps++ {
		var next []int
		for _, i := range front {
			for _, e := range g[i] {
				if mark[e.Index] != start {
					mark[e.Index], next = start, append(next, e.Index)
				}
			}
		}
		front, count = next, count+len(next)
	}
	return count + 1
}

// LargestPiece lists the points of the largest connected component, in order.
func (g Graph) LargestPiece() (members []int) {
	piece := slices.Repeat([]int{-1}, len(g))
	largest, most := 0, 0
	for i := range g {
		if piece[i] >= 0 {
			continue
		}
		if size := g.spread(i, piece, func(int) bool { return true }); size > most {
			largest, most = i, size
		}
	}
	for i, start := range piece {
		if start == largest {
			members = append(members, i)
		}
	}
	return members
}

// Among is the graph of the edges between the members, which it numbers in the order given.
func (g Graph) Among(members []int) Graph {
	places := slices.Repeat([]int{-1}, len(g))
	for place, i := range members {
		places[i] = place
	}
	part := make(Graph, len(members))
	for place, i := range members {
		for _, e := range g[i] {
			if places[e.Index] >= 0 {
				part[place] = append(part[place], neighbours.Neighbour{Index: places[e.Index], Distance: e.Distance})
			}
		}
	}
	return part
}

// queue is a binary heap, nearest first. container/heap would allocate for every entry.
type queue []neighbours.Neighbour

func (q *queue) push(entry neighbours.Neighbour) {
	heap := append(*q, entry)
	at := len(heap) - 1
	for ; at > 0 && heap[(at-1)/2].Distance > entry.Distance; at = (at - 1) / 2 {
		heap[at] = heap[(at-1)/2]
	}
	heap[at], *q = entry, heap
}

func (q *queue) pop() neighbours.Neighbour {
	heap, n := *q, len(*q)-1
	first, last, at := heap[0], heap[n], 0
	for child := 1; child < n; child = 2*at + 1 {
		if child+1 < n && heap[child+1].Distance < heap[child].Distance {
			child++
		}
		if heap[child].Distance >= last.Distance {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at], *q = last, heap[:n]
	return first
}
