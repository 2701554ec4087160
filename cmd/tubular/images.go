package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/imagefile"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/internal/atomicfile"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots"
	"github.com/tubular/tubular/plots/figure"
	"github.com/tubular/tubular/plots/view"
)

// A dataset is a file's rows, or a folder's images.
type dataset struct {
	*pointfile.Table
	imageFiles
}

// imageFiles holds the path and the folder of each image that came from a file of its own.
type imageFiles struct{ paths, folders []string }

// namesImages reports whether path is a folder or an image file.
func namesImages(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || imagefile.IsName(path))
}

// readImages reads an image or a folder of them, at the wanted size unless that is zero.
func readImages(cmd *cobra.Command, path string, want schema.Image) (dataset, error) {
	if cmd.Flags().Changed("columns") {
		return dataset{}, fmt.Errorf("%s holds images, which have no columns to choose; leave out --columns", path)
	}
	set, err := imagefile.Read(cmd.Context(), path, want)
	if err != nil {
		return dataset{}, fmt.Errorf("%s: %w", path, withoutPath(err))
	}
	if set.Resized > 0 {
		notify(cmd, "%s: cropped and resized %d of %d images to %s", path, set.Resized, set.Rows.Len(), set.Size)
	}
	if set.Skipped > 0 {
		notify(cmd, "%s: left out %d of %d files, as not PNG, JPEG or WebP", path, set.Skipped, set.Skipped+set.Rows.Len())
	}
	if set.OverBlack > 0 {
		notify(cmd, "%s: laid %d of %d images over black, as they are white on transparency", path, set.OverBlack, set.Rows.Len())
	}
	return dataset{set.Size.Table(set.Rows), imageFiles{set.Paths, set.Folders}}, nil
}

// readAsFor reads every column of a file, for the model's Schema to match, or for a model of images, also image files.
func readAsFor(cmd *cobra.Command, model models.Model, path string) (dataset, error) {
	if size := model.Schema().Image; size != nil && namesImages(path) {
		return readImages(cmd, path, *size)
	}
	// An autoencoder's outputs are matched to its inputs by position, so it must get every row.
	_, isCoder := model.(models.Coder)
	table, err := readFile(cmd, path, pointfile.Options{Cells: true, SkipGaps: !isCoder})
	return dataset{Table: table}, err
}

// readFor is readAsFor, in the model's own columns.
func readFor(cmd *cobra.Command, model models.Model, path string) (dataset, error) {
	data, err := readAsFor(cmd, model, path)
	if err != nil {
		return data, err
	}
	_, notes, err := model.Schema().Match(data.Table, path)
	notifyAll(cmd, notes)
	return data, err
}

// noteNumbers says what stands for labels and dates, where path names a format that holds only numbers.
func noteNumbers(cmd *cobra.Command, columns schema.Schema, path string) {
	if path != standardStream && !pointfile.HoldsText(path) {
		notifyAll(cmd, columns.NumberNotes())
	}
}

// streamData is streamPoints for n rows of a model's data, which a path that ends in .png or .jpg
// gets as a grid of images with the given number across.
func streamData(cmd *cobra.Command, model models.Model, path string, n, across int, produce producer) error {
	columns := model.Schema()
	if !imagefile.IsName(path) && !figure.IsName(path) {
		noteNumbers(cmd, columns, path)
		if pointfile.IsGeoJSON(path) {
			return streamPoints(cmd, path, view.ColumnsOf(model).PlaceNames(), columns.Forms(), n, columns.Dimension, produce)
		}
		return streamPoints(cmd, path, columns.Columns, columns.Forms(), n, columns.Dimension, produce)
	}
	if columns.Image == nil {
		return fmt.Errorf("%s is not a model of images, so cannot draw %s; write .csv or .npy", model.Info().Name, path)
	}
	if err := plots.CheckGridName(path); err != nil {
		return err
	}
	size, images := *columns.Image, cloud.Cloud{Dim: columns.Dimension}
	if most := plots.MostInGrid(size); n > most {
		return fmt.Errorf("a grid holds at most %d such images, not %d; ask for fewer, or write .npy", most, n)
	}
	if err := atomicfile.Check(path); err != nil {
		return err
	}
	keep := func(batch cloud.Cloud) error {
		images.Coords = append(images.Coords, batch.Coords...)
		return nil
	}
	if err := produce(keep); err != nil {
		return err
	}
	file, err := plots.Images(path, images, size, across)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, file)
}
