package view

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"

	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/plots/figure"
)

// MostKeyedLabels is the most labels that get a colour each, or a tick each.
const MostKeyedLabels = 10

// WriteTicks marks an axis with a column's labels, or with three of its times.
func WriteTicks(axis *plot.Axis, column schema.Column) {
	var values []float64
	switch column.Type {
	case schema.Time:
		span := axis.Max - axis.Min
		values = []float64{axis.Min + span/6, axis.Min + span/2, axis.Max - span/6}
	case schema.Label:
		axis.Min, axis.Max = -0.5, float64(len(column.Labels))-0.5
		for index := 0; index < len(column.Labels); index += 1 + (len(column.Labels)-1)/MostKeyedLabels {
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

// angleTicks marks a range of degrees. Past the seam, the labels start again.
func angleTicks(low, high float64, fromZero bool) (ticks plot.ConstantTicks) {
	// A wide range is marked in shares of a right angle.
	const wide, step = 170, 45
	ticks = figure.RoundTicks(low, high)
	if high-low > wide {
		ticks = nil
		for value := math.Ceil(low/step) * step; value <= high; value += step {
			ticks = append(ticks, plot.Tick{Value: value})
		}
	}
	for i, tick := range ticks {
		if tick.Value > 360 || tick.Value > 180 && !fromZero {
			tick.Value -= 360
		}
		// Adding zero turns −0 into 0.
		ticks[i].Label = strconv.FormatFloat(math.Round(tick.Value*1e8)/1e8+0, 'f', -1, 64)
	}
	return ticks
}
