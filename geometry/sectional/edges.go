package sectional

import (
	"context"
	"math/rand/v2"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/metric"
)

// maxNodes bounds the nodes that are tried as midpoints. Paths run through all.
const maxNodes = 20_000

// OfGraph estimates the curvature of an undirected graph from its shortest paths. Each row of edges
// holds two nodes, as whole numbers, and may hold the edge's length, which is otherwise 1.
func OfGraph(ctx context.Context, edges cloud.Cloud, seed uint64) (Result, error) {
	g, err := metric.GraphOf(edges)
	if err != nil {
		return Result{}, err
	}
	return alongEdges(ctx, g, seed)
}

func alongEdges(ctx context.Context, g metric.Graph, seed uint64) (Result, error) {
	if len(g) < minPoints {
		return unclear(len(g), "at least %d nodes are needed, and the graph has %d", minPoints, len(g)), nil
	}
	members := g.LargestPiece()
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
