package pointfile

import (
	"cmp"
	"strings"
)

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

// lines yields the text's lines with their endings, as lineReader counts them.
func (t *transcript) lines() func() string {
	rest := t.text.String()
	return func() (next string) {
		end := strings.IndexAny(rest, "\r\n") + 1
		if end == 0 {
			end = len(rest)
		} else if strings.HasPrefix(rest[end-1:], "\r\n") {
			end++
		}
		next, rest = rest[:end], rest[end:]
		return next
	}
}

// suits reports whether a file of the given extension may have the text's separator.
func (t *transcript) suits(extension string) bool {
	switch extension {
	case ".csv":
		return t.separator != '\t' && t.separator != ' ' || t.width == 1
	case ".tsv":
		return t.separator == '\t'
	}
	return tableSeparators[extension] != 0
}

// appendRow adds a row as it was written, but for the cells that replace gives a text for, and
// with one more cell unless that is empty.
func (t *transcript) appendRow(buffer []byte, row string, replace func(column int) string, extra string) []byte {
	text := withoutRemark(strings.TrimRight(row, "\r\n"))
	if t.separator == ' ' {
		text = strings.TrimRight(text, " \t")
	}
	tail := row[len(text):]
	for column := 0; ; column++ {
		start, _, end := findCell(text, t.separator)
		buffer = append(buffer, text[:start]...)
		buffer = append(buffer, cmp.Or(replace(column), text[start:end])...)
		text = text[end:]
		if text == "" || column == t.width-1 {
			break
		}
		buffer, text = append(buffer, text[0]), text[1:]
	}
	if extra != "" {
		buffer = append(append(buffer, t.separator), extra...)
	}
	return append(append(buffer, text...), tail...)
}
