package sectional

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
)

// TableOptions say what a table's rows are. The zero value leaves that to the data.
type TableOptions struct {
	// Manifold or Angles makes the rows points of a space. Angles alone means s2 for latlon, and else a torus.
	Manifold, Angles string
	// Matrix insists on a distance matrix and Edges on a graph's edges, which NoEdges rules out.
	Matrix, Edges, NoEdges bool
	// Note, unless nil, is told what was guessed.
	Note func(text string)
}

// A TableResult adds what the rows were taken for: cloud, matrix, graph or manifold.
type TableResult struct {
	Result
	Input string `json:"input"`
}

// OfTable is OfMetric, OfMatrix, OfGraph or OfCloud, whichever suits the rows.
func OfTable(ctx context.Context, table *pointfile.Table, o TableOptions, seed uint64) (r TableResult, err error) {
	if o.Note == nil {
		o.Note = func(string) {}
	}
	rows, matrix := table.Points, withoutLabelRow(table.Points)
	switch {
	case o.Manifold != "" || o.Angles != "":
		r.Input = "manifold"
		r.Result, err = o.inSpace(ctx, table, seed)
	case o.Matrix || IsMatrix(matrix):
		r.Input = "matrix"
		r.Result, err = OfMatrix(ctx, matrix, seed)
	case o.Edges || (!o.NoEdges && holdsEdges(table)):
		r.Input = "graph"
		if !o.Edges {
			o.Note("taking the rows as the edges of a graph; if they are points, add --edges=false")
		}
		if rows.Dim == 3 && len(table.Used) == 3 {
			o.Note(fmt.Sprintf("taking column %q as the edges' lengths", table.Used[2]))
		}
		r.Result, err = OfGraph(ctx, rows, seed)
	default:
		r.Input = "cloud"
		isFractional := func(value float64) bool { return value != math.Trunc(value) }
		if !o.NoEdges && rows.Dim == 2 && !slices.ContainsFunc(rows.Coords, isFractional) {
			o.Note("taking the rows as points; if they are the edges of a graph, add --edges")
		}
		r.Result, err = OfCloud(ctx, rows, seed)
	}
	return r, err
}

// holdsEdges goes by the columns' names where those tell, and else by the numbers.
func holdsEdges(table *pointfile.Table) bool {
	if table.Columns != nil && strings.EqualFold(table.Columns[0], "x") {
		return false
	}
	return pointfile.NamesEdges(table.Columns) || IsEdgeList(table.Points)
}

// withoutLabelRow drops the first row where the rest is a distance matrix: its points may be labelled by numbers.
func withoutLabelRow(table cloud.Cloud) cloud.Cloud {
	if n := table.Len(); n == table.Dim+1 && IsMatrix(table.Slice(1, n)) {
		return table.Slice(1, n)
	}
	return table
}

func (o TableOptions) inSpace(ctx context.Context, table *pointfile.Table, seed uint64) (Result, error) {
	angles := space.Angles(strings.ToLower(o.Angles))
	s, err := space.Implied(o.Manifold, angles, table.Points.Dim)
	if err != nil {
		return Result{}, fmt.Errorf("--manifold: %w", err)
	}
	columns, err := schema.OnSpace(table, s, angles)
	if err != nil {
		return Result{}, err
	}
	for _, note := range columns.Notes(table) {
		o.Note(note)
	}
	points, err := columns.Points(table)
	if err != nil {
		return Result{}, err
	}
	return OfMetric(ctx, points.Len(), func(i, j int) float64 { return s.Distance(points.At(i), points.At(j)) }, seed)
}
