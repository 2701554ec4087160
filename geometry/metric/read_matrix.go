package metric

import (
	"math"
	"slices"
	"strconv"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

// setMatrix reports whether the table is a matrix, perhaps with labels in its first column, or numbers for
// labels in its first row.
func (d *Data) setMatrix(table *pointfile.Table, insist bool) (isMatrix bool, err error) {
	for _, labels := range [][2]int{{0, 0}, {0, 1}, {1, 0}, {1, 1}} {
		top, left := labels[0], labels[1]
		n := table.Points.Dim - left
		if n < 2 || table.Points.Len() != n+top {
			continue
		}
		entries := table.Points.Slice(top, top+n)
		if left > 0 {
			entries = cloud.New(n, n)
			for i := range n {
				copy(entries.At(i), table.Points.At(top + i)[left:])
			}
		}
		gap := slices.IndexFunc(entries.Coords, math.IsNaN)
		if gap >= 0 && (insist || entries.At(0)[0] == 0 && entries.At(n - 1)[n-1] == 0) {
			return true, table.CellError(top+gap/n, left+gap%n, "a distance is missing; write every one, or zeros in one half of the matrix")
		}
		if gap >= 0 || !insist && !IsMatrix(entries) {
			continue
		}
		for i := range n {
			d.Names = append(d.Names, labelOf(table, top, left, i))
		}
		d.Kind = OfMatrix
		d.Matrix, err = NewMatrix(entries)
		if err != nil {
			return true, err
		}
		if g, isAdjacency := d.Matrix.asAdjacency(); isAdjacency {
			d.note("taking the matrix as a graph's: 0 is no edge, and any other entry is an edge's length")
			d.Kind, d.Graph, d.Matrix = OfGraph, g, Matrix{}
		}
		return true, nil
	}
	if insist {
		_, err = NewMatrix(table.Points)
	}
	return insist, err
}

func labelOf(table *pointfile.Table, top, left, i int) string {
	switch {
	case left > 0:
		return table.Text(top+i, 0)
	case top > 0:
		return table.Text(0, i)
	case table.Columns != nil:
		return table.Columns[i]
	}
	return strconv.Itoa(i + 1)
}
