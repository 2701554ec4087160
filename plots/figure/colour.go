package figure

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

// Grey is for axes and for whatever is there only to compare with.
var Grey = rgb(0x777777)

// Colour is the colour of series i: Okabe and Ito's set and two more, over and over.
// It begins blue, vermilion, green, purple, orange.
func Colour(i int) color.NRGBA {
	series := [...]uint32{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, 0xf0e442, 0x999999, 0x661100}
	return rgb(series[i%len(series)])
}

// Faint is a colour that lets what is behind it show through.
func Faint(colour color.NRGBA, opacity float64) color.NRGBA {
	colour.A = uint8(255 * opacity)
	return colour
}

// A Scale turns numbers into colours.
type Scale struct {
	Low, High float64
	stops     []uint32
}

// Sequential runs from dark to light through the colours of viridis.
func Sequential(low, high float64) Scale {
	return Scale{low, high, []uint32{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}}
}

// At is the colour of a value. Values beyond the ends take the ends' colours, and NaN the middle's.
func (s Scale) At(value float64) color.Color {
	share := min(max((value-s.Low)/(s.High-s.Low), 0), 1)
	if math.IsNaN(share) {
		share = 0.5
	}
	position := share * float64(len(s.stops)-1)
	below := min(int(position), len(s.stops)-2)
	from, to := rgb(s.stops[below]), rgb(s.stops[below+1])
	mix := func(a, b uint8) uint8 {
		return uint8(math.Round(float64(a) + (float64(b)-float64(a))*(position-float64(below))))
	}
	return color.NRGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 0xff}
}

// Raster fills the box [left, right] × [bottom, top] with cells coloured by value. The values
// run along rows of the given length, from the bottom row up. A NaN leaves its cell clear.
func (c *Chart) Raster(values []float64, columns int, left, right, bottom, top float64, scale Scale) {
	rows := len(values) / columns
	picture := image.NewNRGBA(image.Rect(0, 0, columns, rows))
	for i, value := range values {
		if !math.IsNaN(value) {
			picture.Set(i%columns, rows-1-i/columns, scale.At(value))
		}
	}
	c.X.Min, c.X.Max, c.Y.Min, c.Y.Max = min(c.X.Min, left), max(c.X.Max, right), min(c.Y.Min, bottom), max(c.Y.Max, top)
	c.Add(Painter(func(canvas draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&canvas)
		canvas.DrawImage(vg.Rectangle{Min: vg.Point{X: x(left), Y: y(bottom)}, Max: vg.Point{X: x(right), Y: y(top)}}, picture)
	}))
}

// WithColourBar sets a labelled bar of the scale to the right of a drawing.
func WithColourBar(drawing Drawer, scale Scale, label string) Drawer {
	return withBar(drawing, scale, New("", "", label))
}

// WithLogColourBar is WithColourBar for a scale of natural logarithms. It is marked with the numbers themselves.
func WithLogColourBar(drawing Drawer, scale Scale, label string) Drawer {
	bar := New("", "", label)
	bar.Y.Tick.Marker = plot.TickerFunc(func(low, high float64) []plot.Tick {
		// Further out, a number is too small or too large for a float64.
		const mostNats = 700
		ticks := logTicks(math.Exp(max(low, -mostNats)), math.Exp(min(high, mostNats)))
		for i := range ticks {
			ticks[i].Value = math.Log(ticks[i].Value)
		}
		return ticks
	})
	return withBar(drawing, scale, bar)
}

func withBar(drawing Drawer, scale Scale, bar *Chart) Drawer {
	const barWidth, gap, shades = 14, 10, 256
	bar.HideX()
	values := make([]float64, shades)
	for i := range values {
		values[i] = scale.Low + (scale.High-scale.Low)*(float64(i)+0.5)/shades
	}
	bar.Raster(values, 1, 0, 1, scale.Low, scale.High, scale)
	return drawerFunc(func(canvas draw.Canvas) {
		size := canvas.Size()
		width := size.X - bar.DataCanvas(canvas).Size().X + barWidth
		drawing.Draw(draw.Crop(canvas, 0, -width-gap, 0, 0))
		bar.Draw(draw.Crop(canvas, size.X-width, 0, size.Y/6, -size.Y/8))
	})
}
