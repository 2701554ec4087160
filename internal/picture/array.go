// Package picture turns image files and arrays into rows of numbers in [0, 1], and rows into grids of images.
package picture

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

// MaxValues is the most numbers in one image: 128×128 in colour.
const MaxValues = 128 * 128 * 3

var sizePattern = regexp.MustCompile(`^(\d{1,5})[x×](\d{1,5})(?:[x×]([13]))?$`)

// ParseSize reads HEIGHTxWIDTH or HEIGHTxWIDTHxCHANNELS. Channels that are left out are 0.
func ParseSize(text string) (models.Image, error) {
	var lengths [3]int
	if match := sizePattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); match != nil {
		for i := range lengths {
			lengths[i], _ = strconv.Atoi(match[i+1])
		}
	}
	if lengths[0] == 0 || lengths[1] == 0 {
		return models.Image{}, fmt.Errorf("cannot read the size %.40q; write height, width and, if you like, 1 or 3 channels, as in 28x28 or 32x32x3", text)
	}
	size := models.Image{Height: lengths[0], Width: lengths[1], Channels: lengths[2]}
	return size, checkSize(size)
}

func checkSize(size models.Image) error {
	if values := size.Height * size.Width * max(size.Channels, 1); values > MaxValues {
		return fmt.Errorf("an image of %d×%d has %d numbers, and the limit is %d; shrink the images", size.Height, size.Width, values, MaxValues)
	}
	return nil
}

// FromArray takes rows over as images, and rewrites them in [0, 1] with a pixel's channels together.
// shape is that of one row, such as [28 28], [32 32 3] or [3 32 32]. Rows without one take the wanted
// size, which is otherwise zero or must agree.
func FromArray(rows cloud.Cloud, shape []int, want models.Image) (models.Image, error) {
	size, channelsFirst, err := arraySize(shape, rows.Dim, want)
	if err != nil {
		return size, err
	}
	if want.Channels == 0 {
		want.Channels = size.Channels
	}
	if want.Height > 0 && size != want {
		return size, fmt.Errorf("its images are %s, and %s is needed; only PNG and JPEG files are resized", size, want)
	}
	if err := checkSize(size); err != nil {
		return size, err
	}
	for i := 0; channelsFirst && i < rows.Len(); i++ {
		row, area := rows.At(i), size.Height*size.Width
		for k, v := range slices.Clone(row) {
			row[k%area*size.Channels+k/area] = v
		}
	}
	return size, scalePixels(rows.Coords)
}

func arraySize(shape []int, values int, want models.Image) (size models.Image, channelsFirst bool, err error) {
	isChannels := func(length int) bool { return length == 1 || length == 3 }
	switch area := want.Height * want.Width; {
	case len(shape) == 2:
		return models.Image{Height: shape[0], Width: shape[1], Channels: 1}, false, nil
	case len(shape) == 3 && isChannels(shape[2]):
		return models.Image{Height: shape[0], Width: shape[1], Channels: shape[2]}, false, nil
	case len(shape) == 3 && isChannels(shape[0]):
		return models.Image{Height: shape[1], Width: shape[2], Channels: shape[0]}, true, nil
	case len(shape) > 2:
		return size, false, fmt.Errorf("an array of shape %v is no image; save 1 or 3 channels, without alpha", shape)
	case values != area && values != 3*area:
		return size, false, fmt.Errorf("its rows have %d numbers, which are not a %d×%d image; choose the pixels with --columns", values, want.Height, want.Width)
	}
	return models.Image{Height: want.Height, Width: want.Width, Channels: values / (want.Height * want.Width)}, false, nil
}

// scalePixels takes pixels that run to 1 as they are, and divides those that run to 255.
// Those that stop short of dimmest are on some other scale, such as 0 to 16.
func scalePixels(pixels []float64) error {
	const rounding, dimmest = 1e-3, 32
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range pixels {
		low, high = min(low, v), max(high, v)
	}
	white := 255.0
	switch {
	case low < -rounding || high > 255+rounding || high > 1+rounding && high < dimmest:
		return fmt.Errorf("its pixels run from %g to %g; rescale them to run from 0 to 1 or to 255, or save rows of numbers as a 2-D array", low, high)
	case high < dimmest:
		white = 1
	}
	for i, v := range pixels {
		pixels[i] = min(max(v/white, 0), 1)
	}
	return nil
}
