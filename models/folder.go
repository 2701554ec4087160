package models

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tubular/tubular/models/onnx"
)

// mostFolderBytes bounds a model's files together. One ONNX file cannot be larger either.
const mostFolderBytes = 2 << 30

// A Folder is a manifest and the files that it describes. Each kind of model embeds one.
type Folder struct {
	Manifest
	*Store
	// role is what a nested model is to the one round it, such as its prior.
	role string
}

// A Store holds a folder's files, whose checksums have been verified, and the sessions that run them.
type Store struct {
	// Name is the folder's name.
	Name string
	// Digest is the SHA-256 of model.json, which holds those of the other files.
	Digest string
	// Device runs the networks. It is the CPU, unless it is set before the first of them is used.
	Device onnx.Device

	place    string
	contents map[string][]byte
	mutex    sync.Mutex
	sessions map[sessionKey]*sessionSlot
}

// NewFolder is a folder that is not written yet. It fills in the manifest's checksums. Its format stays the
// oldest that can hold it, so that earlier releases open what they can.
func NewFolder(manifest Manifest, files map[string][]byte) *Folder {
	store := &Store{Device: onnx.CPU, contents: map[string][]byte{}, sessions: map[sessionKey]*sessionSlot{}}
	manifest.Format, manifest.Files = max(manifest.Format, 1), map[string]string{}
	for name, contents := range files {
		store.contents[name], manifest.Files[name] = contents, checksum(contents)
	}
	return &Folder{Manifest: manifest, Store: store}
}

// Nested is the folder of a model inside this one, which shares this one's format, files and sessions.
func (f *Folder) Nested(manifest Manifest, role string) *Folder {
	manifest.Format, manifest.Files = f.Format, f.Files
	return &Folder{Manifest: manifest, Store: f.Store, role: role}
}

// With is a copy of the folder that has one more file, and is not written yet.
func (f *Folder) With(name string, contents []byte) *Folder {
	files := maps.Clone(f.contents)
	delete(files, ManifestFile)
	files[name] = contents
	return NewFolder(f.Manifest, files)
}

// Info returns the folder, for a model that embeds it.
func (f *Folder) Info() *Folder { return f }

// Path names one of the files in a message.
func (s *Store) Path(file string) string { return filepath.Join(s.place, file) }

// File returns the contents of one of the files, which must not be changed.
func (s *Store) File(name string) []byte { return s.contents[name] }

// readFiles reads and verifies those that the manifest lists.
func (f *Folder) readFiles(source fs.FS, room int64) error {
	for _, file := range slices.Sorted(maps.Keys(f.Files)) {
		switch sum, err := f.read(source, file, &room); {
		case file == CheckpointFile && errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case sum != f.Files[file]:
			return fmt.Errorf("%s is damaged: its checksum is not the one in %s; copy the folder again, or train again",
				f.Path(file), ManifestFile)
		}
	}
	return nil
}

// read keeps a file's contents, takes their size from room, and returns their checksum.
func (s *Store) read(folder fs.FS, file string, room *int64) (sum string, err error) {
	defer func() {
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("cannot read %s: %w", s.Path(file), failure.Err)
		} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = fmt.Errorf("%s was cut short while it was read; try again", s.Path(file))
		}
	}()
	// Opening a named pipe would wait for ever, and a device may have no end.
	info, err := fs.Stat(folder, file)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a plain file; copy the folder again", s.Path(file))
	}
	*room -= info.Size()
	if *room < 0 {
		return "", fmt.Errorf("%s takes the model past the limit of %d GiB; "+
			"copy the folder again, or train a smaller network", s.Path(file), mostFolderBytes>>30)
	}
	source, err := folder.Open(file)
	if err != nil {
		return "", err
	}
	defer func() { _ = source.Close() }()
	// Nothing that uses a model needs its checkpoint, which is larger than all the rest.
	if file == CheckpointFile {
		hash := sha256.New()
		_, err = io.CopyN(hash, source, info.Size())
		return hex.EncodeToString(hash.Sum(nil)), err
	}
	s.contents[file] = make([]byte, info.Size())
	_, err = io.ReadFull(source, s.contents[file])
	return checksum(s.contents[file]), err
}

func checksum(contents []byte) string {
	sum := sha256.Sum256(contents)
	return hex.EncodeToString(sum[:])
}
