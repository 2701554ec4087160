package pipeline

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models/flat"
	"github.com/tubular/tubular/models/onnx/foreign"
)

// read loads the network, and works out what its samples and classes are.
func (im *importer) read(path string) (err error) {
	im.network, err = foreign.Read(path)
	if err != nil {
		return err
	}
	shape := im.network.Shape()
	if slices.Contains(shape, 0) {
		shape, err = im.closeShape(shape, filepath.Join(filepath.Dir(path), "config.json"))
		if err != nil {
			return err
		}
	}
	count := 1.0
	for _, size := range shape {
		count *= float64(size)
	}
	if count > schema.MostPixelValues {
		return fmt.Errorf("its samples have the shape %v, and the limit is %d numbers", shape, schema.MostPixelValues)
	}
	im.layout.Shape = shape
	dim := im.layout.Dim()
	im.columns = schema.Schema{Dimension: dim, Units: schema.Units{Center: make([]float64, dim), Scale: 1}}
	if err := im.findImage(); err != nil {
		return err
	}
	return im.findClasses()
}

// closeShape fills in the sizes that a file leaves open, as Optimum's do: from the options, or else from the
// network's config.json, which diffusers and Optimum save beside it.
func (im *importer) closeShape(open []int, configPath string) ([]int, error) {
	size := im.Pixels
	if saved, found := savedSize(configPath); found {
		size = schema.Image{
			Height: cmp.Or(size.Height, saved.Height), Width: cmp.Or(size.Width, saved.Width), Channels: cmp.Or(size.Channels, saved.Channels),
		}
	}
	known := map[int][]int{
		1: {size.Height * size.Width * max(size.Channels, 1)},
		2: {size.Channels, size.Width},
		3: {size.Channels, size.Height, size.Width},
	}[len(open)]
	for i, length := range known {
		open[i] = cmp.Or(open[i], length)
	}
	if slices.Min(open) < 1 {
		return nil, errors.New("it leaves the size of a sample open; keep its config.json beside it, give --pixels HxWxC, " +
			"or export it with only the batch's size open")
	}
	return open, nil
}

func savedSize(path string) (size schema.Image, found bool) {
	var config struct {
		Channels int             `json:"in_channels"`
		Size     json.RawMessage `json:"sample_size"`
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return size, false
	}
	contents, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(contents, &config) != nil {
		return size, false
	}
	var sides [2]int
	if json.Unmarshal(config.Size, &sides[0]) == nil {
		sides[1] = sides[0]
	} else if json.Unmarshal(config.Size, &sides) != nil {
		return size, false
	}
	return schema.Image{Height: sides[0], Width: sides[1], Channels: config.Channels}, true
}

// findImage takes samples with 1 or 3 channels as images, and rows too if their size is given.
func (im *importer) findImage() error {
	isChannels := func(length int) bool { return length == 1 || length == 3 }
	shape, want, dim := im.layout.Shape, im.Pixels, im.columns.Dimension
	var size schema.Image
	switch {
	case len(shape) == 3 && isChannels(shape[0]):
		size = schema.Image{Channels: shape[0], Height: shape[1], Width: shape[2]}
		im.layout.Planes = size.Channels
	case len(shape) == 3 && isChannels(shape[2]):
		size = schema.Image{Height: shape[0], Width: shape[1], Channels: shape[2]}
	case want.Height > 0:
		size = schema.Image{Height: want.Height, Width: want.Width, Channels: dim / (want.Height * want.Width)}
		im.layout.Planes = size.Channels
	default:
		return nil
	}
	want.Channels = cmp.Or(want.Channels, size.Channels)
	if want.Height > 0 && want != size || size.Size() != dim || !isChannels(size.Channels) {
		return fmt.Errorf("its samples have the shape %v, which is no image of %d×%d×%d", shape, want.Height, want.Width, want.Channels)
	}
	span := im.White - im.Black
	if !(span > 0) || math.IsInf(span, 0) {
		return errors.New("its value for white must be above that for black")
	}
	im.columns.Image = &size
	im.columns.Units = schema.Units{Center: slices.Repeat([]float64{0 - im.Black/span}, dim), Scale: 1 / span}
	return nil
}

func (im *importer) findClasses() error {
	table := im.network.Classes()
	im.columns.Classes = cmp.Or(im.Classes, table)
	switch classes := im.columns.Classes; {
	case !im.network.TakesClass() && classes != 0:
		return errors.New("it has no class input; leave out --classes")
	case im.network.TakesClass() && classes == 0:
		return errors.New("it takes a third number, and does not say how many values that has; if it is a class, give --classes")
	case classes < 0 || classes > min(cmp.Or(table, flat.MostClasses), flat.MostClasses):
		return fmt.Errorf("it can have from 1 to %d classes, not %d", min(cmp.Or(table, flat.MostClasses), flat.MostClasses), classes)
	}
	return nil
}
