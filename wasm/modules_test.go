//go:build !js

package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// list applies a template of go list to each package of the WASM build, and returns the distinct words.
func list(t *testing.T, template string) []string {
	command := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", template, ".")
	command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	command.Stderr = t.Output()
	out, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return slices.Compact(slices.Sorted(strings.FieldsSeq(string(out))))
}

// Every module in the WASM build is downloaded by each visitor of the site.
func TestTheBuildHoldsOnlyGonumAndText(t *testing.T) {
	modules := list(t, "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}")
	if want := []string{"golang.org/x/text", "gonum.org/v1/gonum"}; !slices.Equal(modules, want) {
		t.Errorf("the build holds %v, want %v", modules, want)
	}
}

// These are linked whole as soon as anything imports them, for the sake of their initialisers.
func TestTheBuildLeavesOutLargePackages(t *testing.T) {
	packages := list(t, "{{.ImportPath}}")
	const space = "github.com/tubular/tubular/geometry/space"
	for _, large := range []string{"encoding/json", "net/url", "encoding/xml", space} {
		if slices.Contains(packages, large) {
			t.Errorf("the build holds %s; keep its importer out with //go:build !js", large)
		}
	}
}
