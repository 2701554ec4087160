package metric

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/pointfile"
)

var lengthName = regexp.MustCompile(`(?i)^(edge[ _]?)?(length|weight|distance|dist|cost)\b`)

// setEdges reads a table whose first two columns name the ends of edges.
func (d *Data) setEdges(table *pointfile.Table) error {
	if table.Points.Dim < 2 {
		return errors.New("an edge is two nodes, and perhaps a length; pick those with --columns")
	}
	for _, omission := range table.LeftOut {
		d.note("left out %s (%s)", omission.Part, omission.Reason)
	}
	lengths, err := d.lengthColumn(table)
	if err != nil {
		return err
	}
	var b builder[string]
	for i := range table.Points.Len() {
		row, length := table.Points.At(i), 1.0
		for j := range 2 {
			if table.Text(i, j) == "" {
				return table.CellError(i, j, "a node is missing")
			}
		}
		if lengths >= 0 {
			length = row[lengths]
		}
		if math.IsNaN(length) {
			return table.NotANumber(i, lengths)
		}
		if err := b.add(table.Text(i, 0), table.Text(i, 1), length); err != nil {
			return fmt.Errorf("%s: %w; to give every edge the length 1, add --columns 1,2", table.Where(i), err)
		}
	}
	d.Kind, d.Graph, d.Names = OfGraph, b.finish(), b.names
	if !table.HasWords(0) && !table.HasWords(1) && (hasFractions(table.Points, 0) || hasFractions(table.Points, 1)) {
		return errors.New("the first two columns hold fractions, and nodes are names or whole numbers; pick them with --columns")
	}
	if b.repeats > 0 {
		d.note("edges have no direction, and of those between the same two nodes the shortest counts; left out %d", b.repeats)
	}
	if b.loops > 0 {
		d.note("an edge from a node to itself changes no distance; left out %d", b.loops)
	}
	return nil
}

// lengthColumn is the only further column of numbers, or the one that is named as a length, or −1.
func (d *Data) lengthColumn(table *pointfile.Table) (int, error) {
	var numeric []int
	for j := 2; j < table.Points.Dim; j++ {
		for i := range table.Points.Len() {
			if text := table.Word(i, j); strings.HasPrefix(text, "{") && text != "{}" {
				return 0, table.CellError(i, j, "the edge has a dictionary of attributes; write plain lengths, as NetworkX's write_weighted_edgelist does")
			}
			if !math.IsNaN(table.Points.At(i)[j]) || pointfile.IsDressedNumber(table.Word(i, j)) {
				numeric = append(numeric, j)
				break
			}
		}
	}
	if named := slices.IndexFunc(numeric, func(j int) bool { return lengthName.MatchString(table.Name(j)) }); named >= 0 {
		numeric = numeric[named : named+1]
	}
	switch {
	case len(numeric) > 1:
		return 0, fmt.Errorf("columns %s and %s could both hold the edges' lengths; pick two nodes and perhaps a length with --columns",
			table.Name(numeric[0]), table.Name(numeric[1]))
	case len(numeric) == 1:
		d.note("taking column %s as the edges' lengths; to give every edge the length 1, add --columns 1,2", table.Name(numeric[0]))
		return numeric[0], nil
	case table.Points.Dim > 2:
		d.note("no further column holds numbers, so every edge has the length 1")
	}
	return -1, nil
}
