package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "points.csv")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	broken := errors.New("broken")
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return broken
	})
	contents, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(dir)
	if !errors.Is(err, broken) || string(contents) != "old" || len(entries) != 1 {
		t.Errorf("error %v, %d bytes, %d files", err, len(contents), len(entries))
	}
}

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "private.csv"), filepath.Join(dir, "link.csv")
	if err := errors.Join(os.WriteFile(target, nil, 0o600), os.Symlink(target, link), WriteBytes(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	contents, _ := os.ReadFile(target)
	if info, _ := os.Stat(target); string(contents) != "new" || info.Mode().Perm() != 0o600 {
		t.Errorf("contents %q, mode %v", contents, info.Mode())
	}
}

func TestErrorNamesTheUsersPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "points.csv")
	if err := WriteBytes(path, nil); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}

func TestFilesThatBelongTogetherAreReplacedTogether(t *testing.T) {
	dir := t.TempDir()
	first, second := filepath.Join(dir, "first"), filepath.Join(dir, "second")
	if err := WriteAll(Holding(first, []byte("old")), Holding(second, []byte("old"))); err != nil {
		t.Fatal(err)
	}
	err := WriteAll(Holding(first, []byte("new")), File{second, func(io.Writer) error { return io.ErrShortWrite }})
	contents, _ := os.ReadFile(first)
	if entries, _ := os.ReadDir(dir); !errors.Is(err, io.ErrShortWrite) || string(contents) != "old" || len(entries) != 2 {
		t.Errorf("error %v, first file %q, folder %v", err, contents, entries)
	}
}
