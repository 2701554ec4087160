// Package atomicfile writes a file whole or not at all.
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
	"strings"
)

const partialSuffix = ".partial"

// Write gives write a buffered temporary file beside path, and renames it to path once write
// has succeeded and the bytes are on disk. A file that it replaces keeps its permissions, and a
// symbolic link keeps pointing at it. A device or pipe cannot be replaced, so is written directly.
func Write(path string, write func(io.Writer) error) error {
	err := replace(path, write)
	// The temporary file's name would mean nothing to the user.
	if failure, ok := errors.AsType[*fs.PathError](err); ok && IsPartial(failure.Path) {
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return err
}

// WriteBytes is Write for contents already in memory.
func WriteBytes(path string, contents []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(contents)
		return err
	})
}

// IsPartial reports whether path is a temporary file, such as a killed Write leaves behind.
func IsPartial(path string) bool {
	return strings.HasPrefix(filepath.Base(path), ".") && strings.HasSuffix(path, partialSuffix)
}

func replace(path string, write func(io.Writer) error) error {
	existing, statErr := os.Stat(path)
	if statErr == nil && !existing.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		return fill(file, write)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	partial := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%.40s.%.8s%s", filepath.Base(path), rand.Text(), partialSuffix))
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(partial)
	defer file.Close()
	if statErr == nil {
		if err := file.Chmod(existing.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := fill(file, write); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

func fill(file *os.File, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
