package plots

import (
	"cmp"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/plots/figure"
	"github.com/tubular/tubular/plots/view"
)

// tablePairs plots three of a table's columns two at a time, numbers before
// dates and labels, coloured by the first other column that has a few labels.
func tablePairs(rows cloud.Cloud, columns schema.Schema) (panels []figure.Drawer) {
	const mostShown = 3
	order := make([]int, rows.Dim)
	for j := range order {
		order[j] = j
	}
	rank := map[schema.Type]int{schema.Number: 0, schema.Time: 1, schema.Label: 2}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank[columns.Types[a].Type], rank[columns.Types[b].Type]) })
	shown, colouring := min(len(order), mostShown), -1
	// Two columns make a picture, so a third that has labels colours it.
	for at := min(2, len(order)); at < len(order) && colouring < 0; at++ {
		if labels := len(columns.Types[order[at]].Labels); labels > 1 && labels <= view.MostKeyedLabels {
			shown, colouring = min(shown, at), order[at]
		}
	}
	for y := range shown {
		for x := range y {
			panels = append(panels, tablePair(rows, columns, order[x], order[y], colouring))
		}
	}
	if panels == nil {
		panels = pairs(rows, columns)
		view.WriteTicks(&panels[0].(*figure.Chart).X, columns.Types[0])
	}
	return panels
}

// tablePair plots column y against column x, with a colour for each label of column colouring unless that is −1.
func tablePair(rows cloud.Cloud, columns schema.Schema, x, y, colouring int) *figure.Chart {
	chart, labels := figure.New("", columns.Name(x), columns.Name(y)), []string{""}
	if colouring >= 0 {
		labels = columns.Types[colouring].Labels
	}
	for index, label := range labels {
		var xs, ys []float64
		for i := range rows.Len() {
			if row := rows.At(i); colouring < 0 || int(row[colouring]) == index {
				xs, ys = append(xs, row[x]), append(ys, row[y])
			}
		}
		chart.Dots(label, xs, ys, 1.2, figure.Plain(figure.Faint(figure.Colour(index), 0.6)))
	}
	view.WriteTicks(&chart.X, columns.Types[x])
	view.WriteTicks(&chart.Y, columns.Types[y])
	return chart
}
