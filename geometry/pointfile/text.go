package pointfile

import (
	"fmt"
	"math"
	"regexp"
	"strings"
)

// readTable reads CSV, TSV, XYZ and their kin.
func readTable(lines *lineReader, sample []line, options Options) (*Table, error) {
	start, above, err := surveyTable(sample, options.Cells)
	d := start.dialect
	if lines.err != nil {
		return nil, lines.err
	} else if err != nil {
		return nil, err
	}
	c, err := newCollector("table", heading{d.width, above.names}, nil, options)
	if err != nil {
		return nil, err
	}
	c.numbers, c.table.LeftOut = d.numberStyle, append(above.leftOut, c.table.LeftOut...)
	for range above.lines {
		lines.next()
	}
	if lines.copy != nil {
		c.written = lines.copy
		c.written.begin(d, sample, above)
	}
	marked := newMarkedRows(start)
	lines.isRow = marked.isRow
	if err := addRows(c, lines, d); err != nil {
		return nil, err
	}
	marked.account(c)
	if above.count > 0 && above.count != c.rows {
		return nil, countError(sample[0].number, above.count, c.rows)
	}
	return c.finishFindingCoordinates()
}

// surveyTable finds a table's dialect and header. With allowWords, the table need hold no number.
func surveyTable(sample []line, allowWords bool) (survey, preamble, error) {
	d, err := findDialect(sample)
	if allowWords {
		if words, found := findWordsDialect(sample, d); found {
			start := newSurvey(sample, words)
			return start, start.headerOfWords(), nil
		}
	}
	if err != nil {
		return survey{}, preamble{}, err
	}
	if isOneColumnOfText(sample, d) {
		return survey{}, preamble{}, fmt.Errorf("the file is one column of text, such as %s, and %w; points need columns of numbers, "+
			"and a table at least two columns", quoted(sample[len(sample)-1].text), errNoNumbers)
	}
	start := newSurvey(sample, d)
	above, err := start.findPreamble()
	return start, above, err
}

func addRows(c *collector, lines *lineReader, d dialect) error {
	var cells []string
	plain := newPlainRows("", d)
	last := 0
	for l, ok := lines.next(); ok; l, ok = lines.next() {
		cells, last = split(cells[:0], l.text, d.separator), l.number
		if len(cells) < d.width || hasContent(cells[d.width:]) {
			return raggedError(fmt.Sprint("line ", l.number), len(cells), d.width)
		}
		if strings.EqualFold(cells[0], "total") {
			return totalsError(l.number)
		}
		if err := c.addEmptyRows(l.number); err != nil {
			return err
		}
		if err := c.addCells(l.number, cells); err != nil {
			return err
		}
		rows := c.rows
		if err := plain.addTo(c, lines, math.MaxInt); err != nil {
			return err
		} else if c.rows > rows {
			last = 0
		}
	}
	if lines.err == nil && last > 0 && summaryLabel.MatchString(cells[0]) && !c.repeatsFirstCell(cells[0]) {
		return totalsError(last)
	}
	return lines.err
}

// summaryLabel matches the label of a spreadsheet's last row, whose sums would pass for a point.
var summaryLabel = regexp.MustCompile(`(?i)^((grand |sub ?)?totals?|sum|mean|average|avg|median|std|stdev|sd):?$`)

func countError(line, declared, held int) error {
	return fmt.Errorf("line %d declares %d points, but the file holds %d; correct or remove that line", line, declared, held)
}

func totalsError(line int) error {
	return fmt.Errorf("line %d holds totals or averages, not a point; remove it", line)
}

func raggedError(where string, cells, width int) error {
	columns := fmt.Sprint(cells, " columns")
	if cells == 1 {
		columns = "1 column"
	}
	return fmt.Errorf("%s has %s where the other rows have %d; correct or remove it", where, columns, width)
}
