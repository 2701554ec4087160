// Package figure gives the program's plots one look, on top of gonum/plot: colours that
// colour-blind readers can tell apart, a key below the axes, colour bars, and whole files.
package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Chart is a plot in the house style. Any gonum plotter can be added to it.
type Chart struct {
	*plot.Plot
	// EqualAspect widens one axis so that a unit is equally long on both.
	EqualAspect bool
	// BoxAspect, unless it is 0, shrinks the chart until its box is so many times as wide as high.
	BoxAspect float64
	key       []keyEntry
}

// New returns an empty chart with a light grid.
func New(title, xLabel, yLabel string) *Chart {
	c := Blank(title, xLabel, yLabel)
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{0xe4}, color.Gray{0xe4}
	c.Add(grid)
	return c
}

// Blank is New without the grid.
func Blank(title, xLabel, yLabel string) *Chart {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, xLabel, yLabel
	p.Title.TextStyle.Font, p.Title.Padding = sans(12), 6
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(10), sans(9)
		axis.Color, axis.Tick.Color = Grey, Grey
		axis.Padding, axis.Label.Padding, axis.Tick.Length = 0, 4, 4
		axis.Tick.Marker = plot.TickerFunc(RoundTicks)
	}
	return &Chart{Plot: p}
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// SmallText is the style of a key, and of notes on a chart.
func (c *Chart) SmallText() text.Style {
	return text.Style{Color: color.Black, Font: sans(9), Handler: c.TextHandler, YAlign: draw.YCenter}
}

// Solid is the usual line.
func Solid(colour color.Color) draw.LineStyle { return draw.LineStyle{Color: colour, Width: 1.5} }

// Dashed is the line for references and second readings.
func Dashed(colour color.Color) draw.LineStyle {
	return draw.LineStyle{Color: colour, Width: 1.1, Dashes: []vg.Length{4, 2.5}}
}

// finitePoints pairs the coordinates, and leaves out the pairs that cannot be drawn.
func finitePoints(xs, ys []float64) (points plotter.XYs, indices []int) {
	for i, x := range xs {
		if plotter.CheckFloats(x, ys[i]) == nil {
			points, indices = append(points, plotter.XY{X: x, Y: ys[i]}), append(indices, i)
		}
	}
	return points, indices
}

// Line joins the finite points. A name that is not empty goes in the key, here and below.
func (c *Chart) Line(name string, xs, ys []float64, style draw.LineStyle) {
	points, _ := finitePoints(xs, ys)
	line := &plotter.Line{XYs: points, LineStyle: style}
	c.Add(line)
	c.Key(name, line)
}

// Dots marks each finite point i with a disc of colour(i).
func (c *Chart) Dots(name string, xs, ys []float64, radius vg.Length, colour func(i int) color.Color) {
	points, indices := finitePoints(xs, ys)
	if len(points) == 0 {
		return
	}
	style := func(k int) draw.GlyphStyle {
		return draw.GlyphStyle{Color: colour(indices[k]), Radius: radius, Shape: draw.CircleGlyph{}}
	}
	c.Add(&plotter.Scatter{XYs: points, GlyphStyleFunc: style})
	sample := style(0)
	sample.Radius = max(radius, 2.5)
	c.Key(name, &plotter.Scatter{GlyphStyle: sample})
}

// Plain gives every dot one colour.
func Plain(colour color.Color) func(int) color.Color {
	return func(int) color.Color { return colour }
}

// Painter is a plotter that leaves the axes' ranges alone.
type Painter func(canvas draw.Canvas, p *plot.Plot)

// Plot implements plot.Plotter.
func (paint Painter) Plot(canvas draw.Canvas, p *plot.Plot) { paint(canvas, p) }

// Vertical rules the chart from bottom to top at x.
func (c *Chart) Vertical(name string, x float64, style draw.LineStyle) {
	c.Add(Painter(func(canvas draw.Canvas, p *plot.Plot) {
		if at := canvas.X(p.X.Norm(x)); canvas.ContainsX(at) {
			canvas.StrokeLine2(style, at, canvas.Min.Y, at, canvas.Max.Y)
		}
	}))
	c.Key(name, &plotter.Line{LineStyle: style})
}

// Band shades the chart from side to side between two heights.
func (c *Chart) Band(name string, low, high float64, colour color.Color) {
	c.Y.Min, c.Y.Max = min(c.Y.Min, low), max(c.Y.Max, high)
	c.Add(Painter(func(canvas draw.Canvas, p *plot.Plot) {
		canvas.Min.Y, canvas.Max.Y = canvas.Y(p.Y.Norm(low)), canvas.Y(p.Y.Norm(high))
		canvas.SetColor(colour)
		canvas.Fill(canvas.Path())
	}))
	c.Key(name, &plotter.Polygon{Color: colour})
}

// Draw implements Drawer.
func (c *Chart) Draw(canvas draw.Canvas) {
	canvas = c.drawKey(canvas)
	fitted := *c.Plot
	if size := fitted.DataCanvas(canvas).Size(); c.BoxAspect > 0 {
		spareX, spareY := max(size.X-size.Y*vg.Length(c.BoxAspect), 0), max(size.Y-size.X/vg.Length(c.BoxAspect), 0)
		canvas = draw.Crop(canvas, spareX/2, -spareX/2, spareY/2, -spareY/2)
	}
	// Tick labels change with the ranges and move the axes a little, so fit twice.
	for pass := 0; c.EqualAspect && pass < 2; pass++ {
		size := fitted.DataCanvas(canvas).Size()
		width, height := float64(size.X), float64(size.Y)
		unit := max((c.X.Max-c.X.Min)/width, (c.Y.Max-c.Y.Min)/height)
		if !(unit > 0) || math.IsInf(unit, 0) {
			break
		}
		x, y := (c.X.Min+c.X.Max)/2, (c.Y.Min+c.Y.Max)/2
		fitted.X.Min, fitted.X.Max = x-unit*width/2, x+unit*width/2
		fitted.Y.Min, fitted.Y.Max = y-unit*height/2, y+unit*height/2
	}
	fitted.Draw(canvas)
}
