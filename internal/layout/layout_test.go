// Package layout tests the rules for which folder may import which.
package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/testfiles"
)

const module = "github.com/tubular/tubular/"

var order = []string{"internal/atomicfile", "internal/parallel", "geometry", "diffusion", "wasm", "site", "models", "trainer", "exporter", "internal/picture", "internal/figure", "internal/view", "serve", "cmd",
	// These serve only tests and benchmarks.
	"internal/testfiles", "internal/testshapes", "internal/browser", "bench"}

func TestImportsRunOneWay(t *testing.T) {
	checked := 0
	for rank, folder := range order {
		err := fs.WalkDir(os.DirFS(testfiles.Root()), folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "node_modules") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(testfiles.Root(), path), nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			for _, spec := range file.Imports {
				imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
				holds := func(allowed string) bool { return strings.HasPrefix(imported+"/", allowed+"/") }
				if ours && !slices.ContainsFunc(order[:rank+1], holds) {
					t.Errorf("%s imports %s", path, imported)
				}
				checked++
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if checked == 0 {
		t.Error("no import was found")
	}
}
