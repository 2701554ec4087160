package pointfile

import (
	"fmt"
	"strings"
)

// readTable reads CSV, TSV, XYZ and their kin.
func readTable(lines *lineReader, sample []line, options Options) (*Table, error) {
	d, err := findDialect(sample)
	if err != nil {
		return nil, err
	}
	above, err := newSurvey(sample, d).findPreamble()
	if lines.err != nil {
		return nil, lines.err
	} else if err != nil {
		return nil, err
	}
	c, err := newCollector("table", heading{d.width, above.names}, nil, options)
	if err != nil {
		return nil, err
	}
	c.numbers, c.table.LeftOut = d.numberStyle, above.leftOut
	for range above.lines {
		lines.next()
	}
	if err := addRows(c, lines, d); err != nil {
		return nil, err
	}
	if above.count > 0 && above.count != c.rows {
		return nil, fmt.Errorf("line %d declares %d points, but the file holds %d; correct or remove that line", sample[0].number, above.count, c.rows)
	}
	return c.finishFindingCoordinates()
}

func addRows(c *collector, lines *lineReader, d dialect) error {
	var cells []string
	for l, ok := lines.next(); ok; l, ok = lines.next() {
		cells = split(cells[:0], l.text, d.separator)
		if len(cells) < d.width || hasContent(cells[d.width:]) {
			return raggedError(fmt.Sprint("line ", l.number), len(cells), d.width)
		}
		// Beside a column of labels, a spreadsheet's sums would pass for a point.
		if strings.EqualFold(cells[0], "total") {
			return fmt.Errorf("line %d holds totals, not a point; remove it", l.number)
		}
		if err := c.addCells(l.number, cells); err != nil {
			return err
		}
	}
	return lines.err
}

func raggedError(where string, cells, width int) error {
	return fmt.Errorf("%s has %d columns where the other rows have %d; correct or remove it", where, cells, width)
}
