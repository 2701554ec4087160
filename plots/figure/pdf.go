package figure

import (
	"image"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// mendedPDF works round two faults of vgpdf.
type mendedPDF struct{ vg.CanvasWriterTo }

// DrawImage mirrors the picture, which vgpdf draws upside down.
func (c mendedPDF) DrawImage(box vg.Rectangle, picture image.Image) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: box.Min.Y + box.Max.Y})
	c.Scale(1, -1)
	c.CanvasWriterTo.DrawImage(box, picture)
}

// FillString draws letters as shapes, because vgpdf garbles text beyond ASCII, such as σ.
func (c mendedPDF) FillString(face font.Face, pen vg.Point, text string) {
	const emSize = 1000
	var path vg.Path
	var buffer sfnt.Buffer
	for _, letter := range text {
		// A letter that the font lacks has index 0, the empty box.
		index, _ := face.Face.GlyphIndex(&buffer, letter)
		segments, _ := face.Face.LoadGlyph(&buffer, index, fixed.I(emSize), nil)
		for _, segment := range segments {
			var at [3]vg.Point
			for i, arg := range segment.Args {
				at[i] = pen.Add(vg.Point{X: vg.Length(arg.X), Y: -vg.Length(arg.Y)}.Scale(face.Font.Size / 64 / emSize))
			}
			switch segment.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(at[0])
			case sfnt.SegmentOpLineTo:
				path.Line(at[0])
			case sfnt.SegmentOpQuadTo:
				// PDF has cubic curves only.
				from := path[len(path)-1].Pos
				path.CubeTo(from.Add(at[0].Scale(2)).Scale(1.0/3), at[1].Add(at[0].Scale(2)).Scale(1.0/3), at[1])
			case sfnt.SegmentOpCubeTo:
				path.CubeTo(at[0], at[1], at[2])
			}
		}
		pen.X += face.Width(string(letter))
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
