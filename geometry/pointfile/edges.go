package pointfile

import (
	"errors"
	"fmt"
	"slices"
)

// readEdges reads a text table whose rows are two names and perhaps more. A name may be any word or number,
// so nothing is guessed from those cells.
func readEdges(lines *lineReader, sample []line, options Options) (*Table, error) {
	d := edgeDialect(sample)
	if d.width < 2 {
		return nil, errors.New("an edge is two nodes, and perhaps a length; write one on each line, with commas or spaces between")
	}
	s := newSurvey(sample, d)
	first := slices.IndexFunc(s.rows, func(cells []string) bool { return len(cells) == d.width })
	titles := first
	var names []string
	if s.headsEdges(first) {
		names = s.rows[first]
		first++
	}
	c, err := newCollector("table", heading{d.width, names}, nil, options)
	if err != nil {
		return nil, err
	}
	c.numbers, c.table.holdsText = d.numberStyle, true
	for row := range first {
		lines.next()
		if row < titles {
			c.leaveOut(fmt.Sprint("line ", sample[row].number), "text above the table")
		}
	}
	var cells []string
	for l, ok := lines.next(); ok; l, ok = lines.next() {
		cells = split(cells[:0], l.text, d.separator)
		if len(cells) < d.width || hasContent(cells[d.width:]) {
			return nil, raggedError(fmt.Sprint("line ", l.number), len(cells), d.width)
		}
		if err := c.addCells(l.number, cells); err != nil {
			return nil, err
		}
	}
	if lines.err != nil {
		return nil, lines.err
	}
	return c.finish()
}

// edgeDialect takes the first separator that cuts about as many rows to one width, of 2 or more, as any does.
func edgeDialect(sample []line) (best dialect) {
	most := 0
	for _, separator := range []byte(separators) {
		rows, counts, width := splitAll(sample, separator), map[int]int{}, 0
		for _, cells := range rows {
			counts[len(cells)]++
			if len(cells) > 1 && counts[len(cells)] >= counts[width] {
				width = len(cells)
			}
		}
		if counts[width] <= 2*most {
			continue
		}
		best, most = dialect{separator: separator, width: width}, counts[width]
		_, withPoint := numberStyle{}.fit(rows, separator)
		_, withComma := numberStyle{decimalComma: true}.fit(rows, separator)
		best.decimalComma = withComma > withPoint
	}
	return best
}

// headsEdges reports whether a row is named as the ends of edges are, or is all words above a column of numbers.
func (s survey) headsEdges(row int) bool {
	cells, below := s.rows[row], s.rows[row+1:]
	if NamesEdges(cells) {
		return true
	}
	if s.count(cells, cellKind.isNumber) > 0 || len(below) == 0 {
		return false
	}
	for column := range cells {
		if !slices.ContainsFunc(below, func(other []string) bool {
			return len(other) == s.width && s.count(other[column:column+1], cellKind.isNumber) == 0
		}) {
			return true
		}
	}
	return false
}
