package figure

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// RoundTicks marks about five multiples of 1, 2 or 5 times a power of ten.
func RoundTicks(low, high float64) (ticks []plot.Tick) {
	rough := (high - low) / 7
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, multiple := range []float64{1, 2, 5, 10} {
		if step*multiple >= rough {
			step *= multiple
			break
		}
	}
	for k := range 9 {
		// Adding zero turns −0 into 0.
		if value := (math.Ceil(low/step-1e-9)+float64(k))*step + 0; value <= high+1e-9*step {
			ticks = append(ticks, plot.Tick{Value: min(max(value, low), high), Label: label(value)})
		}
	}
	return ticks
}

func label(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 12, 64), 64)
	return strconv.FormatFloat(rounded, 'g', -1, 64)
}

// Logarithmic puts an axis, whose values must be positive, on a logarithmic scale.
func Logarithmic(axis *plot.Axis) {
	axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
}

func logTicks(low, high float64) (ticks []plot.Tick) {
	decades := math.Log10(high / low)
	if decades < 1 {
		return RoundTicks(low, high)
	}
	multiples := []float64{1}
	if decades <= 3 {
		multiples = []float64{1, 2, 5}
	}
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power += math.Ceil(decades / 8) {
		for _, multiple := range multiples {
			if value := multiple * math.Pow(10, power); value >= low && value <= high {
				ticks = append(ticks, plot.Tick{Value: value, Label: label(value)})
			}
		}
	}
	return ticks
}
