package plots

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/plots/figure"
)

// mostKeyedLabels is the most labels that get a colour each, or a tick each.
const mostKeyedLabels = 10

// TableSamples gives a PNG file of a table's rows: three of its columns two at a time, numbers before
// dates and labels, coloured by the first other column that has a few labels.
func TableSamples(rows cloud.Cloud, columns schema.Schema) []byte {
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
		if labels := len(columns.Types[order[at]].Labels); labels > 1 && labels <= mostKeyedLabels {
			shown, colouring = min(shown, at), order[at]
		}
	}
	var panels []figure.Drawer
	for y := range shown {
		for x := range y {
			panels = append(panels, tablePair(rows, columns, order[x], order[y], colouring))
		}
	}
	if panels == nil {
		panels = pairs(rows, []string{columns.Name(0)})
		writeTicks(&panels[0].(*figure.Chart).X, columns.Types[0])
	}
	return figure.PNG(figure.Grid(len(panels), panels...), 380*vg.Length(len(panels)), 360)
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
	writeTicks(&chart.X, columns.Types[x])
	writeTicks(&chart.Y, columns.Types[y])
	return chart
}

// writeTicks marks an axis with a column's labels, or with three of its times.
func writeTicks(axis *plot.Axis, column schema.Column) {
	var values []float64
	switch column.Type {
	case schema.Time:
		span := axis.Max - axis.Min
		values = []float64{axis.Min + span/6, axis.Min + span/2, axis.Max - span/6}
	case schema.Label:
		axis.Min, axis.Max = -0.5, float64(len(column.Labels))-0.5
		for index := 0; index < len(column.Labels); index += 1 + (len(column.Labels)-1)/mostKeyedLabels {
			values = append(values, float64(index))
		}
	default:
		return
	}
	var ticks plot.ConstantTicks
	for _, value := range values {
		ticks = append(ticks, plot.Tick{Value: value, Label: column.Format(column.Round(value))})
	}
	axis.Tick.Marker = ticks
}
