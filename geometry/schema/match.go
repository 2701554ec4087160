package schema

import (
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/pointfile"
)

// MatchRows makes a table, called own in messages, hold rows in the schema's columns, with NaN in the gaps.
// Read the table with pointfile.Options.Cells, so that its labels and dates become the schema's numbers.
// A table that no file gave, or that is Coded, is taken to hold those numbers already.
func (s Schema) MatchRows(table *pointfile.Table, own string) (notes []string, err error) {
	rows, err := s.candidates(table)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", own, err)
	}
	rows = s.withoutSurplus(rows)
	note, err := rows.Align(own, s.Dimension, s.Columns, "the model")
	if lacking := table.Lacks(s.Columns); err != nil && table.Columns != nil && len(lacking) > 0 && len(lacking) < s.Dimension {
		return nil, fmt.Errorf("%s lacks the model's column %s; add it, with empty cells where it is not known", own, listed(lacking, mostListed))
	}
	if err != nil {
		return nil, err
	}
	if note != "" {
		notes = append(notes, note)
	}
	rows = rows.Pick(s.curvedOrder(rows))
	types := s.Types
	if types == nil {
		types = slices.Repeat([]Column{{Type: Number}}, s.Dimension)
	}
	if table.Coded || table.Format == "" {
		err = checkCodes(rows, types)
	} else {
		err = code(rows, types)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", own, err)
	}
	*table = *rows
	return notes, nil
}

// candidates returns a table of the columns that may be the schema's.
func (s Schema) candidates(table *pointfile.Table) (*pointfile.Table, error) {
	all := indices(table.Points.Dim)
	switch {
	case !table.HasCells():
		return new(*table), nil
	case len(all) == s.Dimension, table.HasColumns(s.Columns):
		return table.Pick(all), nil
	case s.Types == nil:
		return table.CoordinatesWithGaps()
	}
	// A file without names is laid out as the training file was.
	var places []int
	for _, c := range s.Types {
		places = append(places, slices.Index(table.Sources, c.Source-1))
	}
	if slices.Contains(places, -1) {
		places = all
	}
	return table.Pick(places), nil
}

// curvedOrder sorts the columns of places and rotations where the table's names, and not the model's, say which is which.
func (s Schema) curvedOrder(table *pointfile.Table) []int {
	if s.Curved == nil || s.Types != nil {
		return indices(s.Dimension)
	}
	return s.Curved.Sources(table.Columns)
}

func indices(n int) []int {
	all := make([]int, n)
	for j := range all {
		all[j] = j
	}
	return all
}

// code turns a table's cells into the numbers of the columns, in place.
func code(table *pointfile.Table, types []Column) (err error) {
	// A format without text holds what Schema.Forms gives it.
	hasText := table.HoldsText()
	for j, c := range types {
		switch {
		case c.Type == Label && (hasText || c.labelValues() != nil):
			err = codeLabels(table, j, c)
		case c.Type == Time && hasText:
			err = matchTimes(table, j, c.Layout)
		case c.Type == Number:
			if cells := takeCensus(table, j); cells.words > 0 {
				err = table.NotANumber(cells.firstWord, j)
			}
		}
		if err != nil {
			return err
		}
	}
	table.MarkCoded()
	return checkCodes(table, types)
}

func checkCodes(table *pointfile.Table, types []Column) error {
	for j, c := range types {
		for i := 0; c.Type == Label && i < table.Points.Len(); i++ {
			index := table.Points.At(i)[j]
			if !math.IsNaN(index) && (index != math.Trunc(index) || index < 0 || index >= float64(len(c.Labels))) {
				return table.CellError(i, j, fmt.Sprintf("%g is not an index, from 0, into the labels %s", index, listed(c.Labels, mostListed)))
			}
		}
	}
	return nil
}

func codeLabels(table *pointfile.Table, j int, c Column) error {
	known := map[string]float64{}
	for i := range table.Points.Len() {
		text := table.Text(i, j)
		index, isKnown := known[text]
		if !isKnown {
			index = float64(c.findLabel(text))
			if index < 0 && !pointfile.IsGap(text) {
				return table.CellError(i, j, c.unknownLabel(text))
			}
			if index < 0 {
				index = math.NaN()
			}
			known[text] = index
		}
		table.Points.At(i)[j] = index
	}
	return nil
}

// matchTimes reads a column in the model's layout or, failing that, in one of its own.
func matchTimes(table *pointfile.Table, j int, layout string) error {
	layout = withoutFraction(layout)
	if stray := searchLayouts(table, j, []string{layout}).stray; stray >= 0 {
		own, err := findLayout(table, j, "")
		if err != nil {
			return err
		}
		if isClock(own) != isClock(layout) {
			return table.CellError(stray, j, fmt.Sprintf("%.40q is not a %s", table.Text(stray, j), Column{Type: Time, Layout: layout}))
		}
		layout = own
	}
	codeTimes(table, j, layout)
	return nil
}

// codeTimes reads a column whose cells all have the layout, or are gaps.
func codeTimes(table *pointfile.Table, j int, layout string) {
	for i := range table.Points.Len() {
		seconds, ok := parseTime(layout, table.Text(i, j))
		if !ok {
			seconds = math.NaN()
		}
		table.Points.At(i)[j] = seconds
	}
}
