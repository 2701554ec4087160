package models

import (
	"embed"
	"io/fs"
	"slices"
)

//go:embed ready
var readyFolders embed.FS

// Ready lists the names of the ready-trained models, which are inside the program.
func Ready() []string {
	entries, _ := readyFolders.ReadDir("ready")
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func isReady(name string) bool { return slices.Contains(Ready(), name) }

// OpenReady opens a ready-trained model.
func OpenReady(name string) (Model, error) {
	folder, err := fs.Sub(readyFolders, "ready/"+name)
	if err != nil {
		return nil, err
	}
	return load(folder, name, name)
}
