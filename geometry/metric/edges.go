package metric

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

const (
	// Whole-number points that fill this share of the grid of their values are a cloud.
	denseShare = 0.25
	// So are those of which this share have equal coordinates.
	loopShare = 0.1
)

// GraphOf is the undirected graph of a list of edges. Each row holds two nodes, as whole numbers, and may hold the
// edge's length, which is otherwise 1. The nodes are numbered as they first appear. Of several edges between two
// nodes the shortest is kept, and an edge from a node to itself is not.
func GraphOf(edges cloud.Cloud) (Graph, error) {
	if edges.Dim != 2 && edges.Dim != 3 {
		return nil, errors.New("an edge is two nodes, and perhaps a length; pick those with --columns")
	}
	var b builder[float64]
	for i := range edges.Len() {
		row, length := edges.At(i), 1.0
		if edges.Dim == 3 {
			length = row[2]
		}
		if row[0] != math.Trunc(row[0]) || row[1] != math.Trunc(row[1]) {
			return nil, fmt.Errorf("edge %d joins %g and %g; nodes are whole numbers", i+1, row[0], row[1])
		}
		if err := b.add(row[0], row[1], length); err != nil {
			return nil, fmt.Errorf("edge %d: %w", i+1, err)
		}
	}
	return b.finish(), nil
}

// A builder gathers edges between named nodes.
type builder[Name comparable] struct {
	graph          Graph
	names          []Name
	numbers        map[Name]int
	loops, repeats int
}

func (b *builder[Name]) number(name Name) int {
	number, known := b.numbers[name]
	if !known {
		if b.numbers == nil {
			b.numbers = map[Name]int{}
		}
		number = len(b.names)
		b.numbers[name], b.names, b.graph = number, append(b.names, name), append(b.graph, nil)
	}
	return number
}

func (b *builder[Name]) add(from, to Name, length float64) error {
	first, second := b.number(from), b.number(to)
	switch {
	case first == second:
		b.loops++
	case !(length > 0) || math.IsInf(length, 0):
		return fmt.Errorf("the length is %g; lengths are finite and above 0", length)
	default:
		b.graph.link(first, second, length)
	}
	return nil
}

// finish drops and counts the repeated edges.
func (b *builder[Name]) finish() Graph {
	b.graph.sort()
	seenFrom := slices.Repeat([]int{-1}, len(b.graph))
	for i, list := range b.graph {
		b.graph[i] = slices.DeleteFunc(list, func(e neighbours.Neighbour) bool {
			isRepeat := seenFrom[e.Index] == i
			seenFrom[e.Index] = i
			if isRepeat && e.Index < i {
				b.repeats++
			}
			return isRepeat
		})
	}
	return b.graph
}

// IsEdgeList reports whether a table's numbers alone show it to be the edges of a graph, and not
// points with whole coordinates. Its pairs are sparse, few join a node to itself, and they hold
// together all the nodes, or else those are numbered without a gap.
func IsEdgeList(table cloud.Cloud) bool {
	g, err := GraphOf(table)
	if err != nil {
		return false
	}
	starts, ends := map[float64]bool{}, map[float64]bool{}
	first, last, loops, rows := math.Inf(1), math.Inf(-1), 0.0, float64(table.Len())
	for i := range table.Len() {
		from, to := table.At(i)[0], table.At(i)[1]
		if from == to {
			loops++
		}
		starts[from], ends[to] = true, true
		first, last = min(first, from, to), max(last, from, to)
	}
	if first < 0 || loops > loopShare*rows || rows > denseShare*float64(len(starts))*float64(len(ends)) {
		return false
	}
	held, nodes := float64(len(g.LargestPiece())), float64(len(g))
	return held == nodes || last-first+1 == nodes
}
