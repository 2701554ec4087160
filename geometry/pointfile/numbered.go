package pointfile

import (
	"math"
	"slices"
	"strconv"
)

// leastWitnesses is the number of rows that it takes to show that a row of numbers is unlike them.
const leastWitnesses = 8

// numbersColumns recognises a header whose names are numbers: the 0, 1, 2, … of a data frame
// without names, or years or wavelengths. Taken for a point, it would be a far outlier.
func (s survey) numbersColumns(row int) bool {
	cells, below := s.rows[row], s.rows[row+1:]
	if len(cells) != s.width || len(below) == 0 {
		return false
	}
	var names []float64
	countsFromZero, allUnlike := true, true
	for column, cell := range cells {
		if value, kind := s.parse(cell); kind.isNumber() {
			countsFromZero = countsFromZero && cell == strconv.Itoa(len(names))
			allUnlike = allUnlike && (s.isOnlyWhole(column, kind) || s.isFarFrom(below, column, value))
			names = append(names, value)
		}
	}
	ordered, even := progression(names)
	switch {
	case !ordered:
		return false
	case cells[0] == "":
		// A data frame leaves the heading of its index empty.
		return countsFromZero || (s.tallies[0].decimals == 0 && s.tallies[0].blanks == 1 && slices.Contains([]string{"0", "1"}, below[0][0])) ||
			(allUnlike && s.tallies[0].texts > 0)
	case len(names) < 2 || !allUnlike:
		return false
	}
	hasLabel := len(names) < len(cells)
	return countsFromZero || (len(below) >= leastWitnesses && ((even && len(names) > 2) || (hasLabel && slices.Min(names) >= 100)))
}

// isOnlyWhole reports whether a cell of this kind is the one whole number in a column of decimals.
func (s survey) isOnlyWhole(column int, kind cellKind) bool {
	return kind == wholeCell && s.tallies[column].wholes == 1 && s.tallies[column].decimals > 0
}

// isFarFrom reports whether a value lies outside a column's range by more than that range is wide.
func (s survey) isFarFrom(rows [][]string, column int, value float64) bool {
	low, high := math.Inf(1), math.Inf(-1)
	for _, cells := range rows {
		if column < len(cells) {
			if other, kind := s.parse(cells[column]); kind.isNumber() {
				low, high = min(low, other), max(high, other)
			}
		}
	}
	return len(rows) >= leastWitnesses && low <= high && (value < 2*low-high || value > 2*high-low)
}

// progression reports whether there are values and they only rise or only fall, and whether by
// about equal steps.
func progression(values []float64) (ordered, even bool) {
	even = true
	for i := 1; i < len(values); i++ {
		ratio := (values[i] - values[i-1]) / (values[1] - values[0])
		if !(ratio > 0) {
			return false, false
		}
		even = even && ratio > 0.5 && ratio < 2
	}
	return len(values) > 0, even
}
