package pointfile

import (
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/internal/columnname"
)

const (
	// Named columns whose spreads differ by more than unlikeSpreads may be in unlike units.
	// The coordinates of an embedding are seldom so far apart.
	unlikeSpreads = 10
	// Up to scanColumns may be a thin scan's, whatever they are called.
	scanColumns = 3
)

// HasUnlikeUnits reports whether the columns seem to be in units so unlike that a distance sees only the widest.
// Axes such as x, y and z never are, nor columns whose names all state one unit. Two or three columns must state unlike ones.
func (t *Table) HasUnlikeUnits() bool {
	if t.Columns == nil || t.Faces != nil || namesAxes(t.Columns) {
		return false
	}
	units := map[string]bool{}
	for _, name := range t.Columns {
		units[columnname.Parse(name).Unit] = true
	}
	if len(units) == 1 && !units[""] {
		return false
	}
	delete(units, "")
	if len(t.Columns) <= scanColumns && len(units) < 2 {
		return false
	}
	varying := slices.DeleteFunc(t.Points.Spreads(), func(spread float64) bool { return spread == 0 })
	return len(varying) > 1 && slices.Max(varying) > unlikeSpreads*slices.Min(varying)
}

// namesAxes reports names such as x, y, z or e1, e2, e3, which differ only in one letter or in their numbers.
func namesAxes(names []string) bool {
	stem := func(name string) string { return columnname.Stem(strings.ToLower(name)) }
	hasOtherStem := func(name string) bool { return stem(name) != stem(names[0]) }
	isNoAxis := func(name string) bool { return !slices.Contains([]string{"x", "y", "z", "w"}, strings.ToLower(name)) }
	return !slices.ContainsFunc(names, hasOtherStem) || !slices.ContainsFunc(names, isNoAxis)
}
