package main

import (
	"fmt"
	"slices"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/pipeline"
)

// noLabels is the --labels that says that subfolders are no classes.
const noLabels = "none"

// readLabels reads a file with a number or a word for each of n images.
func readLabels(path string, n int) ([]string, error) {
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	labels, err := pointfile.ReadLabels(file, n)
	if err != nil {
		return nil, fmt.Errorf("--labels %s: %w", path, withoutPath(err))
	}
	return labels, nil
}

// classes gives the label of each of n rows, from --labels or else from the images' subfolders, or nil.
func (f *recipeFlags) classes(n int) (labels []string, note string, err error) {
	switch {
	case f.labels == noLabels:
		return nil, "", nil
	case f.labels != "":
		labels, err = readLabels(f.labels, n)
		return labels, "", err
	}
	// Folders of one or two images sort them by something other than their class.
	const leastClassSize = 3
	switch count := len(schema.SortedLabels(f.folders)); {
	case count < 2:
		return nil, "", nil
	case count > min(pipeline.MostClasses, n/leastClassSize):
		return nil, fmt.Sprintf("the %d subfolders are too many to be classes of %d images; --labels FILE names classes", count, n), nil
	default:
		return slices.Clone(f.folders), fmt.Sprintf("taking the %d subfolders as classes (--labels none leaves them out)", count), nil
	}
}
