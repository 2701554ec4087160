package pointfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A listTable is a text table with a header, in which a column holds an embedding in brackets, as pandas writes one.
type listTable struct {
	separator byte
	fields    []Field
}

// abridgedArray matches a cell in which NumPy has printed only the ends of over 1,000 numbers.
var abridgedArray = regexp.MustCompile(`\[[-+.e\d\s]+ \.\.\.\s[-+.e\d\s]+\]`)

func isAbridged(l line) bool {
	return strings.Contains(l.text, " ...") && abridgedArray.MatchString(l.text)
}

func abridgedError(line int) error {
	return fmt.Errorf("line %d: a cell's array was written with ... in place of most of its numbers; "+
		"save the table with to_parquet, or pick other columns with --columns", line)
}

// findListTable looks for columns whose cells in the sample are lists of one length, long enough to be embeddings, or empty.
func findListTable(sample []line) (_ listTable, found bool) {
	if !slices.ContainsFunc(sample, func(l line) bool { return strings.Contains(l.text, "]") }) {
		return listTable{}, false
	}
	for _, separator := range []byte{'\t', ';', ','} {
		rows := splitAll(sample, separator)
		if slices.ContainsFunc(rows, func(cells []string) bool { return len(cells) != len(rows[0]) }) {
			continue
		}
		t := listTable{separator: separator}
		for column, name := range rows[0] {
			if strings.HasPrefix(name, "[") {
				return listTable{}, false
			}
			width := listWidth(rows[1:], column)
			found = found || width > 1
			t.fields = append(t.fields, Field{Name: unguarded(name), Width: width, IsList: width > 1})
		}
		if found {
			return t, true
		}
	}
	return listTable{}, false
}

// listWidth is the length of a column's embeddings, or 1 if it holds anything else.
func listWidth(rows [][]string, column int) int {
	width := 1
	for _, cells := range rows {
		if cells[column] == "" {
			continue
		}
		items := listItems(cells[column])
		if len(items) < leastVector || isText(items[0]) || width > 1 && len(items) != width {
			return 1
		}
		width = len(items)
	}
	return width
}

// listItems splits a list of Python, or an array that NumPy has printed. Any other cell has none.
func listItems(cell string) []string {
	if !strings.HasPrefix(cell, "[") || !strings.HasSuffix(cell, "]") {
		return nil
	}
	return strings.FieldsFunc(cell[1:len(cell)-1], func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func (t listTable) read(lines *lineReader, options Options) (*Table, error) {
	c, err := newCollector("table", headingOf(t.fields), nil, options)
	if err != nil {
		return nil, err
	}
	c.noteFields(t.fields)
	lines.next()
	var cells, spread []string
	for l, ok := lines.next(); ok; l, ok = lines.next() {
		cells = split(cells[:0], l.text, t.separator)
		if len(cells) != len(t.fields) {
			return nil, raggedError(fmt.Sprint("line ", l.number), len(cells), len(t.fields))
		}
		spread, err = t.spread(spread[:0], cells)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", l.number, err)
		}
		if err := c.addCells(l.number, spread); err != nil {
			return nil, err
		}
	}
	if lines.err != nil {
		return nil, lines.err
	}
	return c.finishFindingCoordinates()
}

// spread appends a row's cells, with each list as its items.
func (t listTable) spread(spread, cells []string) ([]string, error) {
	for column, f := range t.fields {
		if !f.IsList || cells[column] == "" {
			spread = append(spread, slices.Repeat(cells[column:column+1], f.Width)...)
			continue
		}
		items := listItems(cells[column])
		if len(items) != f.Width {
			return nil, fmt.Errorf("%s is no list of %d numbers, as it is above; correct or remove the row", quoted(f.Name), f.Width)
		}
		spread = append(spread, items...)
	}
	return spread, nil
}
