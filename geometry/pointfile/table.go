package pointfile

import (
	"fmt"
	"sort"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/mesh"
)

// Table is the points of a file, and the account of how they were read.
type Table struct {
	Points cloud.Cloud
	// Columns names the coordinates. It is nil where the file has no names.
	Columns []string
	// Faces holds the triangles of a mesh that was read with Options.Faces, or is nil.
	Faces []mesh.Face
	// Sources holds each coordinate's column in the file, counted from 0.
	Sources []int
	// Shape is the shape of one point in an IDX or .npy array, such as [28 28] for an image.
	// It is nil for other formats and where Options picked columns.
	Shape []int
	// Groups holds each point's group, counted from 0 in the order of first appearance. Points share
	// a group where their cells in Options.Group are equal, or both empty. It is nil without that option.
	Groups []int
	Account
	// Coded says that the Points are a model's rows already: a label is its index, and a time is seconds.
	Coded bool
	runs  []run
	// cells has the text of a table that was read with Options.Cells, or is nil.
	cells *collector
	// whole is the table of all cells that this one was taken from, or nil.
	whole *Table
	// origins holds each point's row in the file, or is nil where no row was left out.
	origins []int
	// holdsText is false for an array or a mesh.
	holdsText bool
	// picked says that Options.Columns chose the coordinates.
	picked bool
	// unabridged also has the columns that only their values showed to be no coordinates, or is nil.
	unabridged *Table
}

// Account says which parts of a file became coordinates.
type Account struct {
	// Format is table, json, geojson, npy, ply, off, obj, stl, gltf, pcd, idx, or a registered one such as parquet.
	Format string `json:"format"`
	// Used holds each coordinate's name, or its number in the file, from 1, where it has no name.
	Used    []string   `json:"columns_used"`
	LeftOut []Omission `json:"left_out,omitempty"`
	// GapRows counts the rows that were left out for their gaps.
	GapRows int `json:"rows_with_gaps,omitempty"`
}

// Omission is a part of a file, such as "column 4" or "line 1", that gave no coordinates.
type Omission struct {
	Part   string `json:"part"`
	Reason string `json:"reason"`
}

// run says that the points from the given one on stand on consecutive lines.
type run struct{ point, line int }

// withLine notes the line of the next point.
func withLine(runs []run, point, line int) []run {
	if last := len(runs) - 1; last >= 0 && runs[last].line-runs[last].point == line-point {
		return runs
	}
	return append(runs, run{point, line})
}

// HoldsText reports whether the table is from a file that has a place for labels and dates.
func (t *Table) HoldsText() bool { return t.holdsText }

// origin is the row of the file that became point i.
func (t *Table) origin(i int) int {
	if t.origins == nil {
		return i
	}
	return t.origins[i]
}

// line is that of one of the file's rows, or 0 in a file without lines.
func (t *Table) line(row int) int {
	next := sort.Search(len(t.runs), func(k int) bool { return t.runs[k].point > row })
	if next == 0 {
		return 0
	}
	return t.runs[next-1].line + row - t.runs[next-1].point
}

// Where names the place of point i for a message: "line 12", or "point 10" in a file without lines.
func (t *Table) Where(i int) string {
	if line := t.line(t.origin(i)); line > 0 {
		return fmt.Sprintf("line %d", line)
	}
	return fmt.Sprintf("point %d", t.origin(i)+1)
}

// Summary is one line for the user: the points, the columns used, and what was left out and why.
func (t *Table) Summary() string {
	summary := fmt.Sprintf("%d points from columns %s", t.Points.Len(), abridged(t.Used))
	if len(t.LeftOut) == 0 {
		return summary
	}
	omissions := make([]string, len(t.LeftOut))
	for i, omission := range t.LeftOut {
		omissions[i] = fmt.Sprintf("%s (%s)", omission.Part, omission.Reason)
	}
	return summary + "; left out " + abridged(omissions)
}

// abridged lists items for a message, without the middle of a long list or any control character.
func abridged(items []string) string {
	const shown = 9
	list := strings.Join(items[:min(len(items), shown)], ", ")
	if len(items) > shown {
		list = fmt.Sprintf("%s … %s (%d in all)", strings.Join(items[:shown-2], ", "), items[len(items)-1], len(items))
	}
	return printable(list)
}
