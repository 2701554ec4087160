package pointfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// separators holds the possible separators, the more telling first. The space stands for any run
// of spaces and tabs.
const separators = "\t;,| "

// dialect is the way a text table is written.
type dialect struct {
	separator byte
	numberStyle
	// width is the usual number of cells in a row.
	width int
}

// split appends a line's cells to cells, trimmed and unquoted. It stops one past MaxColumns.
func split(cells []string, text string, separator byte) []string {
	if separator == ' ' {
		text = strings.TrimSpace(text)
	}
	for len(cells) <= MaxColumns {
		start, closing, end := findCell(text, separator)
		text, end = text[start:], end-start
		cell := text[:end]
		if end > 0 && (cell[0] > '~' || cell[end-1] <= ' ' || cell[end-1] > '~') {
			cell = strings.TrimSpace(cell)
		}
		if closing > 0 && len(cell) == closing+1 {
			cell = strings.TrimSpace(strings.ReplaceAll(cell[1:closing], `""`, `"`))
		}
		cells = append(cells, cell)
		if end == len(text) {
			break
		}
		text = text[end+1:]
	}
	return cells
}

// findCell gives the place of a text's first cell, and how far into it a closing quotation mark is, or 0.
func findCell(text string, separator byte) (start, closing, end int) {
	for start < len(text) && (text[start] == ' ' || (text[start] == '\t' && separator != '\t')) {
		start++
	}
	if start < len(text) && text[start] == '"' {
		closing = quotedLength(text[start+1:]) + 1
	}
	return start, closing, start + closing + cellLength(text[start+closing:], separator)
}

func cellLength(text string, separator byte) int {
	if separator == ' ' {
		for i := range len(text) {
			if text[i] == ' ' || text[i] == '\t' {
				return i
			}
		}
	} else if end := strings.IndexByte(text, separator); end >= 0 {
		return end
	}
	return len(text)
}

// findDialect takes the separator and decimal mark under which most of the sample reads as
// numbers in rows of one width.
func findDialect(sample []line) (dialect, error) {
	var best dialect
	var bestRows [][]string
	bestScore := -1
	for _, separator := range []byte(separators) {
		rows := splitAll(sample, separator)
		// The spaces in "1 May 2020" or "Flat 12" separate nothing.
		if separator == ' ' && bestScore > 0 && isEven(bestRows) && !isEven(rows) {
			break
		}
		for _, style := range []numberStyle{{}, {decimalComma: true}} {
			width, score := style.fit(rows, separator)
			// Every separator reads "1,5" as one number, but only the comma is there.
			if width == 1 && separator != ' ' {
				continue
			}
			if score > bestScore {
				best, bestRows, bestScore = dialect{separator, style, width}, rows, score
			}
		}
	}
	for _, cells := range bestRows {
		best.groups = best.groups || slices.ContainsFunc(cells, func(cell string) bool { return best.ungrouped(cell) != cell })
	}
	if best.decimalComma && best.separator != ';' {
		return best, checkCommasAreDecimal(sample, bestRows)
	}
	return best, nil
}

func isEven(rows [][]string) bool {
	return !slices.ContainsFunc(rows, func(cells []string) bool { return len(cells) != len(rows[0]) })
}

func splitAll(sample []line, separator byte) [][]string {
	rows := make([][]string, len(sample))
	for i, l := range sample {
		rows[i] = split(nil, l.text, separator)
	}
	return rows
}

// groupedNumber matches a number with thousands separators.
var groupedNumber = regexp.MustCompile(`^[-+]?\d{1,3}([.,' \x{a0}\x{202f}]\d{3})+([.,]\d+)?$`)

// fit returns the commonest width among rows with numbers, and the digits in those rows' numbers.
func (s numberStyle) fit(rows [][]string, separator byte) (width, digits int) {
	rowsOfWidth, digitsOfWidth := map[int]int{}, map[int]int{}
	width = len(rows[0])
	for _, cells := range rows {
		found := 0
		for _, cell := range cells {
			if _, kind := s.parse(cell); kind.isNumber() {
				found += countDigits(cell)
			} else if (separator == ';' || separator == '\t') && groupedNumber.MatchString(cell) {
				// It is an error to come, but must not be cut at its comma into two plain numbers.
				found += countDigits(cell) - 1
			}
		}
		if found == 0 {
			continue
		}
		rowsOfWidth[len(cells)]++
		digitsOfWidth[len(cells)] += found
		if rowsOfWidth[len(cells)] > rowsOfWidth[width] {
			width = len(cells)
		}
	}
	return width, digitsOfWidth[width]
}

func countDigits(cell string) (digits int) {
	for i := range len(cell) {
		if cell[i] >= '0' && cell[i] <= '9' {
			digits++
		}
	}
	return digits
}

var groupedThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)

// checkCommasAreDecimal fails where every comma could as well group thousands.
func checkCommasAreDecimal(sample []line, rows [][]string) (doubt error) {
	for i, cells := range rows {
		for _, cell := range cells {
			if _, kind := (numberStyle{decimalComma: true}).parse(cell); kind != decimalCell || !strings.Contains(cell, ",") {
				continue
			}
			if !groupedThousands.MatchString(cell) {
				return nil
			}
			if doubt == nil {
				doubt = fmt.Errorf("line %d: the comma in %s could mark decimals or thousands; save the file with decimal points and no thousands separators",
					sample[i].number, quoted(cell))
			}
		}
	}
	return doubt
}
