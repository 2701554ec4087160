package view

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/plots/figure"
)

// Dots draws points in the colour of a series.
func (v View) Dots(name string, points cloud.Cloud, series int) *figure.Chart {
	radius := vg.Length(min(max(40/math.Sqrt(float64(points.Len())), 0.8), 2.5))
	return v.Scatter(name, points, radius, figure.Plain(figure.Faint(figure.Colour(series), 0.5)))
}

// Scatter draws each point i as a disc of colour(i). The title counts those that the frame leaves out.
func (v View) Scatter(name string, points cloud.Cloud, radius vg.Length, colour func(i int) color.Color) *figure.Chart {
	chart := v.chart(name)
	xs, ys := v.flattenAll(points)
	outside := 0
	for i, x := range xs {
		if v.holds(x, ys[i]) {
			xs[i], ys[i] = v.project(x, ys[i])
		} else {
			xs[i] = math.NaN()
			outside++
		}
	}
	if outside > 0 {
		chart.Title.Text += fmt.Sprintf(" (%d of %d outside)", outside, len(xs))
	}
	chart.Dots("", xs, ys, radius, colour)
	v.finish(chart, color.NRGBA{R: 0x33, G: 0x33, B: 0x33})
	return chart
}

func (v View) chart(name string) *figure.Chart {
	if v.title != "" {
		name += " on " + v.title
	}
	if v.isPolar() {
		return figure.Blank(name, "", "")
	}
	return figure.New(name, v.xLabel, v.yLabel)
}

// finish fits a chart that has been drawn on to the view's box, and adds its guides in an ink that shows there.
func (v View) finish(chart *figure.Chart, ink color.NRGBA) {
	if v.earth {
		v.drawOutlines(chart, ink)
	}
	if v.isPolar() {
		v.finishPolar(chart, ink)
	} else {
		v.finishBox(chart)
	}
	if v.earth {
		v.drawScale(chart)
	}
}

func (v View) finishBox(chart *figure.Chart) {
	if v.disc {
		xs, ys := circle(v.Right)
		chart.Line("", xs, ys, figure.Solid(figure.Grey))
	}
	chart.X.Min, chart.X.Max, chart.Y.Min, chart.Y.Max = v.Left, v.Right, v.Bottom, v.Top
	if v.disc || v.globe {
		chart.BoxAspect = v.Aspect
	}
	WriteTicks(&chart.X, v.axes[0].column)
	WriteTicks(&chart.Y, v.axes[1].column)
	if v.periodic[0] {
		chart.X.Tick.Marker = angleTicks(v.Left, v.Right, v.axes[0].isFromZero())
	}
	if v.periodic[1] || v.globe {
		chart.Y.Tick.Marker = angleTicks(v.Bottom, v.Top, v.axes[1].isFromZero())
	}
}

func circle(radius float64) (xs, ys []float64) {
	const corners = 200
	for _, angle := range floats.Span(make([]float64, corners), 0, 2*math.Pi) {
		xs, ys = append(xs, radius*math.Cos(angle)), append(ys, radius*math.Sin(angle))
	}
	return xs, ys
}

// mapHeight and mapWidth suit a map with its colour bar.
const mapHeight = 400

func (d *Density) mapWidth() vg.Length { return vg.Length(170 + 330*max(d.View.Aspect, 1)) }

// Save writes the map as figure.Save does.
func (d *Density) Save(path string) error { return figure.Save(path, d.Map(), d.mapWidth(), mapHeight) }

// PNG gives the map as a file.
func (d *Density) PNG() []byte { return figure.PNG(d.Map(), d.mapWidth(), mapHeight) }

// Map draws the density beside its colour bar.
func (d *Density) Map() figure.Drawer {
	v, name := d.View, "density"
	if d.isMarginal {
		name = "marginal density"
	}
	chart := v.chart(name)
	chart.Title.Text += d.given
	switch {
	case d.Samples > 0:
		chart.Title.Text += fmt.Sprintf("\nestimated from %d samples", d.Samples)
	case d.Blur > 0 && v.earth:
		chart.Title.Text += ", blurred by " + distanceText(d.Blur*degree*earthRadius)
	case d.Blur > 0:
		chart.Title.Text += fmt.Sprintf(", blurred by %.2g°", d.Blur)
	}
	d.paint(chart, figure.Sequential(d.Low, d.High))
	v.finish(chart, color.NRGBA{R: 0xff, G: 0xff, B: 0xff})
	unit, logUnit := v.unit()
	return figure.WithLogColourBar(chart, figure.Sequential(d.Low+logUnit, d.High+logUnit), "probability"+unit)
}

// unit is what a picture's densities are against, and the log of its size in the units of a Density.
func (v View) unit() (words string, logSize float64) {
	switch {
	case v.earth:
		return " per km²", -2 * math.Log(earthRadius)
	case v.globe:
		return " per steradian", 0
	case v.axes[0].isAngle && v.axes[1].isAngle:
		return " per square degree", 2 * math.Log(degree)
	case v.disc:
		return " per unit of the disc's area", 0
	}
	joint := " per "
	for _, a := range v.axes {
		switch {
		case a.column.Type == schema.Label:
			continue
		case a.isAngle:
			words, logSize = words+joint+"degree", logSize+math.Log(degree)
		case a.column.Type == schema.Time:
			const day = 86400
			words, logSize = words+joint+"day", logSize+math.Log(day)
		default:
			words += joint + "unit of " + a.name
		}
		joint = " and "
	}
	return words, logSize
}

// paint colours the cells. A picture blends neighbours, so discs and discrete cells are resampled more finely.
func (d *Density) paint(chart *figure.Chart, scale figure.Scale) {
	const pixels = 500
	v := d.View
	if !v.isPolar() && !d.isDiscrete(0) && !d.isDiscrete(1) {
		chart.Raster(d.Values, len(d.X), v.Left, v.Right, v.Bottom, v.Top, scale)
		return
	}
	left, right, bottom, top := v.Left, v.Right, v.Bottom, v.Top
	if v.isPolar() {
		left, right, bottom, top = -1, 1, -1, 1
	}
	values, xs := make([]float64, 0, pixels*pixels), middles(left, right, pixels)
	for _, y := range middles(bottom, top, pixels) {
		for _, x := range xs {
			values = append(values, d.at(v.unproject(x, y)))
		}
	}
	chart.Raster(values, pixels, left, right, bottom, top, scale)
}

// at blends the values of the four cells round a place. It is NaN outside the box.
func (d *Density) at(x, y float64) float64 {
	v := d.View
	if !v.holds(x, y) {
		return math.NaN()
	}
	between := func(axis int, share float64, size int) (before, after int, weight float64) {
		position := share*float64(size) - 0.5
		if d.isDiscrete(axis) {
			position = math.Round(position)
		}
		before, weight = int(math.Floor(position)), position-math.Floor(position)
		if v.goesRound(axis) {
			return (before + size) % size, (before + 1) % size, weight
		}
		return min(max(before, 0), size-1), min(before+1, size-1), weight
	}
	left, right, across := between(0, (x-v.Left)/(v.Right-v.Left), len(d.X))
	below, above, up := between(1, (y-v.Bottom)/(v.Top-v.Bottom), len(d.Y))
	along := func(row int) float64 {
		return (1-across)*d.Values[row*len(d.X)+left] + across*d.Values[row*len(d.X)+right]
	}
	return (1-up)*along(below) + up*along(above)
}
