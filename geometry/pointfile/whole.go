package pointfile

import (
	"math"
	"regexp"
	"slices"

	"github.com/tubular/tubular/geometry/internal/columnname"
)

const (
	// mostClasses is the most values that a column of labels holds, and leastClassSize the fewest
	// rows, on average, that show each to be repeated on purpose.
	mostClasses, leastClassSize = 20, 5
	// mostScanColumns holds a position, an intensity, four channels of colour, a normal and a few more.
	mostScanColumns = 14
	// mostGridAxes is the most whole-number columns that are tried as the axes of a grid.
	mostGridAxes = 4
)

// axisName matches the Meaning of a name that is a coordinate's, whatever its column holds.
var axisName = regexp.MustCompile(`^((pos|position|coord|grid|voxel|pixel|[ipv])?[xyz]|[ijkuvwt]|row|col|column|slice|layer|lat|lon|depth|height|time)$`)

// withoutWholeLabels leaves out the columns of whole numbers that describe points and do not place
// them. kept holds the table's coordinates as indices of the collector's stored columns. In a table
// of whole numbers only, such as pixels or voxels, a label's steps are no wider than the others', and all stay.
func (c *collector) withoutWholeLabels(table *Table, kept []int) *Table {
	var whole []int
	for j, k := range kept {
		if !c.tallies[k].fractional {
			whole = append(whole, j)
		}
	}
	// A square table may be a matrix of distances, which needs every column, as a list of edges does.
	if len(whole) == 0 || len(whole) == len(kept) || c.rows == len(kept) || NamesEdges(table.Columns) || c.vectorEnd > 0 {
		return table
	}
	dropped, reason := table.scanAttributes(whole), ScanAttribute
	if dropped == nil {
		dropped, reason = table.classColumns(whole), FewWholes
	}
	if dropped == nil {
		return table
	}
	narrow := *table
	narrow.unabridged, narrow.LeftOut = table, slices.Clone(table.LeftOut)
	for _, j := range dropped {
		c.reasons[kept[j]] = reason
		narrow.LeftOut = append(narrow.LeftOut, Omission{"column " + table.Used[j], reason})
	}
	narrow.take(slices.DeleteFunc(firstColumns(len(kept)), func(j int) bool { return slices.Contains(dropped, j) }))
	return &narrow
}

// scanAttributes gives the columns after a position, in a table without names where three of them
// in a row hold the levels of a colour, in 8 or 16 bits.
func (t *Table) scanAttributes(whole []int) []int {
	const position, channels = 3, 3
	if t.Columns != nil || t.Points.Dim > mostScanColumns || whole[0] < position-1 {
		return nil
	}
	run := 0
	for j := position; j < t.Points.Dim && run < channels; j++ {
		run++
		if !slices.Contains(whole, j) || !t.liesWithin(j, 0, math.MaxUint16) {
			run = 0
		}
	}
	if run < channels || t.endsInRotation(whole) {
		return nil
	}
	return firstColumns(t.Points.Dim)[position:]
}

// endsInRotation reports whether every row ends in fractions that are together as large as a
// quaternion's or a rotation matrix's. Those of a robot on a floor have runs of zeros, which are no colour.
func (t *Table) endsInRotation(whole []int) bool {
	const rounding = 0.02
	dim := t.Points.Dim
	cells, square := 4, 1.0
	if dim > 8 {
		cells, square = 9, 3
	}
	if dim < cells || slices.Contains(whole, dim-cells) && slices.Contains(whole, dim-1) {
		return false
	}
	for i := range t.Points.Len() {
		var sum float64
		for _, value := range t.Points.At(i)[dim-cells:] {
			sum += value * value
		}
		if math.Abs(sum/square-1) > rounding {
			return false
		}
	}
	return true
}

// classColumns gives those of the whole columns that number a few classes.
func (t *Table) classColumns(whole []int) []int {
	if t.Columns == nil {
		// With no name to go by, a label is the one whole column, at either end, and counts from about 0.
		j, dim := whole[0], t.Points.Dim
		if len(whole) > 1 || dim < 3 || (j != 0 && j != dim-1) || !t.liesWithin(j, -1, mostClasses) {
			return nil
		}
	}
	// Names such as pixel1 and pixel2 are of one kind.
	stems := map[string]int{}
	for _, name := range t.Columns {
		stems[columnname.Stem(meaning(name))]++
	}
	var classes []int
	for _, j := range whole {
		if t.Columns != nil {
			if name := meaning(t.Columns[j]); axisName.MatchString(name) || stems[columnname.Stem(name)] > 1 {
				continue
			}
		}
		if count := t.distinct(j, mostClasses); count > 1 && count <= min(mostClasses, t.Points.Len()/leastClassSize) {
			classes = append(classes, j)
		}
	}
	if classes == nil || t.isGrid(whole) {
		return nil
	}
	return classes
}

// isGrid reports whether the columns take each combination of their values once, as the two
// indices of a map of heights do.
func (t *Table) isGrid(columns []int) bool {
	rows := t.Points.Len()
	if len(columns) < 2 || len(columns) > mostGridAxes {
		return false
	}
	cells := 1
	for _, j := range columns {
		cells = min(cells*t.distinct(j, rows/cells), rows+1)
	}
	return cells == rows
}

// distinct counts a column's values, and stops once it is past most.
func (t *Table) distinct(j, most int) int {
	seen := map[float64]bool{}
	for at := j; at < len(t.Points.Coords) && len(seen) <= most; at += t.Points.Dim {
		if value := t.Points.Coords[at]; !seen[value] && !math.IsNaN(value) {
			seen[value] = true
		}
	}
	return len(seen)
}

func (t *Table) liesWithin(j int, low, high float64) bool {
	for at := j; at < len(t.Points.Coords); at += t.Points.Dim {
		if value := t.Points.Coords[at]; value < low || value > high {
			return false
		}
	}
	return true
}
