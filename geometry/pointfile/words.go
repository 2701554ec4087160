package pointfile

import (
	"fmt"
	"slices"
	"strings"
)

// findWordsDialect finds the separator of a table whose first rows hold no number at all. best is the dialect
// that found most digits, which may only have cut "Room 12" at its space.
func findWordsDialect(sample []line, best dialect) (_ dialect, found bool) {
	_, bestDigits := best.fit(splitAll(sample, best.separator), best.separator)
	if len(sample) < 2 || bestDigits > 0 && best.separator != ' ' {
		return dialect{}, false
	}
	for _, separator := range []byte(separators[:len(separators)-1]) {
		rows := splitAll(sample, separator)
		width := len(rows[len(rows)/2])
		even := 0
		for _, cells := range rows {
			if len(cells) == width {
				even++
			}
		}
		_, digits := numberStyle{}.fit(rows, separator)
		if width > 1 && digits == 0 && 2*even > len(rows) {
			return dialect{separator: separator, width: width}, true
		}
	}
	return dialect{}, false
}

// isOneColumnOfText reports whether the lines are words or phrases, with no separator but spaces. Where some hold
// a whole number, as Room 12 does, a line such as Hall must show that it is no column of its own.
func isOneColumnOfText(sample []line, d dialect) bool {
	hasNumber, isUneven := false, false
	for _, l := range sample {
		if strings.ContainsAny(l.text, "\t;|") || len(split(nil, l.text, ',')) > 1 {
			return false
		}
		cells := split(nil, l.text, ' ')
		isUneven = isUneven || hasNumber && len(cells) != d.width
		for i, cell := range cells {
			_, kind := d.parse(cell)
			if kind == decimalCell || i == 0 && kind != textCell || IsDressedNumber(cell) {
				return false
			}
			hasNumber = hasNumber || kind == wholeCell
		}
	}
	return len(sample) > 1 && (!hasNumber || isUneven && d.width == 2)
}

// headerOfWords takes the first full row of a table of words for its header, unless most of its
// cells come again below.
func (s survey) headerOfWords() (p preamble) {
	for len(s.rows[p.lines]) != s.width {
		p.leftOut = append(p.leftOut, Omission{fmt.Sprintf("line %d", s.sample[p.lines].number), "text above the table"})
		p.lines++
	}
	first, repeated := s.rows[p.lines], 0
	for column, cell := range first {
		if slices.ContainsFunc(s.rows[p.lines+1:], func(row []string) bool { return len(row) == s.width && row[column] == cell }) {
			repeated++
		}
	}
	if 2*repeated < s.width {
		p.names, p.header = s.asNames(first), s.sample[p.lines].number
		p.lines++
	}
	return p
}
