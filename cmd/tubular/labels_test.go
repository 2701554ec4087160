package main

import (
	"slices"
	"testing"
)

func TestSplitsAreNoClasses(t *testing.T) {
	files := imageFiles{folders: []string{"train/cats", "Test/cats", "val/dogs/old", "cats/2020", "train"}}
	if got := files.folderClasses(); !slices.Equal(got, []string{"cats", "cats", "dogs/old", "cats/2020", "train"}) {
		t.Errorf("the classes are %q", got)
	}
}
