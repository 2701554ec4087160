// Package imagefile turns PNG and JPEG files, and folders of them, into rows of numbers in [0, 1].
package imagefile

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // for image.Decode
	_ "image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/draw"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/internal/memory"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// mostFilePixels bounds the memory that decoding one file takes.
	mostFilePixels = 100_000_000
	// longestSide is what large files are shrunk to, unless a size is wanted.
	longestSide = 64
	// bytesPerValue covers the images, and the float32 copy that a network is given.
	bytesPerValue = 12
)

// A Set is the images of some files.
type Set struct {
	Rows cloud.Cloud
	Size schema.Image
	// Folders holds each image's folder, relative to the one that was read.
	Folders []string
	// Resized counts the images of another size, and Skipped the files that are neither PNG nor JPEG.
	Resized, Skipped int
}

// IsName reports whether a path ends as that of a PNG or JPEG file.
func IsName(path string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(path)))
}

// Read reads one image file, or all those in and below a folder in the order of their paths. Each is
// cropped about its centre to the wanted proportions, resized, and laid over white. Where want is
// zero, the size is the commonest, shrunk to 64 pixels a side at most; where only its channels are,
// they are 1 if every pixel is grey.
func Read(ctx context.Context, root string, want schema.Image) (*Set, error) {
	found, err := list(root)
	if err != nil {
		return nil, err
	}
	set, paths := &Set{Size: want, Folders: found.folders, Skipped: found.skipped}, found.paths
	bounds, grey := make([]image.Point, len(paths)), make([]bool, len(paths))
	if err := eachFile(ctx, paths, func(i int, file *os.File) error { return measure(file, &bounds[i], &grey[i]) }); err != nil {
		return nil, err
	}
	if want.Height == 0 {
		set.Size = usualSize(bounds)
	}
	if want.Channels == 0 {
		if set.Size.Channels = 1; slices.Contains(grey, false) {
			set.Size.Channels = 3
		}
	}
	if err := set.Size.Check(); err != nil {
		return nil, err
	}
	if len(paths)*set.Size.Size() > pointfile.DefaultMaxValues {
		return nil, fmt.Errorf("%d images of %s are past the limit of %d numbers; use fewer, or a smaller --pixels", len(paths), set.Size, pointfile.DefaultMaxValues)
	}
	if err := memory.Check(fmt.Sprintf("reading %d images of %s", len(paths), set.Size), bytesPerValue*int64(len(paths)*set.Size.Size())); err != nil {
		return nil, err
	}
	set.Rows = cloud.New(len(paths), set.Size.Size())
	if err := eachFile(ctx, paths, func(i int, file *os.File) error { return decode(set.Rows.At(i), file, set.Size) }); err != nil {
		return nil, err
	}
	set.Resized = len(slices.DeleteFunc(bounds, func(b image.Point) bool { return b == image.Pt(set.Size.Width, set.Size.Height) }))
	if want.Channels == 0 {
		set.dropUnusedColour()
	}
	return set, nil
}

func eachFile(ctx context.Context, paths []string, work func(i int, file *os.File) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	_ = parallel.For(ctx, len(paths), 1, func(_, i, _ int) {
		file, err := os.Open(paths[i])
		if err == nil {
			err = work(i, file)
			file.Close()
		}
		if err != nil {
			cancel(fmt.Errorf("cannot read the image %s (%v); repair or remove it", paths[i], err)) //nolint:errorlint // A caller would drop the path for the wrapped error.
		}
	})
	return context.Cause(ctx)
}

func measure(file *os.File, bounds *image.Point, grey *bool) error {
	config, _, err := image.DecodeConfig(file)
	*bounds, *grey = image.Pt(config.Width, config.Height), config.ColorModel == color.GrayModel || config.ColorModel == color.Gray16Model
	if pixels := config.Width * config.Height; err == nil && (pixels < 1 || pixels > mostFilePixels) {
		return fmt.Errorf("it has %d pixels, and the limit is from 1 to %d", pixels, mostFilePixels)
	}
	return err
}

func usualSize(bounds []image.Point) schema.Image {
	counts := map[image.Point]int{}
	for _, b := range bounds {
		counts[b]++
	}
	usual := slices.MaxFunc(bounds, func(a, b image.Point) int { return cmp.Compare(counts[a], counts[b]) })
	side := max(usual.X, usual.Y, longestSide)
	return schema.Image{Height: max(1, usual.Y*longestSide/side), Width: max(1, usual.X*longestSide/side)}
}

func decode(row []float64, file io.Reader, size schema.Image) error {
	source, _, err := image.Decode(file)
	if err != nil {
		return err
	}
	canvas := image.NewRGBA64(image.Rect(0, 0, size.Width, size.Height))
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
	whole := source.Bounds()
	kept := image.Pt(max(1, min(whole.Dx(), whole.Dy()*size.Width/size.Height)), max(1, min(whole.Dy(), whole.Dx()*size.Height/size.Width)))
	corner := whole.Min.Add(whole.Size().Sub(kept).Div(2))
	draw.BiLinear.Scale(canvas, canvas.Rect, source, image.Rectangle{Min: corner, Max: corner.Add(kept)}, draw.Over, nil)
	for pixel := range size.Height * size.Width {
		c := canvas.RGBA64At(pixel%size.Width, pixel/size.Width)
		if size.Channels == 1 {
			row[pixel] = float64(color.Gray16Model.Convert(c).(color.Gray16).Y) / 0xffff
		} else {
			row[3*pixel], row[3*pixel+1], row[3*pixel+2] = float64(c.R)/0xffff, float64(c.G)/0xffff, float64(c.B)/0xffff
		}
	}
	return nil
}

// dropUnusedColour makes grey the images that were only saved in colour.
func (s *Set) dropUnusedColour() {
	values := s.Rows.Coords
	if s.Size.Channels == 1 {
		return
	}
	for pixel := range slices.Chunk(values, 3) {
		if pixel[0] != pixel[1] || pixel[0] != pixel[2] {
			return
		}
	}
	s.Size.Channels, s.Rows = 1, cloud.New(s.Rows.Len(), s.Rows.Dim/3)
	for i := range s.Rows.Coords {
		s.Rows.Coords[i] = values[3*i]
	}
}
