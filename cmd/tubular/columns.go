package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/pointfile"
)

// alignColumns makes the table read from path correspond to another file or a model, called other,
// which has dim coordinates with the given names or none. Columns correspond by name where the
// names are the same, and else by position, unless a name shows that this would be wrong.
func alignColumns(cmd *cobra.Command, table *pointfile.Table, path string, dim int, names []string, other string) error {
	if table.Points.Dim != dim {
		return fmt.Errorf("%s has %d coordinates a point and %s has %d; pick the same ones with --columns", other, dim, path, table.Points.Dim)
	}
	sources := findColumns(table.Columns, names)
	moved := -1
	for j, source := range sources {
		if source >= 0 && source != j {
			moved = j
		}
	}
	if moved < 0 {
		return nil
	}
	if slices.Contains(sources, -1) {
		return fmt.Errorf("%q is coordinate %d in %s but %d in %s, and other names differ; give the columns the same names, or pick them with --columns",
			names[moved], moved+1, other, sources[moved]+1, path)
	}
	notify(cmd, "%s has the columns of %s in another order; matching them by name", path, other)
	old := make([]float64, dim)
	for _, point := range table.Points.Rows() {
		copy(old, point)
		for j, source := range sources {
			point[j] = old[source]
		}
	}
	table.Columns = names
	return nil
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
