package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/internal/atomicfile"
	"github.com/tubular/tubular/internal/figure"
	"github.com/tubular/tubular/internal/picture"
	"github.com/tubular/tubular/models"
)

// A dataset is what an autoencoder reads: images, or rows of numbers.
type dataset struct {
	*pointfile.Table
	// image is nil for rows of numbers.
	image *models.Image
	// folders holds the folder of each image that came from a file of its own.
	folders []string
}

// namesImages reports whether path is a folder or an image file.
func namesImages(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || picture.IsName(path))
}

// readDataset reads a folder of images, an image, or a file of points. The points are images if they
// are arrays of two or three axes, or if a size is wanted.
func readDataset(cmd *cobra.Command, path string, want models.Image) (dataset, error) {
	if namesImages(path) {
		if cmd.Flags().Changed("columns") {
			return dataset{}, fmt.Errorf("%s holds images, which have no columns to choose; leave out --columns", path)
		}
		set, err := picture.Read(cmd.Context(), path, want)
		if err != nil {
			return dataset{}, fmt.Errorf("%s: %w", path, withoutPath(err))
		}
		if set.Resized > 0 {
			notify(cmd, "%s: cropped and resized %d of %d images to %s", path, set.Resized, set.Rows.Len(), set.Size)
		}
		if set.Skipped > 0 {
			notify(cmd, "%s: left out %d of %d files, as neither PNG nor JPEG", path, set.Skipped, set.Skipped+set.Rows.Len())
		}
		return dataset{&pointfile.Table{Points: set.Rows}, &set.Size, set.Folders}, nil
	}
	table, err := readPoints(cmd, path)
	if err != nil || (len(table.Shape) < 2 && want.Height == 0) {
		return dataset{Table: table}, err
	}
	size, err := picture.FromArray(table.Points, table.Shape, want)
	if err != nil {
		return dataset{}, fmt.Errorf("%s: %w", path, err)
	}
	table.Columns = nil
	return dataset{Table: table, image: &size}, nil
}

// readFor reads data in the form that an autoencoder was trained on.
func readFor(cmd *cobra.Command, model *models.Model, path string) (data dataset, err error) {
	if err := model.NeedAutoencoder(); err != nil {
		return data, err
	}
	if size := model.Autoencoder.Image; size != nil {
		return readDataset(cmd, path, *size)
	}
	if data.Table, err = readPoints(cmd, path); err != nil {
		return data, err
	}
	if err := alignColumns(cmd, data.Table, path, model.Dimension, model.Columns, "the model"); err != nil {
		return data, err
	}
	return data, checkChances(data, model.Autoencoder.Likelihood)
}

// checkChances refuses rows that a Bernoulli likelihood cannot take as chances.
func checkChances(data dataset, likelihood models.Likelihood) error {
	if data.image != nil {
		return nil
	}
	return likelihood.Check(data.Table)
}

// streamData is streamPoints for n rows of a model's data, which a path that ends in .png or .jpg
// gets as a grid of images with the given number across.
func streamData(cmd *cobra.Command, model *models.Model, path string, n, across int, produce func(write func(cloud.Cloud) error) error) error {
	if !picture.IsName(path) && !figure.IsName(path) {
		return streamPoints(cmd, path, model.Columns, n, model.Dimension, produce)
	}
	if model.Autoencoder == nil || model.Autoencoder.Image == nil {
		return fmt.Errorf("%s is not a model of images, so cannot draw %s; write .csv or .npy", model.Name, path)
	}
	if !picture.IsName(path) {
		return fmt.Errorf("a grid of images cannot be written as %s; end its name with .png or .jpg", path)
	}
	size, images := *model.Autoencoder.Image, cloud.Cloud{Dim: model.Dimension}
	if most := picture.MostInGrid(size); n > most {
		return fmt.Errorf("a grid holds at most %d such images, not %d; ask for fewer, or write .npy", most, n)
	}
	if err := atomicfile.Check(path); err != nil {
		return err
	}
	if err := produce(func(batch cloud.Cloud) error { images.Coords = append(images.Coords, batch.Coords...); return nil }); err != nil {
		return err
	}
	file, err := picture.Encode(path, picture.Grid(images, size, across))
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, file)
}

// inBlocks hands over ranges of n rows that are few enough to decode at once.
func inBlocks(cmd *cobra.Command, n int, work func(from, to int) error) error {
	const block = 1024
	for from := 0; from < n; from += block {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		if err := work(from, min(from+block, n)); err != nil {
			return err
		}
	}
	return nil
}
