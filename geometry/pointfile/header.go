package pointfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// preamble is what stands above a table's first row.
type preamble struct {
	// lines is the number of the sample's lines that are not rows.
	lines int
	names []string
	// header is the number of the line that holds the names as a row, or 0.
	header int
	// count is the number of points that an XYZ file declares on its first line, or 0.
	count   int
	leftOut []Omission
}

// survey is the start of a table, cut into cells.
type survey struct {
	dialect
	sample []line
	rows   [][]string
	// tallies covers the rows of the usual width that hold a number.
	tallies []tally
}

func newSurvey(sample []line, d dialect) survey {
	s := survey{d, sample, splitAll(sample, d.separator), make([]tally, d.width)}
	for row, cells := range s.rows {
		if len(cells) != d.width || s.count(cells, cellKind.isNumber) == 0 {
			continue
		}
		for column, cell := range cells {
			value, kind := d.parse(cell)
			s.tallies[column].add(row, cell, value, kind)
		}
	}
	return s
}

func (s survey) count(cells []string, counts func(cellKind) bool) (found int) {
	for _, cell := range cells {
		if _, kind := s.parse(cell); counts(kind) {
			found++
		}
	}
	return found
}

func (s survey) isNumeric(column int) bool {
	t := s.tallies[column]
	return t.wholes+t.decimals > t.texts
}

// fill counts the numeric columns, and those in which a row has a number or a missing one.
func (s survey) fill(cells []string) (filled, numeric int) {
	for column := range s.width {
		if !s.isNumeric(column) {
			continue
		}
		numeric++
		if column < len(cells) {
			if _, kind := s.parse(cells[column]); kind.isNumber() || kind == missingCell {
				filled++
			}
		}
	}
	return filled, numeric
}

// resemblesRow holds for a row with a typo or a lost cell too, which must not pass for a title.
func (s survey) resemblesRow(cells []string) bool {
	filled, numeric := s.fill(cells)
	texts := s.count(cells, func(k cellKind) bool { return k == textCell })
	return filled > 0 && (texts == 0 || 2*filled > len(cells) || (len(cells) == s.width && 2*filled >= numeric))
}

// isUnfilledRow reports whether a row has no text in any numeric column, however many gaps it has.
func (s survey) isUnfilledRow(cells []string) bool {
	for column, cell := range cells[:min(len(cells), s.width)] {
		if _, kind := s.parse(cell); kind == textCell && s.isNumeric(column) {
			return false
		}
	}
	return len(cells) == s.width
}

// asNames returns a row as the names of the columns, or nil if it does not name every numeric one.
func (s survey) asNames(cells []string) []string {
	// R's write.table gives the row names no heading.
	if len(cells) == s.width-1 && s.width > 2 && s.tallies[0].decimals == 0 && s.tallies[s.width-1].blanks == 0 {
		cells = append([]string{""}, cells...)
	}
	if filled, _ := s.fill(cells); filled > 0 || hasContent(cells[min(len(cells), s.width):]) {
		return nil
	}
	names := make([]string, s.width)
	for column := range s.width {
		if column < len(cells) {
			names[column] = unguarded(cells[column])
		}
		if names[column] == "" && column > 0 && s.isNumeric(column) {
			return nil
		}
	}
	return names
}

func hasContent(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

// findPreamble tells titles and the header from the rows.
func (s survey) findPreamble() (preamble, error) {
	firstWhole := slices.IndexFunc(s.rows, func(cells []string) bool {
		filled, numeric := s.fill(cells)
		return len(cells) == s.width && filled == numeric && numeric > 0
	})
	if firstWhole < 0 {
		firstWhole = slices.IndexFunc(s.rows, s.resemblesRow)
	}
	if firstWhole < 0 {
		return preamble{}, s.whyNoRows()
	}
	var p preamble
	header := -1
	for row := range firstWhole {
		if header >= 0 && s.isUnfilledRow(s.rows[row]) {
			break
		}
		if names := s.asNames(s.rows[row]); names != nil {
			// Of two headers in a row, the second holds units, unless the first only groups columns.
			if header < 0 || s.sample[header].number+1 < s.sample[row].number || hasRepeats(p.names) {
				header, p.names = row, names
			}
			p.lines = row + 1
		}
	}
	if count, err := strconv.Atoi(s.rows[0][0]); err == nil && len(s.rows[0]) == 1 && s.width > 2 && count > 2 {
		// The second line of an XYZ file is free text.
		p, header = preamble{lines: min(firstWhole, 2), count: count}, 0
	}
	for p.lines < firstWhole && !s.resemblesRow(s.rows[p.lines]) && (p.names == nil || !s.isUnfilledRow(s.rows[p.lines])) {
		p.lines++
	}
	for row := range p.lines {
		if row != header {
			p.leftOut = append(p.leftOut, Omission{fmt.Sprintf("line %d", s.sample[row].number), "text above the table"})
		}
	}
	if header < 0 {
		return s.withoutHeader(p)
	}
	if p.names != nil {
		p.header = s.sample[header].number
	}
	return p, nil
}

// withoutHeader looks for the headers that are not plain rows of names.
func (s survey) withoutHeader(p preamble) (preamble, error) {
	first := s.sample[p.lines]
	if cells := s.rows[p.lines]; s.numbersColumns(p.lines) {
		p.lines, p.header = p.lines+1, first.number
		p.leftOut = append(p.leftOut, Omission{fmt.Sprintf("line %d", first.number), "a header that numbers the columns"})
		if s.count(cells, cellKind.isNumber) < len(cells) {
			p.names = cells
		}
		return p, nil
	}
	if cells := split(nil, first.comment, s.separator); first.comment != "" && len(cells) == s.width {
		p.names = s.asNames(cells)
	}
	if p.lines == 0 || s.separator == ' ' || s.sample[p.lines-1].number+1 < first.number {
		return p, nil
	}
	above := s.rows[p.lines-1]
	switch names := s.count(above, func(k cellKind) bool { return k == textCell }); {
	case names < len(above):
	case names == 1 && s.separator == ',' && s.width == 2 && s.tallies[0].decimals+s.tallies[1].decimals == 0 && s.isNumeric(0):
		return p, fmt.Errorf("line %d names one column, so the comma in %s could mark decimals or columns; use decimal points, or name both columns",
			first.number-1, quoted(first.text))
	case names > 1:
		return p, fmt.Errorf("line %d names %d columns, but line %d has %d; correct the header, and if commas also mark decimals, separate the columns with semicolons",
			first.number-1, names, first.number, s.width)
	}
	return p, nil
}

func hasRepeats(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
}

var errNoNumbers = errors.New("holds no plain numbers")

func (s survey) whyNoRows() error {
	last := len(s.rows) - 1
	if last == 0 && s.count(s.rows[0], func(k cellKind) bool { return k == missingCell }) == 0 {
		return errors.New("the file holds no points, only one line of text")
	}
	return fmt.Errorf("line %d, like those above it, %w (%s); write one point on each line, without units",
		s.sample[last].number, errNoNumbers, quoted(s.sample[last].text))
}
