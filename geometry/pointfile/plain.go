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
		for k, column := range c.wanted {
			cell := &p.cells[column]
			if row[k] = cell.value; cell.kind == decimalCell && c.tallies[k].texts == 0 {
				c.tallies[k].addDecimal(cell.value)
			} else {
				row[k] = c.note(k, text[cell.from:cell.to], cell.value, cell.kind)
			}
		}
		if c.groups != nil {
			cell := &p.cells[c.groups.column]
			c.addGroup(text[cell.from:cell.to], cell.value, cell.kind)
		}
		text = text[length:]
		lines.block = text
	}
	return nil
}

// scan parses the text's first line into cells, and returns its length, or 0 if it is not plain.
// A plain row starts with a number, so that it is no comment, title or total.
func (p *plainRows) scan(text string, numbers numberStyle) int {
	if !strings.HasPrefix(text, p.prefix) {
		return 0
	}
	at := len(p.prefix)
	for i := range p.cells {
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
