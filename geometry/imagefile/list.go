package imagefile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// A listing is the image files in and below a folder, with each one's folder relative to it.
type listing struct {
	paths, folders []string
	skipped        int
	// visited holds the real paths of the folders so far, since links may lead to one twice or in a circle.
	visited map[string]bool
}

// list follows links, and leaves out hidden files and folders, where systems keep thumbnails and the like.
func list(root string) (*listing, error) {
	if !isFolder(root) {
		return &listing{paths: []string{root}, folders: []string{"."}}, nil
	}
	l := &listing{visited: map[string]bool{}}
	root, err := filepath.EvalSymlinks(root)
	if err == nil {
		err = l.walk(root, ".")
	}
	if err == nil && len(l.paths) == 0 {
		err = errors.New("the folder holds no PNG, JPEG or WebP file; name one that does, or a file of images such as IDX or .npy")
	}
	return l, err
}

func (l *listing) walk(root, folder string) error {
	dir, err := filepath.Abs(filepath.Join(root, folder))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil || l.visited[dir] {
		return err
	}
	l.visited[dir] = true
	entries, err := os.ReadDir(dir)
	for i := 0; i < len(entries) && err == nil; i++ {
		name := entries[i].Name()
		switch path := filepath.Join(root, folder, name); {
		case strings.HasPrefix(name, "."):
		case !entries[i].Type().IsRegular() && isFolder(path):
			err = l.walk(root, filepath.Join(folder, name))
		case IsName(name):
			l.paths, l.folders = append(l.paths, path), append(l.folders, folder)
		default:
			l.skipped++
		}
	}
	return err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Paths lists the files that Read would read.
func Paths(root string) []string {
	found, _ := list(root)
	return found.paths
}
