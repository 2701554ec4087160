package metric

import (
	"context"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

const (
	// MinCloudPoints is the fewest distinct points whose neighbours trace a shape.
	MinCloudPoints = 100
	// Shortcuts is the most neighbours that a point of a cloud is joined to.
	Shortcuts = 60
	// shortcutSteps is the most steps in the sparse graph that a shortcut may skip.
	shortcutSteps = 5
)

// Connect returns the graph of the fewest of the nearest neighbours that holds so many points together,
// or else of the most that it tries, and the points of its largest piece.
func Connect(nearest Graph, points int) (g Graph, members []int) {
	for k := 6; k <= Shortcuts/2 && len(members) < points; k += 2 {
		g = nearest.Join(func(_, rank int) bool { return rank < k })
		members = g.LargestPiece()
	}
	return g, members
}

// WithShortcuts joins each point to those of its count nearest that are a few steps away in g.
// Long edges straighten a path's zig-zag; the few steps keep them from jumping to another sheet.
func (g Graph) WithShortcuts(nearest Graph, count int) Graph {
	reachedFrom := slices.Repeat([]int{-1}, len(g))
	return nearest.Join(func(i, rank int) bool {
		if rank == 0 {
			wanted := nearest[i][:min(count, len(nearest[i]))]
			isMissed := func(to neighbours.Neighbour) bool { return reachedFrom[to.Index] != i }
			// In many dimensions, the full number of steps would cross the whole cloud.
			g.spread(i, reachedFrom, func(steps int) bool { return steps < shortcutSteps && slices.ContainsFunc(wanted, isMissed) })
		}
		return rank < count && reachedFrom[nearest[i][rank].Index] == i
	})
}

// AlongCloud is the graph whose shortest paths run along the shape that a cloud samples.
// It is nil where the points are too few for that, or fall into pieces.
func AlongCloud(ctx context.Context, points cloud.Cloud) (Graph, error) {
	// Copies of a point would use up each other's edges.
	order := make([]int, points.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return slices.Compare(points.At(i), points.At(j)) })
	var distinct []int
	var copies [][2]int
	for k, i := range order {
		if k > 0 && slices.Equal(points.At(i), points.At(order[k-1])) {
			copies = append(copies, [2]int{len(distinct) - 1, i})
		} else {
			distinct = append(distinct, i)
		}
	}
	n := len(distinct)
	if n < MinCloudPoints {
		return nil, nil
	}
	nearest, err := Straight{points.Pick(distinct)}.Nearest(ctx, Shortcuts)
	if err != nil {
		return nil, err
	}
	sparse, members := Connect(nearest, n)
	if len(members) < n {
		return nil, nil
	}
	g := make(Graph, points.Len())
	for k, list := range sparse.WithShortcuts(nearest, min(Shortcuts, n/5)) {
		for e := range list {
			list[e].Index = distinct[list[e].Index]
		}
		g[distinct[k]] = list
	}
	for _, pair := range copies {
		g.link(distinct[pair[0]], pair[1], 0)
	}
	g.sort()
	return g, ctx.Err()
}
