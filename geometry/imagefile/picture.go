package imagefile

import (
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // for image.Decode
	_ "image/png"
	"io"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp"

	"github.com/tubular/tubular/geometry/schema"
)

// faintestInk is the least mean distance from white, of what a transparent image paints, that shows on white.
// White icons with a shadow or a thin outline stay under it, and pale colours such as yellow are far above.
const faintestInk = 0.15

// A header is what a file says of its picture, before the pixels are decoded.
type header struct {
	// upright is the picture's size once its orientation is applied.
	upright     image.Point
	orientation orientation
	grey        bool
}

func (h header) pixels() int { return h.upright.X * h.upright.Y }

// readHeader leaves the file at its start.
func readHeader(file io.ReadSeeker) (header, error) {
	config, format, err := image.DecodeConfig(file)
	if err != nil {
		return header{}, err
	}
	if min(config.Width, config.Height) < 1 {
		return header{}, fmt.Errorf("it is %d×%d", config.Height, config.Width)
	}
	_, err = file.Seek(0, io.SeekStart)
	if err != nil {
		return header{}, err
	}
	turn := readOrientation(file, format)
	_, err = file.Seek(0, io.SeekStart)
	return header{
		upright:     turn.size(image.Pt(config.Width, config.Height)),
		orientation: turn,
		grey:        config.ColorModel == color.GrayModel || config.ColorModel == color.Gray16Model,
	}, err
}

// decode writes a file's picture into row, upright and at the given size. It reports whether it lies over black.
func decode(row []float64, file io.Reader, turn orientation, size schema.Image) (overBlack bool, err error) {
	source, format, err := image.Decode(file)
	if err != nil {
		return false, err
	}
	if format == "webp" {
		toFullRange(source)
	}
	canvas := fit(source, turn.size(image.Pt(size.Width, size.Height)))
	overBlack = isWhiteOnClear(canvas)
	for pixel := range size.Height * size.Width {
		at := turn.stored(image.Pt(pixel%size.Width, pixel/size.Width), canvas.Rect.Size())
		c := canvas.RGBA64At(at.X, at.Y)
		if !overBlack {
			white := 0xffff - c.A
			c = color.RGBA64{R: c.R + white, G: c.G + white, B: c.B + white, A: 0xffff}
		}
		if size.Channels == 1 {
			row[pixel] = float64(color.Gray16Model.Convert(c).(color.Gray16).Y) / 0xffff
		} else {
			row[3*pixel], row[3*pixel+1], row[3*pixel+2] = float64(c.R)/0xffff, float64(c.G)/0xffff, float64(c.B)/0xffff
		}
	}
	return overBlack, nil
}

// fit crops a picture about its centre to the proportions of size, and resizes it. Its colours are premultiplied.
func fit(source image.Image, size image.Point) *image.RGBA64 {
	whole := source.Bounds()
	kept := image.Pt(
		max(1, min(whole.Dx(), whole.Dy()*size.X/size.Y)),
		max(1, min(whole.Dy(), whole.Dx()*size.Y/size.X)),
	)
	corner := whole.Min.Add(whole.Size().Sub(kept).Div(2))
	canvas := image.NewRGBA64(image.Rectangle{Max: size})
	draw.BiLinear.Scale(canvas, canvas.Rect, source, image.Rectangle{Min: corner, Max: corner.Add(kept)}, draw.Src, nil)
	return canvas
}

// isWhiteOnClear reports whether a picture has transparency, and paints something that would not show on white.
func isWhiteOnClear(canvas *image.RGBA64) bool {
	var paint, ink float64
	isClearSomewhere := false
	for y := range canvas.Rect.Dy() {
		for x := range canvas.Rect.Dx() {
			c := canvas.RGBA64At(x, y)
			paint += float64(c.A)
			ink += float64(c.A - min(c.R, c.G, c.B))
			isClearSomewhere = isClearSomewhere || c.A < 0x8000
		}
	}
	return isClearSomewhere && ink < faintestInk*paint
}

// toFullRange mends a lossy WebP, whose luma runs from 16 to 235 and chroma from 16 to 240.
// The decoder returns it as an image.YCbCr, which takes both to run from 0 to 255.
func toFullRange(source image.Image) {
	var planes *image.YCbCr
	switch lossy := source.(type) {
	case *image.YCbCr:
		planes = lossy
	case *image.NYCbCrA:
		planes = &lossy.YCbCr
	default:
		return
	}
	stretch := func(plane []uint8, from, to, span float64) {
		var table [256]uint8
		for v := range table {
			table[v] = uint8(min(max(to+(float64(v)-from)*255/span+0.5, 0), 255))
		}
		for i, v := range plane {
			plane[i] = table[v]
		}
	}
	stretch(planes.Y, 16, 0, 219)
	stretch(planes.Cb, 128, 128, 224)
	stretch(planes.Cr, 128, 128, 224)
}
