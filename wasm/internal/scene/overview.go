package scene

import (
	"math"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

// Named columns whose spreads differ by more than unlikeSpreads are taken to be in unlike units. A picture in the file's own
// units would show only the widest. The coordinates of a scan or of an embedding are seldom so far apart.
const unlikeSpreads = 10

// An Overview is a view of a table, where distances need mean nothing.
type Overview struct {
	Scene *Scene `json:"scene"`
	// Standardised says that each column was divided by its spread.
	Standardised bool `json:"standardised"`
	// Classes names the labels. Members holds each shown point's place among them, or −1 for none.
	Classes []string `json:"classes"`
	Members []int    `json:"members"`
}

// HasUnlikeColumns reports whether a table's columns seem to be in unlike units. x, y and z never are.
func HasUnlikeColumns(table *pointfile.Table) bool {
	if table.Columns == nil || table.Format != "table" && table.Format != "json" || namesAxes(table.Columns) {
		return false
	}
	varying := slices.DeleteFunc(spreads(table.Points), func(spread float64) bool { return spread == 0 })
	return len(varying) > 1 && slices.Max(varying) > unlikeSpreads*slices.Min(varying)
}

// namesAxes reports names such as x, y, z or e1, e2, e3, which differ only in one letter or in their numbers.
func namesAxes(names []string) bool {
	stem := func(name string) string { return strings.TrimRight(strings.ToLower(name), "0123456789") }
	return !slices.ContainsFunc(names, func(name string) bool { return stem(name) != stem(names[0]) }) ||
		!slices.ContainsFunc(names, func(name string) bool { return !slices.Contains([]string{"x", "y", "z", "w"}, strings.ToLower(name)) })
}

// spreads holds each column's standard deviation.
func spreads(points cloud.Cloud) []float64 {
	mean, all := points.Mean(), make([]float64, points.Dim)
	for i := range points.Len() {
		for j, v := range points.At(i) {
			all[j] += (v - mean[j]) * (v - mean[j])
		}
	}
	for j, sum := range all {
		all[j] = math.Sqrt(sum / float64(points.Len()))
	}
	return all
}

// NewOverview shows a table. labels has one for each point, which is empty for no class, or is nil.
func NewOverview(table *pointfile.Table, labels []string) (*Overview, error) {
	points := table.Points
	overview := &Overview{Standardised: HasUnlikeColumns(table)}
	if overview.Standardised {
		units := spreads(points)
		points = points.Clone()
		for k := range points.Coords {
			if unit := units[k%points.Dim]; unit > 0 {
				points.Coords[k] /= unit
			}
		}
	}
	var err error
	overview.Scene, err = New(points)
	if err != nil || labels == nil {
		return overview, err
	}
	sorted := slices.Clone(labels)
	slices.Sort(sorted)
	overview.Classes = slices.DeleteFunc(slices.Compact(sorted), func(label string) bool { return label == "" })
	for _, point := range overview.Scene.shown {
		overview.Members = append(overview.Members, slices.Index(overview.Classes, labels[point]))
	}
	return overview, nil
}
