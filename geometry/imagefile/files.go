// Package imagefile turns PNG, JPEG and WebP files, and folders of them, into rows of numbers in [0, 1].
package imagefile

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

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
	// bytesPerFilePixel is the most that a decoder holds: a 16-bit PNG's four channels, or a progressive JPEG's
	// coefficients. An 8-bit PNG holds leastBytesPerFilePixel.
	bytesPerFilePixel, leastBytesPerFilePixel = 16, 4
	// collectedPixels is the size of file whose memory is freed before another takes its place.
	collectedPixels = 8_000_000
)

// A Set is the images of some files.
type Set struct {
	Rows cloud.Cloud
	Size schema.Image
	// Paths holds each image's file, and Folders its folder, relative to the one that was read.
	Paths, Folders []string
	// Resized counts the images of another size, and Skipped the files that are not PNG, JPEG or WebP.
	Resized, Skipped int
	// OverBlack counts the white images on transparency.
	OverBlack int
}

// IsName reports whether a path ends as that of a PNG, JPEG or WebP file.
func IsName(path string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".webp"}, strings.ToLower(filepath.Ext(path)))
}

// Read reads one image file, or all those in and below a folder in the order of their paths. Each is turned
// upright, cropped about its centre to the wanted proportions, resized, and laid over white, or over black
// if it would not show on white. Where want is zero, the size is the commonest, shrunk to 64 pixels a side
// at most; where only its channels are, they are 1 if every pixel is grey.
func Read(ctx context.Context, root string, want schema.Image) (*Set, error) {
	found, err := list(root)
	if err != nil {
		return nil, err
	}
	headers := make([]header, len(found.paths))
	err = eachFile(ctx, found.paths, func(i int, file *os.File) (err error) {
		headers[i], err = readHeader(file)
		if err == nil && headers[i].pixels() > mostFilePixels {
			return fmt.Errorf("it has %d pixels, and the limit is %d", headers[i].pixels(), mostFilePixels)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	set := &Set{Size: chooseSize(headers, want), Paths: found.paths, Folders: found.folders, Skipped: found.skipped}
	if err := set.checkRoom(headers); err != nil {
		return nil, err
	}
	if err := set.decodeAll(ctx, found.paths, headers); err != nil {
		return nil, err
	}
	if want.Channels == 0 {
		set.dropUnusedColour()
	}
	return set, nil
}

func (s *Set) checkRoom(headers []header) error {
	if err := s.Size.Check(); err != nil {
		return err
	}
	values := len(headers) * s.Size.Size()
	if values > pointfile.DefaultMaxValues {
		return fmt.Errorf("%d images of %s are past the limit of %d numbers; use fewer, or a smaller --pixels",
			len(headers), s.Size, pointfile.DefaultMaxValues)
	}
	largest := slices.MaxFunc(headers, func(a, b header) int { return cmp.Compare(a.pixels(), b.pixels()) })
	job := fmt.Sprintf("reading %d images of %s, from files of up to %d pixels,", len(headers), s.Size, largest.pixels())
	return memory.Check(job, bytesPerValue*int64(values)+leastBytesPerFilePixel*int64(largest.pixels()))
}

// decodeAll decodes as many files at once as half of the memory holds, whatever the number of cores.
func (s *Set) decodeAll(ctx context.Context, paths []string, headers []header) error {
	s.Rows = cloud.New(len(paths), s.Size.Size())
	overBlack := make([]bool, len(paths))
	mostPixels := max(1, min(mostFilePixels, memory.Room()/2/bytesPerFilePixel))
	inFlight := semaphore.NewWeighted(mostPixels)
	err := eachFile(ctx, paths, func(i int, file *os.File) error {
		pixels := min(int64(headers[i].pixels()), mostPixels)
		err := inFlight.Acquire(ctx, pixels)
		if err != nil {
			return err
		}
		defer inFlight.Release(pixels)
		overBlack[i], err = decode(s.Rows.At(i), file, headers[i].orientation, s.Size)
		if headers[i].pixels() >= collectedPixels {
			runtime.GC()
		}
		return err
	})
	for i, found := range headers {
		if found.upright != image.Pt(s.Size.Width, s.Size.Height) {
			s.Resized++
		}
		if overBlack[i] {
			s.OverBlack++
		}
	}
	return err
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

// chooseSize fills in what want leaves at zero.
func chooseSize(headers []header, want schema.Image) schema.Image {
	if want.Height == 0 {
		counts := map[image.Point]int{}
		for _, found := range headers {
			counts[found.upright]++
		}
		usual := slices.MaxFunc(headers, func(a, b header) int { return cmp.Compare(counts[a.upright], counts[b.upright]) }).upright
		side := max(usual.X, usual.Y, longestSide)
		want.Height, want.Width = max(1, usual.Y*longestSide/side), max(1, usual.X*longestSide/side)
	}
	if want.Channels == 0 {
		want.Channels = 1
		if slices.ContainsFunc(headers, func(found header) bool { return !found.grey }) {
			want.Channels = 3
		}
	}
	return want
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
