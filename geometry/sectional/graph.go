package sectional

import (
	"container/heap"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/neighbours"
)

// graph lists each point's edges.
type graph [][]neighbours.Neighbour

// join makes an undirected graph of the edges from each point i to nearest[i][rank] that keep accepts.
func join(nearest graph, keep func(i, rank int) bool) graph {
	g := make(graph, len(nearest))
	for i, list := range nearest {
		for rank, to := range list {
			if keep(i, rank) && !slices.ContainsFunc(g[i], func(e neighbours.Neighbour) bool { return e.Index == to.Index }) {
				g[i] = append(g[i], to)
				g[to.Index] = append(g[to.Index], neighbours.Neighbour{Index: i, Distance: to.Distance})
			}
		}
	}
	return g
}

// withShortcuts joins each point to those of its count nearest that are a few steps away in g.
// Long edges straighten a path's zig-zag; the few steps keep them from jumping to another sheet.
func (g graph) withShortcuts(nearest graph, count, steps int) graph {
	reachedFrom := slices.Repeat([]int{-1}, len(g))
	return join(nearest, func(i, rank int) bool {
		if rank == 0 {
			g.spread(i, steps, reachedFrom)
		}
		return rank < count && reachedFrom[nearest[i][rank].Index] == i
	})
}

// spread sets mark to start at every point within so many steps of it, and counts them.
func (g graph) spread(start, steps int, mark []int) (count int) {
	mark[start] = start
	for front := []int{start}; len(front) > 0 && steps > 0; steps-- {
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

// largestPiece lists the points of the largest connected component.
func (g graph) largestPiece() (members []int) {
	piece := slices.Repeat([]int{-1}, len(g))
	largest, most := 0, 0
	for i := range g {
		if piece[i] < 0 {
			if size := g.spread(i, len(g), piece); size > most {
				largest, most = i, size
			}
		}
	}
	for i, start := range piece {
		if start == largest {
			members = append(members, i)
		}
	}
	return members
}

// shortestPaths is Dijkstra's algorithm.
func (g graph) shortestPaths(source int) []float64 {
	distances := slices.Repeat([]float64{math.Inf(1)}, len(g))
	distances[source] = 0
	for open := (&queue{{Index: source}}); open.Len() > 0; {
		at := heap.Pop(open).(neighbours.Neighbour)
		if at.Distance > distances[at.Index] {
			continue
		}
		for _, e := range g[at.Index] {
			if d := at.Distance + e.Distance; d < distances[e.Index] {
				distances[e.Index] = d
				heap.Push(open, neighbours.Neighbour{Index: e.Index, Distance: d})
			}
		}
	}
	return distances
}

type queue []neighbours.Neighbour

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].Distance < q[j].Distance }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(entry any)    { *q = append(*q, entry.(neighbours.Neighbour)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
