package models

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/gofrs/flock"

	"github.com/tubular/tubular/internal/atomicfile"
)

// draftFolder, inside a model's folder, holds all that is not finished.
const draftFolder = ".unfinished"

// breakBeforeNumber finds the line breaks inside lists of numbers, which can take a quarter of a manifest.
var breakBeforeNumber = regexp.MustCompile(`\n +([-0-9])`)

// A Draft is a model folder being made. Until Finish, it changes nothing that the folder held.
type Draft struct {
	dir  string
	lock *flock.Flock
	// created says that the folder did not exist before.
	created bool
}

// NewDraft claims a folder that is absent, empty or unfinished. With overwrite it claims any
// folder, whose model Finish will replace; files that are no part of a model stay.
func NewDraft(dir string, overwrite bool) (*Draft, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot keep a model in %s: %w", dir, errors.Unwrap(err))
	}
	d := &Draft{dir: dir, created: err != nil}
	switch {
	case overwrite:
	case exists(filepath.Join(dir, ManifestFile)):
		return nil, fmt.Errorf("%s already holds a finished model, or another model.json; "+
			"choose another folder, or add --overwrite", dir)
	case len(entries) > 0 && !exists(d.CheckpointPath()) && (len(entries) > 1 || entries[0].Name() != draftFolder):
		return nil, fmt.Errorf("%s is not empty and is not a model; choose another folder, or add --overwrite", dir)
	}
	if err := d.checkExpendable(usualFiles); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(d.path(""), 0o777); err != nil {
		return nil, fmt.Errorf("cannot keep a model in %s: %w", dir, errors.Unwrap(err))
	}
	d.lock = flock.New(d.path("lock"))
	locked, err := d.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot keep a model in %s: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("another run is writing to %s; wait for it, or choose another folder", dir)
	}
	return d, nil
}

func (d *Draft) path(file string) string { return filepath.Join(d.dir, draftFolder, file) }

// CheckpointPath is where a run keeps its checkpoint until it has finished.
func (d *Draft) CheckpointPath() string { return d.path(CheckpointFile) }

// Close gives the folder up. A draft that has no checkpoint leaves nothing behind.
func (d *Draft) Close() {
	if d.lock.Locked() && !exists(d.CheckpointPath()) {
		_ = os.RemoveAll(d.path(""))
		if d.created {
			_ = os.Remove(d.dir)
		}
	}
	_ = d.lock.Unlock()
}

// Finish makes the folder a model. It fills in the manifest's format and checksums.
// Every file is on disk before the first is moved into place, and the manifest moves last, so the
// folder is at any moment the old model, an unfinished one with its checkpoint, or the new model.
func (d *Draft) Finish(manifest Manifest, files map[string][]byte) error {
	folder := NewFolder(manifest, files)
	if _, err := folder.Open(); err != nil {
		return fmt.Errorf("the new model is not valid: %w", err)
	}
	encoded, err := json.MarshalIndent(folder.Manifest, "", " ")
	if err != nil {
		return err
	}
	const staged = ".new"
	names := append(slices.Sorted(maps.Keys(files)), ManifestFile)
	files = maps.Clone(files)
	files[ManifestFile] = append(breakBeforeNumber.ReplaceAll(encoded, []byte("$1")), '\n')
	if err := d.checkExpendable(names); err != nil {
		return err
	}
	for _, name := range names {
		if err := atomicfile.WriteBytes(d.path(name+staged), files[name]); err != nil {
			return err
		}
		if err := d.inheritMode(d.path(name+staged), name); err != nil {
			return err
		}
	}
	for _, path := range atomicfile.ModelFiles(d.dir) {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, name := range names {
		if err := os.Rename(d.path(name+staged), filepath.Join(d.dir, name)); err != nil {
			return err
		}
	}
	defer func() { _ = d.lock.Unlock() }()
	return os.RemoveAll(d.path(""))
}

// checkExpendable fails where the folder's model, or a file with one of the names, must stay.
func (d *Draft) checkExpendable(names []string) error {
	paths := atomicfile.ModelFiles(d.dir)
	for _, name := range names {
		paths = append(paths, filepath.Join(d.dir, name))
	}
	for _, path := range paths {
		if err := atomicfile.CheckExpendable(path); err != nil {
			return err
		}
	}
	return nil
}

// inheritMode gives a staged file the permissions of the one that it replaces, or else of the old
// manifest, so that a private model stays private.
func (d *Draft) inheritMode(staged, name string) error {
	for _, old := range []string{name, ManifestFile} {
		if info, err := os.Stat(filepath.Join(d.dir, old)); err == nil && info.Mode().IsRegular() {
			return os.Chmod(staged, info.Mode().Perm())
		}
	}
	return nil
}

// Export writes the model to a folder, without its checkpoint.
func (f *Folder) Export(dir string, overwrite bool) error {
	there, _ := os.ReadFile(filepath.Join(dir, ManifestFile))
	if checksum(there) == f.Digest && exists(filepath.Join(dir, CheckpointFile)) {
		return fmt.Errorf("%s is this very model, and would lose its checkpoint; choose another folder", dir)
	}
	draft, err := NewDraft(dir, overwrite)
	if err != nil {
		return err
	}
	defer draft.Close()
	if !overwrite && exists(draft.CheckpointPath()) {
		return fmt.Errorf("%s holds an unfinished run; choose another folder, or add --overwrite", dir)
	}
	files := maps.Clone(f.contents)
	delete(files, ManifestFile)
	return draft.Finish(f.Manifest, files)
}
