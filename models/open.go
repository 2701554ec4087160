package models

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Registration is all that this package knows of one type of model.
type Registration struct {
	// Kinds are the names that its manifests go by, and Files those that its folders may hold.
	Kinds, Files []string
	// Open makes a model of a folder whose manifest has been read, or says what the manifest lacks.
	// It must not need the other files yet.
	Open func(*Folder) (Model, error)
}

var (
	openers = map[string]func(*Folder) (Model, error){}
	// usualFiles are those that a model may come to have. Knowing them lets a run be refused before it trains.
	usualFiles = []string{CheckpointFile}
)

// Register adds a type of model. Its package calls it as it is initialised.
func Register(r Registration) {
	for _, kind := range r.Kinds {
		openers[kind] = r.Open
	}
	usualFiles = append(usualFiles, r.Files...)
}

// Open opens a model folder or, where there is no such folder, the ready-trained model of that name.
func Open(name string) (Model, error) {
	info, err := os.Stat(name)
	switch {
	case err == nil && info.IsDir():
		return OpenFolder(name)
	case isReady(name):
		return OpenReady(name)
	case err == nil:
		return nil, fmt.Errorf("%s is a file, and a model is a folder that 'tubular train' wrote", name)
	}
	return nil, fmt.Errorf("there is no model folder %s; 'tubular models' lists the ready-trained ones", name)
}

// OpenFolder opens the model in a folder.
func OpenFolder(dir string) (Model, error) {
	if !exists(filepath.Join(dir, ManifestFile)) {
		if exists(filepath.Join(dir, draftFolder)) {
			return nil, fmt.Errorf("%s has not finished training; run the same 'tubular train' again to go on", dir)
		}
		return nil, fmt.Errorf("%s is not a model: it has no %s", dir, ManifestFile)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return load(os.DirFS(dir), filepath.Base(absolute), dir)
}

// load reads a whole model. place is the folder's path in messages.
func load(source fs.FS, name, place string) (Model, error) {
	f := NewFolder(Manifest{}, nil)
	f.Name, f.place = name, place
	room := int64(mostFolderBytes)
	var err error
	if f.Digest, err = f.read(source, ManifestFile, &room); err != nil {
		return nil, err
	}
	if f.Manifest, err = parseManifest(f.contents[ManifestFile]); err != nil {
		return nil, fmt.Errorf("%s %w", f.Path(ManifestFile), err)
	}
	model, err := f.Open()
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", f.Path(ManifestFile), err)
	}
	if err := f.readFiles(source, room); err != nil {
		return nil, err
	}
	return model, nil
}

// Open returns the folder as a model of its kind.
func (f *Folder) Open() (Model, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	open, known := openers[f.Kind]
	if len(openers) == 0 {
		return nil, fmt.Errorf("its kind %q is not registered; import the package models/kinds", f.Kind)
	}
	if !known {
		return nil, fmt.Errorf("its kind %q is unknown to this version of Tubular", f.Kind)
	}
	return open(f)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
