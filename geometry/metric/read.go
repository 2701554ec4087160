package metric

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

// Kind is what a file's rows were taken for.
type Kind string

// The kinds of input.
const (
	OfGraph  Kind = "graph"
	OfMatrix Kind = "matrix"
	OfCloud  Kind = "cloud"
)

// Options say what a file's rows are. The zero value leaves that to the data.
type Options struct {
	// Matrix insists on a distance matrix and Edges on a graph's edges, which NoEdges rules out.
	Matrix, Edges, NoEdges bool
	// PreferEdges takes two columns of whole numbers for edges even where they could be points.
	PreferEdges bool
	// Note, unless nil, is told what was guessed or left out.
	Note func(text string)
}

// Data is what a file holds: a Graph, a Matrix or a Cloud, as its Kind says.
type Data struct {
	Kind   Kind
	Graph  Graph
	Matrix Matrix
	Cloud  cloud.Cloud
	// Names has those of a graph's or a matrix's nodes. A matrix without labels counts from 1.
	Names []string
	// table is a cloud's, whose Names are made only on demand.
	table *pointfile.Table
	note  func(format string, args ...any)
}

// Len is the number of nodes or points.
func (d *Data) Len() int {
	if d.Kind == OfCloud {
		return d.Cloud.Len()
	}
	return len(d.Names)
}

// A Source reads one file, from its start, each time that it is called.
type Source func(pointfile.Options) (*pointfile.Table, error)

// Read finds whether a file holds a list of edges, a distance matrix or a cloud, and reads it.
func Read(source Source, o Options) (*Data, error) {
	d := &Data{note: func(format string, args ...any) {
		if o.Note != nil {
			o.Note(fmt.Sprintf(format, args...))
		}
	}}
	asEdges := pointfile.Options{Cells: true, Edges: true}
	if o.Edges && o.Matrix {
		return nil, errors.New("a list of edges is no matrix; give --edges or --matrix")
	}
	if o.Edges {
		table, err := source(asEdges)
		if err != nil {
			return nil, err
		}
		return d, d.setEdges(table)
	}
	table, failure := source(pointfile.Options{Cells: true, SkipGaps: true})
	if failure == nil {
		if isMatrix, err := d.setMatrix(table, o.Matrix); isMatrix {
			return d, err
		}
	}
	mayBeEdges := failure != nil && !errors.Is(failure, pointfile.ErrTooLarge) || failure == nil && o.mayBeEdges(table)
	if mayBeEdges && !o.NoEdges && !o.Matrix {
		if edges, err := source(asEdges); err == nil && o.holdsEdges(edges) {
			d.note("taking the rows as the edges of a graph; if they are points, add --edges=false")
			return d, d.setEdges(edges)
		}
	}
	if failure != nil {
		return nil, failure
	}
	return d, d.setCloud(table, o)
}

// mayBeEdges spares most clouds a second reading.
func (o Options) mayBeEdges(table *pointfile.Table) bool {
	return table.Points.Dim >= 2 && (pointfile.NamesEdges(table.Columns) || !hasFractions(table.Points, 0) && !hasFractions(table.Points, 1))
}

// holdsEdges goes by the columns' names where those tell, and else by the cells.
func (o Options) holdsEdges(table *pointfile.Table) bool {
	switch {
	case table.Points.Dim < 2 || table.Columns != nil && strings.EqualFold(table.Columns[0], "x"):
		return false
	case pointfile.NamesEdges(table.Columns):
		return true
	case hasFractions(table.Points, 0) || hasFractions(table.Points, 1):
		return false
	case table.HasWords(0) && table.HasWords(1):
		return sharesNames(table)
	}
	return o.PreferEdges && table.Points.Dim == 2 || IsEdgeList(table.Points) || IsEdgeList(endsOf(table))
}

func hasFractions(points cloud.Cloud, column int) bool {
	for i := range points.Len() {
		if value := points.At(i)[column]; math.Abs(value-math.Trunc(value)) > 0 {
			return true
		}
	}
	return false
}

// sharesNames tells two columns of nodes from two labels beside a point's coordinates.
func sharesNames(table *pointfile.Table) bool {
	if table.Points.Dim <= 3 {
		return true
	}
	starts := map[string]bool{}
	for i := range table.Points.Len() {
		starts[table.Text(i, 0)] = true
	}
	for i := range table.Points.Len() {
		if starts[table.Text(i, 1)] {
			return true
		}
	}
	return false
}

// endsOf is the first two columns, where the third holds words.
func endsOf(table *pointfile.Table) cloud.Cloud {
	if table.Points.Dim > 2 && table.HasWords(2) {
		return table.Pick([]int{0, 1}).Points
	}
	return cloud.Cloud{}
}

func (d *Data) setCloud(cells *pointfile.Table, o Options) error {
	table, err := cells.Coordinates()
	if err != nil {
		return err
	}
	if len(table.LeftOut) > 0 {
		d.note("%s", table.Summary())
	}
	if !o.NoEdges && table.Points.Dim == 2 && !hasFractions(table.Points, 0) && !hasFractions(table.Points, 1) {
		d.note("taking the rows as points; if they are the edges of a graph, add --edges")
	}
	d.Kind, d.Cloud, d.table = OfCloud, table.Points, table
	return nil
}
