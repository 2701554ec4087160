package models

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
)

// mostFolderBytes bounds a model's files together. One ONNX file cannot be larger either.
const mostFolderBytes = 2 << 30

// load reads a whole model. place is the folder's path in messages.
func load(folder fs.FS, name, place string) (*Model, error) {
	m := InMemory(Manifest{}, map[string][]byte{})
	m.Name, m.place = name, place
	room := int64(mostFolderBytes)
	var err error
	if m.Digest, err = m.read(folder, ManifestFile, &room); err != nil {
		return nil, err
	}
	if m.Manifest, err = parseManifest(m.contents[ManifestFile]); err != nil {
		return nil, fmt.Errorf("%s %w", m.path(ManifestFile), err)
	}
	for _, file := range slices.Sorted(maps.Keys(m.Files)) {
		switch sum, err := m.read(folder, file, &room); {
		case file == CheckpointFile && errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case sum != m.Files[file]:
			return nil, fmt.Errorf("%s is damaged: its checksum is not the one in %s; copy the folder again, or train again", m.path(file), ManifestFile)
		}
	}
	return m, nil
}

// read keeps a file's contents, takes their size from room, and returns their checksum.
func (m *Model) read(folder fs.FS, file string, room *int64) (sum string, err error) {
	defer func() {
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("cannot read %s: %w", m.path(file), failure.Err)
		} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = fmt.Errorf("%s was cut short while it was read; try again", m.path(file))
		}
	}()
	// Opening a named pipe would wait for ever, and a device may have no end.
	info, err := fs.Stat(folder, file)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a plain file; copy the folder again", m.path(file))
	}
	if *room -= info.Size(); *room < 0 {
		return "", fmt.Errorf("%s takes the model past the limit of %d GiB; copy the folder again, or train a smaller network", m.path(file), mostFolderBytes>>30)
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
	m.contents[file] = make([]byte, info.Size())
	_, err = io.ReadFull(source, m.contents[file])
	return checksum(m.contents[file]), err
}
