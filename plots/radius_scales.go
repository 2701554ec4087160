package plots

import (
	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/plots/figure"
)

// scalesChart draws the smoothed radius against the scale, with its intervals, or is nil where it has no value.
func scalesChart(curve []*reach.Smoothed) *figure.Chart {
	chart := figure.New("radius of the smoothed shape", "scale of smoothing", "smoothed radius")
	var scales, radii []float64
	for i, s := range curve {
		if s.Radius == nil {
			continue
		}
		scales, radii = append(scales, s.Scale), append(radii, *s.Radius)
		chart.Line("", []float64{s.Scale, s.Scale}, []float64{s.Interval.Low, s.Interval.High}, figure.Solid(figure.Colour(0)))
		// No line bridges a scale that has no radius.
		if i > 0 && curve[i-1].Radius != nil {
			chart.Line("", scales[len(scales)-2:], radii[len(radii)-2:], figure.Solid(figure.Faint(figure.Colour(0), 0.4)))
		}
	}
	if len(scales) == 0 {
		return nil
	}
	const margin = 1.3
	ends := []float64{scales[0] / margin, scales[len(scales)-1] * margin}
	chart.Line("radius = scale, as at a crease", ends, ends, figure.Dashed(figure.Grey))
	chart.Dots("with its interval", scales, radii, vg.Length(2.5), figure.Plain(figure.Colour(0)))
	chart.Y.Max *= margin
	figure.Logarithmic(&chart.X)
	figure.Logarithmic(&chart.Y)
	return chart
}
