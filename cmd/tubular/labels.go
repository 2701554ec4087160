package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/pipeline"
)

// noLabels is the --labels that says that subfolders are no classes.
const noLabels = "none"

// readLabels reads a file with a number or a word for each of n images, which may be files.
func readLabels(path string, n int, files []string) ([]string, error) {
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	labels, err := pointfile.ReadLabels(file, n, files...)
	if err != nil {
		return nil, fmt.Errorf("--labels %s: %w", path, withoutPath(err))
	}
	return labels, nil
}

// splitFolders divide a data set, and name no class.
var splitFolders = []string{"train", "training", "val", "valid", "validation", "test", "testing"}

// folderClasses gives each image's folder, so that train/cats and test/cats are both cats.
func (f imageFiles) folderClasses() []string {
	classes := slices.Clone(f.folders)
	for i, folder := range classes {
		first, rest, isNested := strings.Cut(folder, string(filepath.Separator))
		if isNested && slices.Contains(splitFolders, strings.ToLower(first)) {
			classes[i] = rest
		}
	}
	return classes
}

// classes gives the label of each of n rows, from --labels or else from the images' subfolders, or nil.
func (f *recipeFlags) classes(n int) (labels []string, note string, err error) {
	switch {
	case f.labels == noLabels:
		return nil, "", nil
	case f.labels != "":
		labels, err = readLabels(f.labels, n, f.paths)
		return labels, "", err
	}
	// Folders of one or two images sort them by something other than their class.
	const leastClassSize = 3
	labels = f.folderClasses()
	switch count := len(schema.SortedLabels(labels)); {
	case count < 2:
		return nil, "", nil
	case count > min(pipeline.MostClasses, n/leastClassSize):
		return nil, fmt.Sprintf("the %d subfolders are too many to be classes of %d images; --labels FILE names classes", count, n), nil
	default:
		return labels, fmt.Sprintf("taking the %d subfolders as classes (--labels none leaves them out)", count), nil
	}
}
