package view

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/plots/figure"
)

// polarRoom is the half-width of a polar chart, whose disc has the radius 1. The rest is for the angles' labels.
const polarRoom = 1.16

// isPolar reports whether the box is drawn as a disc: the cap round a pole, or a bearing and a number, as in a wind rose.
func (v View) isPolar() bool {
	if v.globe {
		return v.goesRound(0) && v.Top-v.Bottom <= 90 && max(v.Top, -v.Bottom) > 90-leastSpan/100
	}
	return v.goesRound(0) && v.axes[0].isBearing && !v.axes[1].isAngle && v.axes[1].column.Type == schema.Number
}

// isArctic says that the top of the box is the disc's middle.
func (v View) isArctic() bool { return v.globe && v.Top > -v.Bottom }

// project takes a place in the box to the chart. On a disc, angles run clockwise from the top. The north pole is
// seen from above, so there they run the other way, from the bottom.
func (v View) project(x, y float64) (float64, float64) {
	if !v.isPolar() {
		return x, y
	}
	sine, cosine := math.Sincos(x * degree)
	radius := (y - v.Bottom) / (v.Top - v.Bottom)
	if v.isArctic() {
		return (1 - radius) * sine, (radius - 1) * cosine
	}
	return radius * sine, radius * cosine
}

// unproject is the inverse of project.
func (v View) unproject(x, y float64) (float64, float64) {
	if !v.isPolar() {
		return x, y
	}
	radius := math.Hypot(x, y)
	if v.isArctic() {
		radius, y = 1-radius, -y
	}
	return turnedTo(math.Atan2(x, y)/degree, v.Left), v.Bottom + radius*(v.Top-v.Bottom)
}

// finishPolar draws labelled rings and spokes in place of the axes.
func (v View) finishPolar(chart *figure.Chart, ink color.NRGBA) {
	// The rings' labels stand between two spokes.
	const labelAngle = 157.5
	guide := draw.LineStyle{Color: figure.Faint(ink, 0.3), Width: 0.4}
	rim := v.Top
	if v.isArctic() {
		rim = v.Bottom
	}
	note := func(x, y float64, text string, colour color.Color) {
		style := chart.SmallText()
		style.Color, style.XAlign = colour, draw.XCenter
		chart.Add(figure.Painter(func(canvas draw.Canvas, p *plot.Plot) {
			canvas.FillText(style, vg.Point{X: canvas.X(p.X.Norm(x)), Y: canvas.Y(p.Y.Norm(y))}, text)
		}))
	}
	for _, ring := range figure.RoundTicks(v.Bottom, v.Top) {
		x, y := v.project(labelAngle, ring.Value)
		if radius := math.Hypot(x, y); radius > 0.05 && radius < 0.95 {
			xs, ys := circle(radius)
			chart.Line("", xs, ys, guide)
			note(x, y, ring.Label, figure.Faint(ink, 1))
		}
	}
	start := v.axes[0].low
	if v.globe {
		start = -180
	}
	for _, spoke := range angleTicks(start, start+359, v.axes[0].isFromZero()) {
		x, y := v.project(spoke.Value, rim)
		chart.Line("", []float64{0, x}, []float64{0, y}, guide)
		note(x*1.1, y*1.07, spoke.Label+"°", color.Black)
	}
	xs, ys := circle(1)
	chart.Line("", xs, ys, draw.LineStyle{Color: figure.Grey, Width: 0.8})
	chart.HideAxes()
	chart.X.Label.Text = "round: " + v.xLabel + "      rings: " + v.yLabel
	chart.X.Min, chart.X.Max, chart.Y.Min, chart.Y.Max, chart.BoxAspect = -polarRoom, polarRoom, -polarRoom, polarRoom, 1
}
