package plots

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
)

// MostInGrid is the largest number of images of a size that a grid takes.
func MostInGrid(size schema.Image) int { return min(10_000, 50_000_000/size.Size()) }

func imageGrid(rows cloud.Cloud, size schema.Image, across int) image.Image {
	const line = 1
	across = min(across, rows.Len())
	down, pitch := (rows.Len()+across-1)/across, image.Pt(size.Width+line, size.Height+line)
	bounds := image.Rect(0, 0, across*pitch.X-line, down*pitch.Y-line)
	var grid draw.Image = image.NewRGBA(bounds)
	if size.Channels == 1 {
		grid = image.NewGray(bounds)
	}
	draw.Draw(grid, bounds, image.NewUniform(color.Gray{Y: 0x60}), image.Point{}, draw.Src)
	for i := range rows.Len() {
		for pixel := range size.Height * size.Width {
			level := func(channel int) uint8 {
				return uint8(math.Round(255 * rows.At(i)[pixel*size.Channels+channel%size.Channels]))
			}
			x, y := i%across*pitch.X+pixel%size.Width, i/across*pitch.Y+pixel/size.Width
			grid.Set(x, y, color.RGBA{R: level(0), G: level(1), B: level(2), A: 0xff})
		}
	}
	return grid
}

// CheckGridName fails for a file that Images cannot write.
func CheckGridName(name string) error {
	if slices.Contains([]string{".png", ".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(name))) {
		return nil
	}
	return fmt.Errorf("a grid of images cannot be written as %s; end its name with .png or .jpg", name)
}

// Images sets images side by side, pixel for pixel, with grey lines between them. It gives the
// contents of a PNG or JPEG file, by the name's extension.
func Images(name string, rows cloud.Cloud, size schema.Image, across int) ([]byte, error) {
	grid := imageGrid(rows, size, across)
	var file bytes.Buffer
	var err error
	if strings.EqualFold(filepath.Ext(name), ".png") {
		err = png.Encode(&file, grid)
	} else {
		err = jpeg.Encode(&file, grid, &jpeg.Options{Quality: 95})
	}
	return file.Bytes(), err
}

// Across is the number of images across a grid of n that is about as high as wide.
func Across(n int) int { return int(math.Ceil(math.Sqrt(float64(n)))) }
