package pointfile

import "strings"

// A transcript is a text table as it was written, so that its gaps can be filled and nothing else changed.
type transcript struct {
	dialect
	text strings.Builder
	// header is the number of the line of names, or 0.
	header int
	// empty holds the lines of bare separators that are yet to be passed.
	empty []line
}

func (t *transcript) begin(d dialect, sample []line, above preamble) {
	t.dialect, t.header = d, above.header
	for len(t.empty) > 0 && above.lines > 0 && t.empty[0].number < sample[above.lines-1].number {
		t.empty = t.empty[1:]
	}
}

// addEmptyRows adds the lines of bare separators above a row, as rows with a gap in every column.
// Those below the last row are a spreadsheet's unused ones.
func (c *collector) addEmptyRows(before int) error {
	t := c.written
	for t != nil && len(t.empty) > 0 && t.empty[0].number < before {
		l := t.empty[0]
		t.empty = t.empty[1:]
		cells := split(nil, l.text, t.separator)
		if l.text == "" || len(cells) != t.width || hasContent(cells) {
			continue
		}
		if err := c.addCells(l.number, cells); err != nil {
			return err
		}
	}
	return nil
}
