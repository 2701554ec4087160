package schema

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

// MostPixelValues is the most numbers in one image: 128×128 in colour.
const MostPixelValues = 128 * 128 * 3

// An Image is the size of a picture. Its numbers lie in [0, 1], row after row, a pixel's channels together.
type Image struct {
	Height   int `json:"height"`
	Width    int `json:"width"`
	Channels int `json:"channels"`
}

// Size is the count of an image's numbers.
func (i Image) Size() int { return i.Height * i.Width * i.Channels }

func (i Image) String() string {
	return fmt.Sprintf("%d×%d %s", i.Height, i.Width, map[int]string{1: "grey", 3: "colour"}[i.Channels])
}

// Table holds rows that are such images already.
func (i Image) Table(rows cloud.Cloud) *pointfile.Table {
	return &pointfile.Table{Points: rows, Shape: []int{i.Height, i.Width, i.Channels}}
}

var sizePattern = regexp.MustCompile(`^(\d{1,5})[x×](\d{1,5})(?:[x×]([13]))?$`)

// ParseSize reads HEIGHTxWIDTH or HEIGHTxWIDTHxCHANNELS. Channels that are left out are 0.
func ParseSize(text string) (Image, error) {
	var lengths [3]int
	if match := sizePattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); match != nil {
		for i := range lengths {
			lengths[i], _ = strconv.Atoi(match[i+1])
		}
	}
	if lengths[0] == 0 || lengths[1] == 0 {
		return Image{}, fmt.Errorf("cannot read the size %.40q; write height, width and, if you like, 1 or 3 channels, as in 28x28 or 32x32x3", text)
	}
	size := Image{Height: lengths[0], Width: lengths[1], Channels: lengths[2]}
	return size, size.Check()
}

// Check fails for an image that is too large to learn.
func (i Image) Check() error {
	if values := i.Height * i.Width * max(i.Channels, 1); values > MostPixelValues {
		return fmt.Errorf("an image of %d×%d has %d numbers, and the limit is %d; shrink the images", i.Height, i.Width, values, MostPixelValues)
	}
	return nil
}

// HoldsImages reports whether a table is an array of pictures, and not of matrices, poses or paths,
// which have a short side or other numbers than pixels.
func HoldsImages(table *pointfile.Table) bool {
	const leastSide = 5
	if len(table.Shape) < 2 {
		return false
	}
	size, _, err := arraySize(table.Shape, table.Points.Dim, Image{})
	if err != nil || min(size.Height, size.Width) < leastSide {
		return false
	}
	_, err = whiteOf(table.Points.Coords)
	return err == nil
}

// AsImages takes a table's rows over as images, and rewrites them in [0, 1] with a pixel's channels together.
// Its Shape is that of one row, such as [28 28], [32 32 3] or [3 32 32]. Rows without one take the wanted
// size, which is otherwise zero or must agree.
func AsImages(table *pointfile.Table, want Image) (Image, error) {
	rows := table.Points
	size, channelsFirst, err := arraySize(table.Shape, rows.Dim, want)
	if err != nil {
		return size, err
	}
	if want.Channels == 0 {
		want.Channels = size.Channels
	}
	if want.Height > 0 && size != want {
		return size, fmt.Errorf("its images are %s, and %s is needed; only PNG, JPEG and WebP files are resized", size, want)
	}
	if err := size.Check(); err != nil {
		return size, err
	}
	white, err := whiteOf(rows.Coords)
	if err != nil {
		return size, err
	}
	for i, v := range rows.Coords {
		rows.Coords[i] = min(max(v/white, 0), 1)
	}
	for i := 0; channelsFirst && i < rows.Len(); i++ {
		row, area := rows.At(i), size.Height*size.Width
		for k, v := range slices.Clone(row) {
			row[k%area*size.Channels+k/area] = v
		}
	}
	table.Shape, table.Columns = size.Table(rows).Shape, nil
	return size, nil
}

func arraySize(shape []int, values int, want Image) (size Image, channelsFirst bool, err error) {
	isChannels := func(length int) bool { return length == 1 || length == 3 }
	switch area := want.Height * want.Width; {
	case len(shape) == 2:
		return Image{Height: shape[0], Width: shape[1], Channels: 1}, false, nil
	case len(shape) == 3 && isChannels(shape[2]):
		return Image{Height: shape[0], Width: shape[1], Channels: shape[2]}, false, nil
	case len(shape) == 3 && isChannels(shape[0]):
		return Image{Height: shape[1], Width: shape[2], Channels: shape[0]}, true, nil
	case len(shape) > 2:
		return size, false, fmt.Errorf("an array of shape %v is no image; save 1 or 3 channels, without alpha", shape)
	case values != area && values != 3*area:
		return size, false, fmt.Errorf("its rows have %d numbers, which are not a %d×%d image; choose the pixels with --columns", values, want.Height, want.Width)
	}
	return Image{Height: want.Height, Width: want.Width, Channels: values / (want.Height * want.Width)}, false, nil
}

// whiteOf is 1 or 255. Pixels that stop short of dimmest are on some other scale, such as 0 to 16.
func whiteOf(pixels []float64) (float64, error) {
	const rounding, dimmest = 1e-3, 32
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range pixels {
		low, high = min(low, v), max(high, v)
	}
	switch {
	case low < -rounding || high > 255+rounding || high > 1+rounding && high < dimmest:
		return 0, fmt.Errorf("its pixels run from %g to %g; rescale them to run from 0 to 1 or to 255, or save rows of numbers as a 2-D array", low, high)
	case high < dimmest:
		return 1, nil
	}
	return 255, nil
}
