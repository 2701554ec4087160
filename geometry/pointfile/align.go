package pointfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/internal/columnname"
)

// Align makes the table, called own in messages, correspond to another file or a model, called other,
// which has dim coordinates with the given names or none.
//
// Columns correspond by the meaning of their names, and those that other lacks are left out. They
// correspond by position only where one side has no names, or where Options.Columns picked them.
// Unless the names are the same and in the same order, the note says which column was taken as what.
func (t *Table) Align(own string, dim int, names []string, other string) (note string, err error) {
	from := t
	sources := findColumns(t.Columns, names)
	// What looked like a label is a coordinate after all if the other side has it.
	if whole := t.unabridged; whole != nil {
		if wider := findColumns(whole.Columns, names); isComplete(wider) || (!isComplete(sources) && whole.Points.Dim == dim) {
			from, sources = whole, wider
		}
	}
	byName := isComplete(sources)
	if byName {
		err = from.checkUnits(own, sources, names, other)
	} else {
		err = from.checkPositions(own, dim, sources, names, other)
		sources = firstColumns(dim)
	}
	if err != nil {
		return "", err
	}
	inOrder := slices.Equal(sources, firstColumns(from.Points.Dim))
	if from.Points.Dim > t.Points.Dim || !inOrder || (names != nil && from.Columns != nil && !slices.EqualFunc(from.Columns, names, strings.EqualFold)) {
		note = from.describe(own, sources, heading{dim, names}, other)
	}
	*t = *from
	if !inOrder {
		t.take(sources)
	}
	t.unabridged = nil
	return note, nil
}

func isComplete(sources []int) bool { return len(sources) > 0 && !slices.Contains(sources, -1) }

func (t *Table) checkUnits(own string, sources []int, names []string, other string) error {
	for j, source := range sources {
		if t.Columns[source] == names[j] {
			continue
		}
		ours, theirs := columnname.Parse(t.Columns[source]).Unit, columnname.Parse(names[j]).Unit
		if ours != theirs && ours != "" && theirs != "" {
			return fmt.Errorf("%s in %s and %s in %s have different units; convert one, and give both the same name",
				quoted(t.Columns[source]), own, quoted(names[j]), other)
		}
	}
	return nil
}

// checkPositions fails where the columns cannot be taken in the order in which they stand.
func (t *Table) checkPositions(own string, dim int, sources []int, names []string, other string) error {
	if t.Points.Dim != dim {
		return fmt.Errorf("%s has %d coordinates a point and %s has %d; pick the same ones with --columns", other, dim, own, t.Points.Dim)
	}
	for j, source := range sources {
		if source >= 0 && source != j {
			return fmt.Errorf("%s is coordinate %d in %s but %d in %s, and other names differ; give the columns the same names, or pick them with --columns",
				quoted(names[j]), j+1, other, source+1, own)
		}
	}
	if onlyNumber(t.Columns) || onlyNumber(names) {
		return nil
	}
	if !t.picked {
		return fmt.Errorf("%s has the columns %s, but %s has %s; give them the same names, or if they correspond in order, pick %s with --columns",
			own, abridged(t.Columns), other, abridged(names), t.numbers())
	}
	for j, name := range names {
		ours, theirs := columnname.Parse(t.Columns[j]), columnname.Parse(name)
		if (ours.Has("lon") && theirs.Has("lat")) || (ours.Has("lat") && theirs.Has("lon")) {
			return fmt.Errorf("%s in %s would be taken as %s in %s; give the columns the same names",
				quoted(t.Columns[j]), own, quoted(name), other)
		}
		if (ours.Has("x") && theirs.Has("lat")) || (ours.Has("lat") && theirs.Has("x")) {
			return fmt.Errorf("%s in %s would be taken as %s in %s, but on a map x is the longitude; give the columns the same names",
				quoted(t.Columns[j]), own, quoted(name), other)
		}
	}
	return nil
}

// onlyNumber reports whether names say no more than positions do, as with none, or x1, x2, x3.
func onlyNumber(names []string) bool {
	var stem string
	var first int
	for j, name := range names {
		meaning := columnname.Parse(name).Meaning()
		number, err := strconv.Atoi(meaning[len(columnname.Stem(meaning)):])
		if j == 0 {
			stem, first = columnname.Stem(meaning), number
		}
		if err != nil || columnname.Stem(meaning) != stem || number != first+j {
			return false
		}
	}
	return true
}

// numbers is the value of --columns that picks the table's columns.
func (t *Table) numbers() string {
	first, last := t.Sources[0], t.Sources[len(t.Sources)-1]
	if len(t.Sources) > 2 && last-first == len(t.Sources)-1 {
		return fmt.Sprintf("%d-%d", first+1, last+1)
	}
	numbers := make([]string, len(t.Sources))
	for j, source := range t.Sources {
		numbers[j] = strconv.Itoa(source + 1)
	}
	return strings.ReplaceAll(abridged(numbers), ", ", ",")
}

func (t *Table) describe(own string, sources []int, theirs heading, other string) string {
	pairs, unused := make([]string, len(sources)), slices.Clone(t.Used)
	for j, source := range sources {
		pairs[j], unused[source] = t.Used[source]+" as "+theirs.label(j), ""
	}
	note := fmt.Sprintf("%s: to match %s, took %s", own, other, abridged(pairs))
	if unused = slices.DeleteFunc(unused, func(name string) bool { return name == "" }); len(unused) > 0 {
		note += "; left out " + abridged(unused)
	}
	return note
}

// take leaves the table the coordinates with the given indices, in that order.
func (t *Table) take(kept []int) {
	taken := cloud.New(t.Points.Len(), len(kept))
	for i := range taken.Len() {
		to, from := taken.At(i), t.Points.At(i)
		for j, k := range kept {
			to[j] = from[k]
		}
	}
	t.Points, t.Used, t.Sources = taken, subset(t.Used, kept), subset(t.Sources, kept)
	if t.Columns != nil {
		t.Columns = subset(t.Columns, kept)
	}
}

func subset[T any](all []T, kept []int) []T {
	some := make([]T, len(kept))
	for j, k := range kept {
		some[j] = all[k]
	}
	return some
}

// findColumns gives each name's place among the columns, or −1. It prefers the same spelling, and
// gives no place twice. Repeats of one spelling pair up in order; other names must fit one column only.
func findColumns(columns, names []string) []int {
	places, taken := slices.Repeat([]int{-1}, len(names)), make([]bool, len(columns))
	for pass, key := range []func(string) string{strings.TrimSpace, strings.ToLower, meaningAndUnit, meaning} {
		if !slices.Contains(places, -1) {
			break
		}
		free := map[string][]int{}
		for place, column := range columns {
			if !taken[place] {
				free[key(column)] = append(free[key(column)], place)
			}
		}
		for j, name := range names {
			if places[j] >= 0 {
				continue
			}
			if found := free[key(name)]; len(found) == 1 || (len(found) > 1 && pass == 0) {
				places[j], taken[found[0]], free[key(name)] = found[0], true, found[1:]
			}
		}
	}
	return places
}

func meaning(name string) string { return columnname.Parse(name).Meaning() }

func meaningAndUnit(name string) string {
	parsed := columnname.Parse(name)
	return parsed.Meaning() + " " + parsed.Unit
}
