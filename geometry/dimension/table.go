package dimension

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

// NoLabels, as the name of the column of labels, asks for no classes.
const NoLabels = "none"

// A column that is not asked for gives classes only if it has at most mostUnasked labels.
const mostUnasked = 20

// Labelled is a file's coordinates, and the class of each of their rows.
type Labelled struct {
	*pointfile.Table
	// Labels is nil if there are no classes. LabelColumn names the column that they came from.
	Labels      []string
	LabelColumn string
}

// Label splits a table that was read with Options.Cells into coordinates and labels. column names that of the
// labels. If it is empty, the file's own is taken: one named as labels are, or else the first with a few words or codes.
func Label(cells *pointfile.Table, column string) (*Labelled, error) {
	table, err := cells.Coordinates()
	if err != nil || column == NoLabels {
		return &Labelled{Table: table}, err
	}
	j := ownLabels(cells)
	if column != "" {
		j, err = cells.Find(column)
	}
	if err != nil || j < 0 {
		return &Labelled{Table: table}, err
	}
	var others []int
	for k, source := range table.Sources {
		if source != cells.Sources[j] {
			others = append(others, k)
		}
	}
	if len(others) < table.Points.Dim {
		table = table.Pick(others)
	}
	labelled := &Labelled{Table: table, LabelColumn: cells.Name(j)}
	labelled.SetLabels(LabelsIn(cells, j))
	return labelled, nil
}

func ownLabels(cells *pointfile.Table) int {
	roles := cells.Roles()
	for _, wanted := range []string{pointfile.NamedLabel, pointfile.Words, pointfile.FewWholes} {
		for j, role := range roles {
			if role != wanted {
				continue
			}
			classes := len(slices.Compact(slices.Sorted(slices.Values(LabelsIn(cells, j)))))
			if classes > 1 && classes <= mostUnasked {
				return j
			}
		}
	}
	return -1
}

// LabelsIn gives the text of column j, which is empty for a gap.
func LabelsIn(cells *pointfile.Table, j int) []string {
	labels := make([]string, cells.Points.Len())
	for i := range labels {
		if text := cells.Text(i, j); !pointfile.IsGap(text) {
			labels[i] = text
		}
	}
	return labels
}

// SetLabels takes one for each of the file's rows, with those that were left out for their gaps.
func (l *Labelled) SetLabels(labels []string) {
	l.Labels = labels
	if l.GapRows == 0 || len(labels) != l.Points.Len()+l.GapRows {
		return
	}
	l.Labels = nil
	for row, mark := range l.InFileRows(cloud.New(l.Points.Len(), 1)).Coords {
		if !math.IsNaN(mark) {
			l.Labels = append(l.Labels, labels[row])
		}
	}
}

// Measure gives the dimension of the coordinates, and of each class.
func (l *Labelled) Measure(ctx context.Context, options Options) (*Result, error) {
	r, err := Measure(ctx, InMemory(l.Points), options)
	if err != nil || l.Labels == nil {
		return r, err
	}
	return r, r.MeasureClasses(ctx, l.Labels, options)
}
