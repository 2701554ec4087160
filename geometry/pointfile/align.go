package pointfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
)

// Align makes the table, called own in messages, correspond to another file or a model, called other,
// which has dim coordinates with the given names or none. Columns correspond by name where the
// names are the same, and else by position, unless a name shows that this would be wrong.
func (t *Table) Align(own string, dim int, names []string, other string) (reordered bool, err error) {
	if t.Points.Dim != dim {
		return false, fmt.Errorf("%s has %d coordinates a point and %s has %d; pick the same ones with --columns", other, dim, own, t.Points.Dim)
	}
	sources := findColumns(t.Columns, names)
	moved := -1
	for j, source := range sources {
		if source >= 0 && source != j {
			moved = j
		}
	}
	if moved < 0 {
		return false, nil
	}
	if slices.Contains(sources, -1) {
		return false, fmt.Errorf("%q is coordinate %d in %s but %d in %s, and other names differ; give the columns the same names, or pick them with --columns",
			names[moved], moved+1, other, sources[moved]+1, own)
	}
	t.take(sources, names)
	return true, nil
}

// DropOthers leaves the table only the named columns, if it has them all and more.
func (t *Table) DropOthers(names []string) {
	if sources := findColumns(t.Columns, names); len(names) > 0 && len(names) < t.Points.Dim && !slices.Contains(sources, -1) {
		t.take(sources, names)
	}
}

func (t *Table) take(sources []int, names []string) {
	taken := cloud.New(t.Points.Len(), len(sources))
	for i := range taken.Len() {
		for j, source := range sources {
			taken.At(i)[j] = t.Points.At(i)[source]
		}
	}
	t.Points, t.Columns = taken, names
}

// findColumns gives each name's place among the columns, or −1. It prefers the same letter case,
// and gives no place twice.
func findColumns(columns, names []string) []int {
	places, taken := slices.Repeat([]int{-1}, len(names)), make([]bool, len(columns))
	for _, key := range []func(string) string{strings.TrimSpace, strings.ToLower} {
		free := map[string][]int{}
		for place, column := range columns {
			if !taken[place] {
				free[key(column)] = append(free[key(column)], place)
			}
		}
		for j, name := range names {
			if found := free[key(name)]; places[j] < 0 && len(found) > 0 {
				places[j], taken[found[0]], free[key(name)] = found[0], true, found[1:]
			}
		}
	}
	return places
}
