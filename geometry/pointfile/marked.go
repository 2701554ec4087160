package pointfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/internal/columnname"
)

var (
	// holdsNumbers matches a comment that could be a row.
	holdsNumbers = regexp.MustCompile(`[\t;,| ]"?[-+−]?[.,]?\d`)
	// markedLabel matches one that is likelier a row than not, such as "#ff0000,1.5,2.5".
	markedLabel = regexp.MustCompile(`^(#|%|//)(\w[\w -]*)?[\t;,|].*\d`)
)

// markedRows decides about the lines of a table that start with a comment mark and hold numbers.
type markedRows struct {
	survey
	// stems holds the labels of the first rows, less any number at their end.
	stems map[string]bool
	// skipped counts the comments that look like rows, and first is the line of the first.
	skipped, first int
}

func newMarkedRows(s survey) *markedRows {
	m := &markedRows{survey: s, stems: map[string]bool{}}
	for _, cells := range s.rows {
		m.stems[columnname.Stem(cells[0])] = true
	}
	return m
}

// isRow holds for a whole row of a table whose first column holds labels. A row was commented out,
// though, where a space and a label like the others follow the mark.
func (m *markedRows) isRow(l line) bool {
	cells := split(nil, l.text, m.separator)
	comment, _ := cutCommentMark(strings.TrimSpace(l.text))
	uncommented := split(nil, comment, m.separator)
	isCommentedOut := strings.Contains(cells[0], " "+uncommented[0]) && m.stems[columnname.Stem(uncommented[0])]
	if filled, _ := m.fill(cells); len(cells) == m.width && filled > 0 && !m.isNumeric(0) && !isCommentedOut {
		return true
	}
	if slices.ContainsFunc([][]string{cells, uncommented}, func(row []string) bool { return len(row) == m.width && m.resemblesRow(row) }) {
		if m.skipped == 0 {
			m.first = l.number
		}
		m.skipped++
	}
	return false
}

// account names the comments that could be taken for rows.
func (m *markedRows) account(c *collector) {
	switch {
	case m.skipped == 1:
		c.leaveOut(fmt.Sprint("line ", m.first), "a row that is commented out")
	case m.skipped > 1:
		c.leaveOut(fmt.Sprintf("line %d and %d more", m.first, m.skipped-1), "rows that are commented out")
	}
}
