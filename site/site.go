// Package site holds the page: static files that draw, and the WASM client that computes.
//
// Each view keeps its markup, styles and scripts in a folder of static/, and static/shell holds what they share.
package site

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/tubular/tubular/geometry/outline"
)

//go:embed static
var embedded embed.FS

// A Host says where the page finds its API.
type Host string

const (
	// Server serves the API beside the page.
	Server Host = "./"
	// Static has only files.
	Static Host = ""
)

// Files returns the site for a host. It holds tubular.wasm and wasm_exec.js only if build.sh
// has put them in static/; without them the page says so when it is asked to compute.
func Files(host Host) fs.FS {
	static, _ := fs.Sub(embedded, "static")
	release, err := Assemble(static, host)
	if err != nil {
		panic(err) // Reading embedded files cannot fail.
	}
	return WithOutlines(release)
}

// WithOutlines adds the maps' coastlines to what Assemble gave.
// They lie outside the release's folder, so that no visitor stores them unasked.
func WithOutlines(release fs.FS) fs.FS {
	outlines, _ := Read(outline.Files())
	for name, file := range outlines {
		release.(fstest.MapFS)[path.Join("outlines", name)] = file
	}
	return release
}

// Assemble makes a release of the files in static. Its root holds index.html, with the views' markup
// put in, and service-worker.js. All else lies in a folder release-DIGEST, named after the contents,
// so that no cache can ever mix the files of two releases.
func Assemble(static fs.FS, host Host) (fs.FS, error) {
	source, err := Read(static)
	if err != nil {
		return nil, err
	}
	folder, release := "release-"+digest(source), fstest.MapFS{}
	blanks := []string{"{{release}}", folder, "{{api}}", string(host)}
	for name, file := range source {
		switch {
		case atRoot(name):
		case path.Base(name) == "view.html":
			blanks = append(blanks, "{{"+path.Dir(name)+"}}", string(file.Data))
		default:
			release[path.Join(folder, name)] = file
		}
	}
	names, _ := json.Marshal(slices.Sorted(maps.Keys(release)))
	fill := strings.NewReplacer(append(blanks, `["{{files}}"]`, string(names))...)
	for name, file := range source {
		if atRoot(name) {
			release[name] = &fstest.MapFile{Data: []byte(fill.Replace(string(file.Data)))}
		}
	}
	return release, nil
}

func atRoot(name string) bool { return name == "index.html" || name == "service-worker.js" }

// Read copies a folder into memory.
func Read(folder fs.FS) (fstest.MapFS, error) {
	files := fstest.MapFS{}
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		files[name] = &fstest.MapFile{Data: content}
		return err
	})
	return files, err
}

func digest(files fstest.MapFS) string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintln(hash, name, len(files[name].Data))
		hash.Write(files[name].Data)
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}
