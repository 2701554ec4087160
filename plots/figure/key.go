package figure

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

type keyEntry struct {
	name   string
	sample plot.Thumbnailer
}

// Key names a plotter in the key, which lies below the axes so that it hides no data.
func (c *Chart) Key(name string, sample plot.Thumbnailer) {
	if name != "" {
		c.key = append(c.key, keyEntry{name, sample})
	}
}

// drawKey sets the entries in rows along the canvas's foot, and returns the room that is left.
func (c *Chart) drawKey(canvas draw.Canvas) draw.Canvas {
	const rowHeight, sampleWidth, gap, indent = 13, 18, 4, 12
	if len(c.key) == 0 {
		return canvas
	}
	style, corners := c.SmallText(), make([]vg.Point, len(c.key))
	next := vg.Point{X: indent, Y: rowHeight}
	for i, entry := range c.key {
		width := sampleWidth + gap + style.Width(entry.name)
		if i > 0 && next.X+width > canvas.Size().X {
			next = vg.Point{X: indent, Y: next.Y + rowHeight}
		}
		corners[i] = next
		next.X += width + indent
	}
	for i, entry := range c.key {
		corner := canvas.Min.Add(vg.Point{X: corners[i].X, Y: next.Y - corners[i].Y})
		box := vg.Rectangle{Min: corner.Add(vg.Point{Y: 2}), Max: corner.Add(vg.Point{X: sampleWidth, Y: rowHeight - 2})}
		entry.sample.Thumbnail(&draw.Canvas{Canvas: canvas.Canvas, Rectangle: box})
		canvas.FillText(style, corner.Add(vg.Point{X: sampleWidth + gap, Y: rowHeight/2 + 1}), entry.name)
	}
	return draw.Crop(canvas, 0, 0, next.Y+gap, 0)
}
