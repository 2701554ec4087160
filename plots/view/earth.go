package view

import (
	"fmt"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/tubular/tubular/geometry/outline"
	"github.com/tubular/tubular/plots/figure"
)

const (
	// earthRadius is the mean one, in km.
	earthRadius = 6371.0088
	// leastOutlined is the width, in degrees of a great circle, of the smallest map with outlines. They are true to a
	// kilometre or two, and would mislead on a map of a town.
	leastOutlined = 0.3
)

// groundWidth is that of the map through its middle, in degrees of a great circle.
func (v View) groundWidth() float64 {
	if v.isPolar() {
		return 2 * (v.Top - v.Bottom)
	}
	return (v.Right - v.Left) * v.parallel((v.Bottom+v.Top)/2)
}

// drawOutlines adds the coasts, and the borders more faintly.
func (v View) drawOutlines(chart *figure.Chart, ink color.NRGBA) {
	extent := max(v.groundWidth(), v.Top-v.Bottom)
	if extent < leastOutlined {
		return
	}
	lines, err := outline.For(extent)
	if err != nil {
		chart.Title.Text += "\n" + err.Error()
	}
	chart.Add(figure.Painter(func(canvas draw.Canvas, p *plot.Plot) {
		coast := draw.LineStyle{Color: figure.Faint(ink, 0.85), Width: 0.6}
		border := draw.LineStyle{Color: figure.Faint(ink, 0.7), Width: 0.45}
		for _, line := range lines {
			style := coast
			if line.IsBorder {
				style = border
			}
			canvas.StrokeLines(style, v.visible(line.Places, canvas, p)...)
		}
	}))
}

// visible gives the stretches of a line that lie in the box, on the canvas.
func (v View) visible(places [][2]float64, canvas draw.Canvas, p *plot.Plot) (stretches [][]vg.Point) {
	toX, toY := p.Transforms(&canvas)
	onCanvas := func(longitude, latitude float64) vg.Point {
		x, y := v.project(longitude, min(max(latitude, v.Bottom-v.overhang()), v.Top+v.overhang()))
		return vg.Point{X: toX(x), Y: toY(y)}
	}
	// A line's longitudes, and the box's, may each run on by a turn.
	for turn := -360.0; turn <= 720; turn += 360 {
		isOpen := false
		for i := 1; i < len(places); i++ {
			from, to := places[i-1], places[i]
			if max(from[0], to[0])+turn < v.Left || min(from[0], to[0])+turn > v.Right ||
				max(from[1], to[1]) < v.Bottom || min(from[1], to[1]) > v.Top {
				isOpen = false
				continue
			}
			if !isOpen {
				stretches, isOpen = append(stretches, []vg.Point{onCanvas(from[0]+turn, from[1])}), true
			}
			last := &stretches[len(stretches)-1]
			*last = append(*last, onCanvas(to[0]+turn, to[1]))
		}
	}
	return canvas.ClipLinesXY(stretches...)
}

// overhang is how far past the box a line may be drawn. The canvas clips it to a box, but not to a disc.
func (v View) overhang() float64 {
	if v.isPolar() {
		return 0
	}
	return 180
}

// drawScale adds a bar of a round distance, on a plate in the lower left corner.
func (v View) drawScale(chart *figure.Chart) {
	// The bar takes at most this share of the width. On a map of more degrees than tall, it says where it holds.
	const longest, tall, pad, height = 0.2, 10, 4, 20
	across := v.groundWidth() * degree * earthRadius
	if v.isPolar() {
		across *= polarRoom
	}
	length := roundedDown(longest * across)
	text := distanceText(length)
	if middle := math.Round((v.Bottom + v.Top) / 2); v.Top-v.Bottom > tall && !v.isPolar() {
		text += " at " + latitudeText(middle)
	}
	style := chart.SmallText()
	chart.Add(figure.Painter(func(canvas draw.Canvas, _ *plot.Plot) {
		bar := canvas.Size().X * vg.Length(length/across)
		corner := canvas.Min.Add(vg.Point{X: pad, Y: pad})
		plate := vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: max(bar, style.Width(text)) + 2*pad, Y: height})}
		canvas.SetColor(color.NRGBA{R: 0xff, G: 0xff, B: 0xff, A: 0xd0})
		canvas.Fill(plate.Path())
		x, y := corner.X+pad, corner.Y+pad
		canvas.StrokeLine2(draw.LineStyle{Color: color.Black, Width: 2}, x, y, x+bar, y)
		canvas.FillText(style, vg.Point{X: x, Y: y + height/2}, text)
	}))
}

// roundedDown is the largest of 1, 2 and 5 times a power of ten that is no more than a value.
func roundedDown(value float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(value)))
	for _, multiple := range []float64{5, 2} {
		if multiple*power <= value {
			return multiple * power
		}
	}
	return power
}

// distanceText writes kilometres to two digits, or metres where that is less than one.
func distanceText(kilometres float64) string {
	unit := " km"
	if kilometres < 1 {
		kilometres, unit = 1000*kilometres, " m"
	}
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", kilometres), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64) + unit
}

func latitudeText(latitude float64) string {
	switch {
	case latitude > 0:
		return fmt.Sprintf("%g°N", latitude)
	case latitude < 0:
		return fmt.Sprintf("%g°S", -latitude)
	}
	return "the equator"
}
