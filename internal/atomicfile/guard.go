package atomicfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// ManifestFile marks a model's folder, and lists its other files.
const ManifestFile = "model.json"

// inputs holds the tests of Protect that are in force.
var inputs sync.Map

// Protect keeps every file that isInput recognises from being replaced, until release is called.
func Protect(isInput func(fs.FileInfo) bool) (release func()) {
	inputs.Store(&isInput, nil)
	return func() { inputs.Delete(&isInput) }
}

// ModelFiles gives the paths of the model in a folder, manifest first, or none where it has no manifest.
func ModelFiles(dir string) []string {
	path := filepath.Join(dir, ManifestFile)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	var manifest struct{ Files map[string]string }
	contents, _ := os.ReadFile(path)
	_ = json.Unmarshal(contents, &manifest) // A damaged manifest lists nothing.
	paths := []string{path}
	for _, name := range slices.Sorted(maps.Keys(manifest.Files)) {
		if name == filepath.Base(name) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// CheckExpendable fails where path is a file that must not be replaced or removed, even by one who
// means to replace a whole model: an input, or a read-only file. Renaming a new file over that would
// get round its protection.
func CheckExpendable(path string) error {
	existing, err := os.Stat(path)
	if err != nil || !existing.Mode().IsRegular() {
		return nil
	}
	for isInput := range inputs.Range {
		if (*isInput.(*func(fs.FileInfo) bool))(existing) {
			return fmt.Errorf("writing %s would replace a file that is being read; name another", path)
		}
	}
	// The mode is tested too, since root may open anything.
	if existing.Mode().Perm()&0o222 == 0 || deniesWriting(path) {
		return fmt.Errorf("cannot write %s: it is read-only; name another", path)
	}
	return nil
}

func deniesWriting(path string) bool {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return errors.Is(err, fs.ErrPermission)
	}
	_ = file.Close()
	return false
}

// checkReplaceable is the rule that every write obeys.
func (d draft) checkReplaceable() error {
	if d.existing == nil {
		return nil
	}
	if d.existing.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder; name a file", d.path)
	}
	// A link may lead into a model's folder, or out of it.
	for _, path := range []string{d.path, d.target} {
		if AnyIs(ModelFiles(filepath.Dir(path)), d.existing) {
			return fmt.Errorf("writing %s would destroy the model that it is part of; name another file", d.path)
		}
	}
	return CheckExpendable(d.path)
}

// AnyIs reports whether any of the paths leads to the file.
func AnyIs(paths []string, file fs.FileInfo) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && os.SameFile(info, file)
	})
}
