package plots

import (
	"fmt"

	"github.com/tubular/tubular/geometry/dimension"
	"github.com/tubular/tubular/plots/figure"
)

// Dimension draws the dimension against scale, with the plateau and the interval.
func Dimension(path string, r *dimension.Result) error {
	title := fmt.Sprintf("dimension %.3g, by %s", r.Dimension, r.Method)
	if r.Plateau == nil {
		title = fmt.Sprintf("no plateau: the dimension runs from %.3g to %.3g", r.Range[0], r.Range[1])
	}
	chart := figure.New(title, "scale: the radius of a neighbourhood", "dimension")
	if r.Scales[0].Neighbours == 0 {
		chart.X.Label.Text = "scale: the noise level σ"
	}
	interval := fmt.Sprintf("interval, %.3g to %.3g", r.Interval[0], r.Interval[1])
	chart.Band(interval, r.Interval[0], r.Interval[1], figure.Faint(figure.Colour(1), 0.15))
	var scales, dimensions, plateauScales, plateauDimensions []float64
	top := r.Interval[1]
	for _, s := range r.Scales {
		scales, dimensions = append(scales, s.Scale), append(dimensions, s.Dimension)
		if s.OnPlateau {
			plateauScales, plateauDimensions = append(plateauScales, s.Scale), append(plateauDimensions, s.Dimension)
		}
		bar := []float64{s.Dimension - 2*s.Stderr, s.Dimension + 2*s.Stderr}
		chart.Line("", []float64{s.Scale, s.Scale}, bar, figure.Solid(figure.Grey))
		top = max(top, bar[1])
	}
	chart.Line("", scales, dimensions, figure.Solid(figure.Colour(0)))
	chart.Dots("each scale, ± 2 standard errors", scales, dimensions, 2.5, figure.Plain(figure.Colour(0)))
	if r.Plateau != nil {
		chart.Dots("plateau", plateauScales, plateauDimensions, 4, figure.Plain(figure.Colour(1)))
	}
	// In high dimensions all the scales lie within a small factor, which a logarithmic axis could not label.
	const margin, wide = 1.08, 5
	chart.X.Min, chart.X.Max = scales[0]/margin, scales[len(scales)-1]*margin
	if chart.X.Max > wide*chart.X.Min {
		figure.Logarithmic(&chart.X)
	}
	chart.Y.Min, chart.Y.Max = 0, 1.1*top
	return figure.Save(path, chart, 480, 340)
}
