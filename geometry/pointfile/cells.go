package pointfile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	// mostTextBytes lets the end of any cell, on a line of any length, fit in 32 bits.
	mostTextBytes = math.MaxInt32 - 2*maxLineBytes
	// exactDigits is the length of the whole numbers that a float64 always holds.
	exactDigits = 15
)

// texts holds some of a column's cells end to end. A column of plain numbers takes no room.
type texts struct {
	all  strings.Builder
	ends []uint32
}

// add keeps the cell of a row below those so far, and returns the bytes that it took.
func (t *texts) add(row int, cell string) int {
	before := len(t.ends)
	for len(t.ends) < row {
		t.ends = append(t.ends, uint32(t.all.Len()))
	}
	t.all.WriteString(cell)
	t.ends = append(t.ends, uint32(t.all.Len()))
	return len(cell) + 4*(len(t.ends)-before)
}

func (t *texts) at(row int) string {
	switch {
	case row >= len(t.ends):
		return ""
	case row == 0:
		return t.all.String()[:t.ends[0]]
	}
	return t.all.String()[t.ends[row-1]:t.ends[row]]
}

// note tallies a cell of a row, in stored column k, and returns its number, or NaN.
func (c *collector) note(row, k int, cell string, value float64, kind cellKind) float64 {
	tally := &c.tallies[k]
	tally.add(row, cell, value, kind)
	// Among words, 1.10 is not 1.1.
	if c.texts != nil && cell != "" && (!kind.isNumber() || tally.texts > 0 || kind == wholeCell && isCode(cell)) {
		if c.table.Format == "table" {
			cell = unguardedText(cell)
		}
		c.textBytes += c.texts[c.wanted[k]].add(row, cell)
	}
	if !kind.isNumber() {
		return math.NaN()
	}
	return value
}

// checkText lets the text that is kept take as much room as the numbers may.
func (c *collector) checkText() error {
	kept, most := c.textBytes, 8*min(c.options.MaxValues, mostTextBytes/8)
	if c.written != nil {
		kept = max(kept, c.written.text.Len())
	}
	if kept > most {
		return fmt.Errorf("%w: the limit is %d bytes of text; use fewer rows or columns", ErrTooLarge, most)
	}
	return nil
}

// isCode reports whether a whole number has digits that its value loses, as 02134 has.
func isCode(cell string) bool { return len(cell) > exactDigits || len(cell) > 1 && cell[0] == '0' }

// noteGaps tallies the NaNs in the next rows of a binary file, and refuses infinite numbers.
func (c *collector) noteGaps(points []float64) error {
	for at, value := range points {
		k, row := at%len(c.wanted), c.rows+at/len(c.wanted)
		if math.IsInf(value, 0) {
			return c.cellError(k, row, fmt.Sprint(value))
		}
		if math.IsNaN(value) {
			c.tallies[k].add(row, "NaN", 0, missingCell)
		}
	}
	return nil
}

// repeatsFirstCell reports whether a word such as "average" is a label that earlier rows begin with too.
func (c *collector) repeatsFirstCell(word string) bool {
	if c.texts == nil {
		return false
	}
	for row := range c.rows - 1 {
		if c.texts[0].at(row) == word {
			return true
		}
	}
	return false
}

// HasCells reports whether the table was read with Options.Cells, and its numbers are still the file's.
func (t *Table) HasCells() bool { return t.cells != nil }

// Word is the text of row i in column j where its number does not say it all: a label, a date, a word for
// a gap, or a code such as 02134. Otherwise it is empty, as it always is without Options.Cells.
func (t *Table) Word(i, j int) string {
	if t.cells == nil {
		return ""
	}
	return t.cells.texts[t.Sources[j]].at(t.origin(i))
}

// Text is the cell of row i in column j. A plain number has its shortest digits.
func (t *Table) Text(i, j int) string {
	value := t.Points.Coords[i*t.Points.Dim+j]
	if word := t.Word(i, j); word != "" || math.IsNaN(value) {
		return word
	}
	return NumberText(value)
}

// NumberText has the shortest digits, and no exponent unless the number is huge or tiny.
func NumberText(value float64) string {
	if size := math.Abs(value); size != 0 && (size < 1e-9 || size >= 1e21) {
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// Name is the name of column j for a message, or its number in the file.
func (t *Table) Name(j int) string {
	if j < len(t.Used) {
		return printable(t.Used[j])
	}
	return printable(heading{names: t.Columns}.label(j))
}

// NotANumber is the error for a cell that should have been one.
func (t *Table) NotANumber(i, j int) error {
	return t.CellError(i, j, t.cells.numbers.complaint(t.Word(i, j)))
}

// CellError puts the place of a cell before a problem.
func (t *Table) CellError(i, j int, problem string) error {
	return fmt.Errorf("%s, column %s: %s", t.Where(i), t.Name(j), problem)
}

// Find returns the column that a name or a number in the file, from 1, stands for.
func (t *Table) Find(choice string) (int, error) {
	if t.cells == nil {
		return FindColumn(t.Columns, t.Points.Dim, choice)
	}
	column, err := t.cells.find(strings.TrimSpace(choice))
	if err != nil {
		return 0, err
	}
	if j := slices.Index(t.Sources, column); j >= 0 {
		return j, nil
	}
	return 0, fmt.Errorf("%w %s among those that are read; pick from %s", ErrNoSuchColumn, quoted(choice), abridged(t.Used))
}

// FindColumn returns the column, of so many with these names or none, that a name or a number from 1 stands for.
func FindColumn(names []string, width int, choice string) (int, error) {
	return heading{width, names}.find(strings.TrimSpace(choice))
}

// Coordinates returns the points that Read gives without Options.Cells. They may share the table's memory.
func (t *Table) Coordinates() (*Table, error) {
	if t.cells == nil {
		return t, nil
	}
	return t.coordinates(t.cells.options.gapRule())
}

// CoordinatesWithGaps is Coordinates with every row, and NaN in the gaps.
func (t *Table) CoordinatesWithGaps() (*Table, error) {
	if t.cells == nil {
		return t, nil
	}
	return t.coordinates(keepGaps)
}

func (t *Table) coordinates(gaps gapRule) (*Table, error) {
	points, err := t.cells.coordinates(gaps)
	if err != nil {
		return nil, err
	}
	points.whole = new(*t)
	if points.unabridged != nil {
		points.unabridged.whole = points.whole
	}
	return points, nil
}

// Roles says why each column of a table of cells is no coordinate, such as Index, or has "" for one that is.
func (t *Table) Roles() []string {
	c := t.cells
	if c == nil {
		return make([]string, t.Points.Dim)
	}
	if kept, _ := c.sortColumns(); kept != nil && c.findsCoordinates {
		c.withoutWholeLabels(c.tableOf(kept), kept)
	}
	roles := slices.Clone(c.reasons)
	for k, tally := range c.tallies {
		if tally.gaps == c.rows {
			roles[k] = Empty
		}
	}
	return roles
}

// Pick returns a table of the given columns, whose numbers are its own.
func (t *Table) Pick(columns []int) *Table {
	picked := *t
	picked.unabridged, picked.Shape, picked.LeftOut = nil, nil, slices.Clone(t.LeftOut)
	if picked.Used == nil {
		picked.Sources = firstColumns(t.Points.Dim)
		for j := range t.Points.Dim {
			picked.Used = append(picked.Used, t.Name(j))
		}
	}
	if t.cells != nil && t.whole == nil {
		picked.whole = new(*t)
	}
	picked.take(columns)
	return &picked
}

// MarkCoded says that the Points have been turned into a model's rows, to which the file's text no longer applies.
func (t *Table) MarkCoded() { t.Coded, t.cells = true, nil }

// Whole returns the table of all cells that this one was taken from, or nil.
func (t *Table) Whole() *Table { return t.whole }

// Detach lets go of the table that this one was taken from, and so of its memory.
func (t *Table) Detach() { t.whole, t.unabridged = nil, nil }

// HasColumns reports whether the table has a column for each of the names, as Align finds them.
func (t *Table) HasColumns(names []string) bool { return len(names) > 0 && t.Lacks(names) == nil }

// Lacks returns those of the names that the table has no column for.
func (t *Table) Lacks(names []string) (lacking []string) {
	for j, place := range findColumns(t.Columns, names) {
		if place < 0 {
			lacking = append(lacking, names[j])
		}
	}
	return lacking
}

// HasWords reports whether any cell of column j has a Word.
func (t *Table) HasWords(j int) bool {
	return t.cells != nil && t.cells.texts[t.Sources[j]].ends != nil
}
