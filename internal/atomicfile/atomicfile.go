// Package atomicfile writes files whole or not at all, and tells beforehand whether it can.
// It never replaces an input of the running command, a file of a model, or a read-only file.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A File is a path, and the function that writes its contents.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// Write gives write a buffered temporary file beside path, and renames it to path once write
// has succeeded and the bytes are on disk. A file that it replaces keeps its permissions, and a
// symbolic link keeps pointing at it. A device or pipe cannot be replaced, so is written directly.
func Write(path string, write func(io.Writer) error) error { return WriteAll(File{path, write}) }

// WriteBytes is Write for contents already in memory.
func WriteBytes(path string, contents []byte) error { return WriteAll(Holding(path, contents)) }

// Holding is the File of contents already in memory.
func Holding(path string, contents []byte) File {
	return File{path, func(w io.Writer) error {
		_, err := w.Write(contents)
		return err
	}}
}

// WriteAll is Write for files that belong together: it replaces none until all are on disk.
func WriteAll(files ...File) error {
	drafts := make([]draft, len(files))
	for i, file := range files {
		drafts[i] = newDraft(file.Path)
		if err := drafts[i].checkReplaceable(); err != nil {
			return err
		}
		defer drafts[i].discard()
		if err := drafts[i].fill(file.Write); err != nil {
			return drafts[i].explain(err)
		}
	}
	for _, d := range drafts {
		if d.partial == "" {
			continue
		}
		if err := os.Rename(d.partial, d.target); err != nil {
			return cannotWrite(d.path, errors.Unwrap(err))
		}
	}
	return nil
}

// Check fails, before long work, where Write would: path is a folder or a file that must stay,
// or its folder is missing, protected or full.
func Check(path string) error {
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s; make it first", path, filepath.Dir(path))
	}
	d := newDraft(path)
	if err := d.checkReplaceable(); err != nil || d.partial == "" {
		return err
	}
	// Only an attempt shows whether the folder takes a new file. Some disks keep a tiny one in their index.
	defer d.discard()
	return d.explain(d.fill(Holding(path, make([]byte, 4096)).Write))
}

// A draft is the temporary file that will replace target, which is path with its links followed.
// It has no partial where path is a device or a pipe.
type draft struct {
	path, target, partial string
	existing              fs.FileInfo
}

func newDraft(path string) draft {
	d := draft{path: path, target: path}
	if d.existing, _ = os.Stat(path); d.existing != nil && !d.existing.Mode().IsRegular() {
		return d
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		d.target = target
	}
	d.partial = filepath.Join(filepath.Dir(d.target), fmt.Sprintf(".%.40s.%.8s.partial", filepath.Base(d.target), rand.Text()))
	return d
}

func (d draft) fill(write func(io.Writer) error) error {
	if d.partial == "" {
		file, err := os.OpenFile(d.path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		return writeBuffered(file, write)
	}
	file, err := os.OpenFile(d.partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	if d.existing != nil {
		if err := file.Chmod(d.existing.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := writeBuffered(file, write); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}

func (d draft) discard() {
	if d.partial != "" {
		_ = os.Remove(d.partial)
	}
}

// explain leaves out the temporary file's name, which would mean nothing to the user.
func (d draft) explain(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && (failure.Path == d.partial || failure.Path == d.path) {
		return cannotWrite(d.path, failure.Err)
	}
	return err
}

func cannotWrite(path string, cause error) error {
	cure := "choose another folder"
	switch {
	case errors.Is(cause, syscall.ENOSPC), errors.Is(cause, syscall.EDQUOT):
		cure = "free some space, or choose another disk"
	case errors.Is(cause, syscall.EFBIG):
		cure = "write less, or raise the limit on a file's size"
	}
	return fmt.Errorf("cannot write %s: %w; %s", path, cause, cure)
}

func writeBuffered(file *os.File, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
