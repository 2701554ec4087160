package pointfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// heading is a file's columns: how many, and their names where it has any.
type heading struct {
	width int
	names []string
}

func (h heading) name(column int) string {
	if column < len(h.names) {
		return h.names[column]
	}
	return ""
}

// label is a column's name, or else its number.
func (h heading) label(column int) string {
	if name := h.name(column); name != "" {
		return name
	}
	return strconv.Itoa(column + 1)
}

// pick turns Options.Columns into indices.
func (h heading) pick(choices []string) ([]int, error) {
	var picked []int
	seen := make([]bool, h.width)
	for _, choice := range choices {
		first, last, err := h.span(strings.TrimSpace(choice))
		if err != nil {
			return nil, err
		}
		for column := first; column <= last; column++ {
			if seen[column] {
				return nil, fmt.Errorf("column %s is picked twice", printable(h.label(column)))
			}
			seen[column] = true
			picked = append(picked, column)
		}
	}
	return picked, nil
}

// span reads one choice as a single column, as a list's columns or, failing that, as a range.
func (h heading) span(choice string) (first, last int, err error) {
	column, err := h.find(choice)
	if err != nil || !strings.EqualFold(h.name(column), choice) {
		if start, count := h.list(choice); count > 0 {
			return start, start + count - 1, nil
		}
	}
	from, to, isRange := strings.Cut(choice, "-")
	if !isRange || (err == nil && strings.EqualFold(h.name(column), choice)) {
		return column, column, err
	}
	if to == "" {
		to = strconv.Itoa(h.width)
	}
	first, fromErr := h.find(from)
	last, toErr := h.find(to)
	if fromErr != nil || toErr != nil || first > last {
		return column, column, err
	}
	return first, last, nil
}

// find prefers the exact name, then the name in another letter case, then the number, and last a name
// of the same meaning.
func (h heading) find(choice string) (int, error) {
	for _, matches := range []func(string) bool{
		func(name string) bool { return name == choice },
		func(name string) bool { return strings.EqualFold(name, choice) },
	} {
		if column := slices.IndexFunc(h.names, matches); column >= 0 && choice != "" {
			if slices.ContainsFunc(h.names[column+1:], matches) {
				return 0, fmt.Errorf("several columns are named %s; pick one by its number", quoted(choice))
			}
			return column, nil
		}
	}
	if number, err := strconv.Atoi(choice); err == nil && number >= 1 && number <= h.width {
		return number - 1, nil
	}
	if column := findColumns(h.names, []string{choice})[0]; column >= 0 && meaning(choice) != "" {
		return column, nil
	}
	if h.names == nil {
		return 0, fmt.Errorf("%w %s; the columns have no names, so pick from the numbers 1 to %d", ErrNoSuchColumn, quoted(choice), h.width)
	}
	return 0, fmt.Errorf("%w %s; pick from %s, or the numbers 1 to %d", ErrNoSuchColumn, quoted(choice), abridged(h.names), h.width)
}

// firstColumns returns 0, 1, … count−1.
func firstColumns(count int) []int {
	columns := make([]int, count)
	for i := range columns {
		columns[i] = i
	}
	return columns
}
