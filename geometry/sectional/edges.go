package sectional

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

const (
	// maxNodes bounds the nodes that are tried as midpoints. Paths run through all.
	maxNodes = 20_000
	// Whole-number points that fill this share of the grid of their values are a cloud.
	denseShare = 0.25
)

// IsEdgeList reports whether a table's numbers alone show it to be the edges of a graph, and not
// points with whole coordinates. Its pairs are sparse, none joins a node to itself, and they hold
// together all the nodes, or nearly all where those are numbered without a gap.
func IsEdgeList(table cloud.Cloud) bool {
	g, err := graphOf(table)
	if err != nil {
		return false
	}
	starts, ends := map[float64]bool{}, map[float64]bool{}
	first, last := math.Inf(1), math.Inf(-1)
	for i := range table.Len() {
		from, to := table.At(i)[0], table.At(i)[1]
		if from == to {
			return false
		}
		starts[from], ends[to] = true, true
		first, last = min(first, from, to), max(last, from, to)
	}
	if first < 0 || float64(table.Len()) > denseShare*float64(len(starts))*float64(len(ends)) {
		return false
	}
	held, nodes := float64(len(g.largestPiece())), float64(len(g))
	return held == nodes || last-first+1 == nodes
}

// OfGraph estimates the curvature of an undirected graph from its shortest paths. Each row of edges
// holds two nodes, as whole numbers, and may hold the edge's length, which is otherwise 1.
func OfGraph(ctx context.Context, edges cloud.Cloud, seed uint64) (Result, error) {
	g, err := graphOf(edges)
	if err != nil {
		return Result{}, err
	}
	if len(g) < minPoints {
		return unclear(len(g), "at least %d nodes are needed, and the graph has %d", minPoints, len(g)), nil
	}
	members := g.largestPiece()
	if float64(len(members)) < connectedShare*float64(len(g)) {
		return inPieces("graph", len(members), len(g)), nil
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	rng.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	c, err := chartAlong(ctx, g, members[:min(len(members), maxNodes)])
	if err != nil {
		return Result{}, err
	}
	return c.judgeExact(rng), nil
}

func graphOf(edges cloud.Cloud) (graph, error) {
	if edges.Dim != 2 && edges.Dim != 3 {
		return nil, errors.New("an edge is two nodes, and perhaps a length; pick those with --columns")
	}
	var g graph
	nodes := map[float64]int{}
	for i := range edges.Len() {
		row, length := edges.At(i), 1.0
		if edges.Dim == 3 {
			length = row[2]
		}
		if !(length > 0) || math.IsInf(length, 0) {
			return nil, fmt.Errorf("edge %d has the length %g; lengths are finite and above 0", i+1, length)
		}
		for _, name := range row[:2] {
			if name != math.Trunc(name) {
				return nil, fmt.Errorf("edge %d has the node %g; nodes are whole numbers", i+1, name)
			}
			if _, known := nodes[name]; !known {
				nodes[name], g = len(g), append(g, nil)
			}
		}
		from, to := nodes[row[0]], nodes[row[1]]
		g[from] = append(g[from], neighbours.Neighbour{Index: to, Distance: length})
		g[to] = append(g[to], neighbours.Neighbour{Index: from, Distance: length})
	}
	return g, nil
}
