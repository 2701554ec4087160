package figure

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/tubular/tubular/internal/atomicfile"
)

// A Drawer is a chart, or an arrangement of charts.
type Drawer interface{ Draw(draw.Canvas) }

type drawerFunc func(draw.Canvas)

func (f drawerFunc) Draw(canvas draw.Canvas) { f(canvas) }

// Grid sets the drawings in rows of equal tiles.
func Grid(columns int, drawings ...Drawer) Drawer {
	tiles := draw.Tiles{Cols: columns, Rows: (len(drawings) + columns - 1) / columns, PadX: 12, PadY: 12}
	return drawerFunc(func(canvas draw.Canvas) {
		for i, drawing := range drawings {
			drawing.Draw(tiles.At(canvas, i%columns, i/columns))
		}
	})
}

// IsName reports whether Save knows the path's extension.
func IsName(path string) bool {
	return slices.Contains([]string{".png", ".svg", ".pdf"}, strings.ToLower(filepath.Ext(path)))
}

// CheckPath reports, before long work, whether Save knows the path's extension and can write there.
func CheckPath(path string) error {
	if !IsName(path) {
		return fmt.Errorf("cannot tell the picture format of %s; end its name with .png, .svg or .pdf", path)
	}
	return atomicfile.Check(path)
}

// Save writes the drawing, whole or not at all, as PNG, SVG or PDF by the path's extension.
// The size is in points, 72 to the inch; 480 by 320 suits one chart.
func Save(path string, drawing Drawer, width, height vg.Length) error {
	if err := CheckPath(path); err != nil {
		return err
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		return atomicfile.WriteBytes(path, SVG(drawing, width, height))
	case ".pdf":
		canvas := mendedPDF{vgpdf.New(width, height)}
		drawWithMargin(canvas, drawing)
		return atomicfile.Write(path, func(w io.Writer) error {
			_, err := canvas.WriteTo(w)
			return err
		})
	}
	return atomicfile.WriteBytes(path, PNG(drawing, width, height))
}

// PNG returns the drawing as a file of 160 pixels to the inch.
func PNG(drawing Drawer, width, height vg.Length) []byte {
	canvas := vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(160))}
	drawWithMargin(canvas, drawing)
	var file bytes.Buffer
	_, _ = canvas.WriteTo(&file) // A buffer takes every write.
	return file.Bytes()
}

// SVG returns the drawing as an svg element, which is also a whole file.
func SVG(drawing Drawer, width, height vg.Length) []byte {
	canvas := vgsvg.New(width, height)
	drawWithMargin(canvas, drawing)
	var file bytes.Buffer
	_, _ = canvas.WriteTo(&file) // A buffer takes every write.
	element := file.Bytes()[bytes.Index(file.Bytes(), []byte("<svg")):]
	// A browser would otherwise keep a raster's proportions, and not fill its box.
	element = bytes.ReplaceAll(element, []byte("<image "), []byte(`<image preserveAspectRatio="none" `))
	// Arial has Liberation Sans's widths, so the layout holds where that font is missing.
	return bytes.ReplaceAll(element, []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,sans-serif"))
}

func drawWithMargin(canvas vg.CanvasSizer, drawing Drawer) {
	const margin = 8
	whole := draw.New(canvas)
	whole.SetColor(rgb(0xffffff))
	whole.Fill(whole.Path())
	drawing.Draw(draw.Crop(whole, margin, -margin, margin, -margin))
}
