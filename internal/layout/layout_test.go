// Package layout holds the tree to docs/architecture.md: what each folder may import, and how each
// package is documented.
package layout

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/testfiles"
)

const module = "github.com/tubular/tubular/"

// A folder is the Go files of one directory, whatever their build tags.
type folder struct{ sources, tests []*ast.File }

func readTree(t *testing.T) map[string]folder {
	root, tree := os.DirFS(testfiles.Root()), map[string]folder{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (base[0] == '.' || base == "testdata" || base == "node_modules"):
			return fs.SkipDir
		case path.Ext(name) != ".go":
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(testfiles.Root(), name), nil, parser.ParseComments)
		found := tree[path.Dir(name)]
		if strings.HasSuffix(name, "_test.go") {
			found.tests = append(found.tests, file)
		} else {
			found.sources = append(found.sources, file)
		}
		tree[path.Dir(name)] = found
		return err
	})
	if err != nil || len(tree) == 0 {
		t.Fatalf("read %d folders: %v", len(tree), err)
	}
	return tree
}

// A layer is a row of the manual's table: some folders, and the outside code that they may use.
type layer struct{ folders, outside []string }

func readLayers(t *testing.T) (layers []layer) {
	manual, err := os.ReadFile(path.Join(testfiles.Root(), "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(manual), "\n## Layers\n")
	section, _, _ = strings.Cut(section, "\n## ")
	names := func(cell string) []string { return strings.Fields(strings.NewReplacer("`", "", ",", "").Replace(cell)) }
	for _, row := range regexp.MustCompile("(?m)^\\| (`.*?) \\|.*\\|(.*)\\|$").FindAllStringSubmatch(section, -1) {
		layers = append(layers, layer{names(row[1]), names(row[2])})
	}
	return layers
}

func rank(layers []layer, dir string) int {
	return slices.IndexFunc(layers, func(l layer) bool {
		return slices.ContainsFunc(l.folders, func(folder string) bool { return strings.HasPrefix(dir+"/", folder) })
	})
}

func mayImport(layers []layer, dir, imported string) bool {
	own := rank(layers, dir)
	if ours, isOurs := strings.CutPrefix(imported, module); isOurs {
		return rank(layers, ours) <= own
	}
	host, _, _ := strings.Cut(imported, "/")
	isStandard := !strings.Contains(host, ".")
	return isStandard || slices.ContainsFunc(layers[own].outside, func(name string) bool { return strings.Contains(imported+"/", "/"+name+"/") })
}

func TestImportsRunOneWay(t *testing.T) {
	layers := readLayers(t)
	for dir, found := range readTree(t) {
		if rank(layers, dir) < 0 {
			t.Errorf("%s is in no row of the table in docs/architecture.md", dir)
			continue
		}
		for _, file := range found.sources {
			for _, spec := range file.Imports {
				if !mayImport(layers, dir, strings.Trim(spec.Path.Value, `"`)) {
					t.Errorf("%s imports %s, which the table in docs/architecture.md does not allow", dir, spec.Path.Value)
				}
			}
		}
	}
}

func TestTheLayersForbidWhatTheyShould(t *testing.T) {
	layers := readLayers(t)
	for dir, imported := range map[string]string{
		"geometry/reach": module + "diffusion",
		"geometry/cloud": "gonum.org/v1/plot",
		"diffusion":      "github.com/yalue/onnxruntime_go",
		"models":         module + "trainer",
		"serve":          module + "trainer",
		"plots/view":     module + "serve",
		"cmd/tubular":    module + "internal/testshapes",
	} {
		if mayImport(layers, dir, imported) {
			t.Errorf("%s may import %s", dir, imported)
		}
	}
}

func TestEveryPackageHasADocComment(t *testing.T) {
	for dir, found := range readTree(t) {
		files := found.sources
		if files == nil {
			files = found.tests
		}
		opening := regexp.MustCompile(`^(Package|Command) ` + path.Base(dir) + ` `)
		if !slices.ContainsFunc(files, func(file *ast.File) bool { return opening.MatchString(file.Doc.Text()) }) {
			t.Errorf("%s has no doc comment that matches %s", dir, opening)
		}
	}
}

func TestEveryLibraryPackageHasARunnableExample(t *testing.T) {
	for dir, found := range readTree(t) {
		top, _, _ := strings.Cut(dir, "/")
		if top != "geometry" && top != "diffusion" || strings.Contains(dir, "/internal/") {
			continue
		}
		if !slices.ContainsFunc(doc.Examples(found.tests...), func(example *doc.Example) bool { return example.Output != "" }) {
			t.Errorf("%s has no example with an output", dir)
		}
	}
}
