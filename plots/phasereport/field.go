package phasereport

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/plots/figure"
)

const framesAcross = 3

func (r Report) frameChart(frame phase.Frame) *figure.Chart {
	chart := figure.New(levelText(&frame.Level), "", "")
	u, v := r.Field.U, r.Field.V
	chart.EqualAspect = true
	chart.X.Min, chart.X.Max, chart.Y.Min, chart.Y.Max = u[0], u[len(u)-1], v[0], v[len(v)-1]
	return chart
}

func (r Report) addData(chart *figure.Chart, radius vg.Length, colour color.Color) {
	places := r.Field.Data.Rows()
	xs := column(places, func(p []float64) float64 { return p[0] })
	ys := column(places, func(p []float64) float64 { return p[1] })
	chart.Dots("", xs, ys, radius, figure.Plain(colour))
}

func (r Report) scoreCharts() figure.Drawer {
	var charts []figure.Drawer
	for _, frame := range r.Field.Frames {
		chart := r.frameChart(frame)
		r.addData(chart, 1, figure.Colour(1))
		chart.Add(r.arrows(frame))
		charts = append(charts, chart)
	}
	return figure.Grid(framesAcross, charts...)
}

// arrows draws the score on a coarser grid. Lengths go as its square root, so weak scores show.
func (r Report) arrows(frame phase.Frame) figure.Painter {
	const stride = 3
	u, v, scores := r.Field.U, r.Field.V, frame.Score.Rows()
	strongest := floats.Max(column(scores, func(s []float64) float64 { return floats.Norm(s, 2) }))
	style := draw.LineStyle{Color: figure.Colour(0), Width: 0.7}
	return func(canvas draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&canvas)
		for i, score := range scores {
			across, up, strength := i%len(u), i/len(u), floats.Norm(score, 2)
			if across%stride != 0 || up%stride != 0 || strength == 0 {
				continue
			}
			half := vg.Point{X: vg.Length(score[0] / strength), Y: vg.Length(score[1] / strength)}.
				Scale((x(u[stride]) - x(u[0])) * vg.Length(0.5*math.Sqrt(strength/strongest)))
			middle, barb := vg.Point{X: x(u[across]), Y: y(v[up])}, vg.Point{X: -half.Y, Y: half.X}.Scale(0.4)
			tip, neck := middle.Add(half), middle.Add(half.Scale(0.2))
			canvas.StrokeLines(style, []vg.Point{middle.Sub(half), tip, neck.Add(barb), tip, neck.Sub(barb)})
		}
	}
}

func (r Report) jacobianCharts() figure.Drawer {
	var logarithms [][]float64
	for _, frame := range r.Field.Frames {
		logarithms = append(logarithms, column(frame.SquaredJacobian, func(square float64) float64 { return math.Log10(max(square, 1e-300)) }))
	}
	// The Jacobian vanishes here and there, and those few cells should not set the scale.
	sorted := slices.Sorted(slices.Values(slices.Concat(logarithms...)))
	scale := figure.Sequential(sorted[len(sorted)/200], sorted[len(sorted)-1]+0.01)
	var charts []figure.Drawer
	for k, frame := range r.Field.Frames {
		chart := r.frameChart(frame)
		chart.Raster(logarithms[k], len(r.Field.U), chart.X.Min, chart.X.Max, chart.Y.Min, chart.Y.Max, scale)
		r.addData(chart, 0.5, color.White)
		charts = append(charts, chart)
	}
	return figure.WithColourBar(figure.Grid(framesAcross, charts...), scale, "log10 of the squared Jacobian")
}
