package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
)

// An album is some photographs that come with scikit-image and scikit-learn, and the patches cut from them.
type album struct {
	name    string
	patches int
	files   []string
}

// The defaults were chosen on the first album alone.
var albums = []album{
	{"tuning", 2000, []string{"skimage/data/astronaut.png", "skimage/data/coffee.png", "skimage/data/motorcycle_left.png"}},
	{"many", 5000, otherPhotographs},
	{"few", 300, otherPhotographs},
}

var otherPhotographs = []string{
	"sklearn/datasets/images/china.jpg", "sklearn/datasets/images/flower.jpg", "skimage/data/chelsea.png", "skimage/data/rocket.jpg",
}

// benchPhotographs trains the default model of 32×32 colour patches, as the command does.
func benchPhotographs(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("photographs", flag.ContinueOnError)
	minutes := flags.String("minutes", "5", "the budget of each run")
	if err := flags.Parse(args); err != nil {
		return err
	}
	printHeader("Patches", "Number", "Minutes", "Held-out squared error", "Of 20 principal axes", "Ratio",
		"Neighbouring pixels' difference, samples over data", "Network calls")
	for _, a := range albums {
		if flags.NArg() > 0 && !slices.Contains(flags.Args(), a.name) {
			continue
		}
		if err := a.print(ctx, *minutes); err != nil {
			return err
		}
	}
	return nil
}

func (a album) print(ctx context.Context, minutes string) error {
	dir, err := workFolder("photographs")
	if err != nil {
		return err
	}
	python, err := pinnedPython(ctx, dir, "photographs_requirements.txt")
	if err != nil {
		return err
	}
	in := func(name string) string { return filepath.Join(dir, a.name, name) }
	if err := os.MkdirAll(in(""), 0o777); err != nil {
		return err
	}
	var found struct {
		Principal   float64
		Error       float64 `json:"reconstruction_error"`
		Evaluations int
	}
	cutting := append([]string{peerScript("photographs.py"), in(""), strconv.Itoa(a.patches)}, a.files...)
	if _, err := runProcess(ctx, &found, python, cutting...); err != nil {
		return err
	}
	for _, command := range [][]string{
		{"train", in("training.npy"), "-o", in("model"), "--minutes", minutes, "--seed", "1", "--overwrite"},
		{"reconstruct", in("model"), in("test.npy"), "-o", in("again.npy")},
		{"sample", in("model"), "-n", "1000", "--seed", "1", "-o", in("samples.npy")},
	} {
		if _, err := runTubular(ctx, &found, command...); err != nil {
			return err
		}
	}
	ofSamples, err := roughnessOf(in("samples.npy"))
	if err != nil {
		return err
	}
	ofData, err := roughnessOf(in("training.npy"))
	if err != nil {
		return err
	}
	printRow(a.name, a.patches, minutes, found.Error, found.Principal, found.Error/found.Principal, ofSamples/ofData, found.Evaluations)
	return nil
}

func roughnessOf(path string) (float64, error) {
	table, err := readTable(path)
	if err != nil {
		return 0, err
	}
	size, err := schema.AsImages(table, schema.Image{Height: 32, Width: 32, Channels: 3})
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	return roughness(table.Points, size), nil
}

// roughness is the mean absolute difference between a pixel and the next, across and down.
func roughness(images cloud.Cloud, size schema.Image) float64 {
	line, sum, count := size.Width*size.Channels, 0.0, 0.0
	for _, image := range images.Rows() {
		for k, v := range image {
			if k%line >= size.Channels {
				sum, count = sum+math.Abs(v-image[k-size.Channels]), count+1
			}
			if k >= line {
				sum, count = sum+math.Abs(v-image[k-line]), count+1
			}
		}
	}
	return sum / count
}
