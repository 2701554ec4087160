package scene

import (
	"slices"

	"github.com/tubular/tubular/geometry/pointfile"
)

// An Overview is a view of a table, where distances need mean nothing.
type Overview struct {
	Scene *Scene `json:"scene"`
	// Standardised says that each column was divided by its spread.
	Standardised bool `json:"standardised"`
	// Classes names the labels. Members holds each shown point's place among them, or −1 for none.
	Classes []string `json:"classes"`
	Members []int    `json:"members"`
}

// NewOverview shows a table. labels has one for each point, which is empty for no class, or is nil.
func NewOverview(table *pointfile.Table, labels []string) (*Overview, error) {
	points := table.Points
	overview := &Overview{Standardised: table.HasUnlikeUnits()}
	if overview.Standardised {
		units := points.Spreads()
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
