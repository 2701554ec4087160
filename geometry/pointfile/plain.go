package pointfile

import "strings"

// plainRows reads rows as programs write them in one pass over their bytes, several times faster
// than cutting lines, then cells, then numbers. It leaves any other line to the general reader, and
// gives the same result as that would.
type plainRows struct {
	// prefix starts each row, as "v " does in an OBJ file.
	prefix          string
	separator, mark byte
	cells           []parsedCell
}

type parsedCell struct {
	value float64
	kind  cellKind
	// from and to are its place in the text.
	from, to int
}

func newPlainRows(prefix string, d dialect) *plainRows {
	return &plainRows{prefix: prefix, separator: d.separator, mark: d.mark(), cells: make([]parsedCell, d.width)}
}

// addTo adds the plain rows that come next, until the collector holds the most rows.
func (p *plainRows) addTo(c *collector, lines *lineReader, most int) error {
	if len(lines.ahead) > 0 || p.separator == p.mark {
		return nil
	}
	for text := lines.block; c.rows < most; {
		length := p.scan(text, c.numbers)
		if length == 0 {
			break
		}
		lines.number++
		row, err := c.newRow(lines.number)
		if err != nil {
			return err
		}
		p.store(c, row, text)
		if c.groups != nil {
			cell := &p.cells[c.groups.column]
			c.addGroup(text[cell.from:cell.to], cell.value, cell.kind)
		}
		text = text[length:]
		lines.block = text
	}
	return nil
}

// store puts the latest cells into their row. Only those whose text may have to be kept take the collector's long way.
func (p *plainRows) store(c *collector, row []float64, text string) {
	cells, tallies, index := p.cells, c.tallies, c.rows-1
	for k, column := range c.wanted {
		cell, tally := &cells[column], &tallies[k]
		row[k] = cell.value
		switch {
		case tally.texts == 0 && cell.kind == decimalCell:
			tally.addDecimal(cell.value)
		case tally.texts == 0 && cell.kind == wholeCell && (c.texts == nil || !isCode(text[cell.from:cell.to])):
			tally.addWhole(index, cell.value)
		default:
			row[k] = c.note(index, k, text[cell.from:cell.to], cell.value, cell.kind)
		}
	}
}

// scanWholes parses cells from the first on, for as long as they are short whole numbers before a separator, as pixels
// and counts are. It returns their number, and the place of the separator after the last.
func (p *plainRows) scanWholes(text string, at int) (count, end int) {
	cells, separator := p.cells[:len(p.cells)-1], p.separator
	for end = at; count < len(cells); count++ {
		digits, after := takeDigits(0, text, at)
		if after == at || after-at > exactDigits || after >= len(text) || text[after] != separator {
			break
		}
		cells[count] = parsedCell{float64(int64(digits)), wholeCell, at, after}
		end, at = after, after+1
	}
	return count, end
}

// scan parses the text's first line into cells, and returns its length, or 0 if it is not plain.
// A plain row starts with a number, so that it is no comment, title or total.
func (p *plainRows) scan(text string, numbers numberStyle) int {
	if !strings.HasPrefix(text, p.prefix) {
		return 0
	}
	wholes, at := p.scanWholes(text, len(p.prefix))
	for i := wholes; i < len(p.cells); i++ {
		if i > 0 {
			if at == len(text) || text[at] != p.separator {
				return 0
			}
			at++
		}
		at = skipSpaces(text, at)
		value, kind, end := scanDecimal(text, at, p.mark)
		if end == at || end < len(text) && p.continuesWord(text[end]) {
			for end = at; end < len(text) && p.continuesWord(text[end]); {
				end++
			}
			if value, kind = numbers.parse(text[at:end]); end == at || i == 0 && !kind.isNumber() {
				return 0
			}
		}
		p.cells[i], at = parsedCell{value, kind, at, end}, end
	}
	if at = skipSpaces(text, at); at == len(text) || text[at] != '\n' {
		return 0
	}
	return at + 1
}

// continuesWord leaves out spaces, quotation marks, comment marks and all but ASCII.
func (p *plainRows) continuesWord(b byte) bool { return b != p.separator && b > '#' && b <= '~' }

func skipSpaces(text string, at int) int {
	for at < len(text) && text[at] == ' ' {
		at++
	}
	return at
}
