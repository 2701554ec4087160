package metric

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/parallel"
)

// matrixSlack is the share of the largest entry that rounding may leave on a matrix's diagonal, or
// between its halves.
const matrixSlack = 1e-3

// IsMatrix reports whether a table is meant as a distance matrix: it is square, with an empty diagonal
// and no negative entry. NewMatrix checks the rest.
func IsMatrix(table cloud.Cloud) bool {
	if table.Len() != table.Dim || table.Dim == 0 {
		return false
	}
	slack := matrixSlack * floats.Max(table.Coords)
	for i := range table.Len() {
		if table.At(i)[i] > slack {
			return false
		}
	}
	return floats.Min(table.Coords) >= -slack
}

// A Matrix is a table whose row i holds the distances from point i.
type Matrix struct{ table cloud.Cloud }

// NewMatrix checks a table, and keeps it without a copy. If one half of it is all zeros, the other half is used.
func NewMatrix(table cloud.Cloud) (Matrix, error) {
	if n := table.Len(); n != table.Dim || n == 0 {
		return Matrix{}, fmt.Errorf("a distance matrix is square, and this has %d rows of %d numbers", n, table.Dim)
	}
	return Matrix{table}, checkEntries(table)
}

// Len implements Metric.
func (m Matrix) Len() int { return m.table.Dim }

// At is the distance between two points.
func (m Matrix) At(i, j int) float64 {
	if i == j {
		return 0
	}
	return max(m.table.At(i)[j], m.table.At(j)[i], 0)
}

// From implements Metric.
func (m Matrix) From(dst []float64, i int) {
	for j := range dst {
		dst[j] = m.At(i, j)
	}
}

// Nearest implements Metric.
func (m Matrix) Nearest(ctx context.Context, count int) (Graph, error) {
	lists := make(Graph, m.Len())
	err := parallel.For(ctx, len(lists), listsAtOnce, func(_, from, to int) {
		all := make([]neighbours.Neighbour, len(lists))
		for i := from; i < to; i++ {
			for j := range all {
				all[j] = neighbours.Neighbour{Index: j, Distance: m.At(i, j)}
			}
			neighbours.Sort(all)
			lists[i] = othersThan(i, all, count)
		}
	})
	return lists, err
}

// asAdjacency is the graph that the entries above 0 give, if they cannot be distances.
// Two points at a distance of 0 have the same row, and two nodes without an edge seldom do.
func (m Matrix) asAdjacency() (g Graph, ok bool) {
	n := m.Len()
	var zeros, broken int
	row, other := make([]float64, n), make([]float64, n)
	for i := range n {
		m.From(row, i)
		for j, d := range row {
			if d > 0 || j == i {
				continue
			}
			zeros++
			m.From(other, j)
			if floats.Distance(row, other, math.Inf(1)) > slices.Max(row)/2 {
				broken++
			}
			break
		}
	}
	if 2*broken <= zeros {
		return nil, false
	}
	g = make(Graph, n)
	for i := range n {
		for j := range i {
			if length := m.At(i, j); length > 0 {
				g.link(i, j, length)
			}
		}
	}
	g.sort()
	return g, true
}

func checkEntries(table cloud.Cloud) error {
	slack := matrixSlack * floats.Max(table.Coords)
	var lower, upper bool
	var asymmetry error
	for i := range table.Len() {
		for j, d := range table.At(i) {
			switch mirrored := table.At(j)[i]; {
			case math.IsNaN(d) || math.IsInf(d, 0) || d < -slack:
				return fmt.Errorf("row %d, column %d holds %g; distances are finite and not negative", i+1, j+1, d)
			case i == j && d > slack:
				return fmt.Errorf("row %d, column %d holds %g; a point's distance from itself is 0", i+1, j+1, d)
			case asymmetry == nil && math.Abs(d-mirrored) > slack:
				asymmetry = fmt.Errorf("row %d, column %d holds %g, but row %d, column %d holds %g; make the distances symmetric", i+1, j+1, d, j+1, i+1, mirrored)
			}
			lower, upper = lower || j < i && d != 0, upper || j > i && d != 0
		}
	}
	if lower && upper {
		return asymmetry
	}
	return nil
}
