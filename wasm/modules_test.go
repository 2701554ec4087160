//go:build !js

package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Every module in the WASM build is downloaded by each visitor of the site.
func TestTheBuildHoldsOnlyGonumAndText(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", ".")
	list.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	list.Stderr = t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	modules := slices.Compact(slices.Sorted(strings.FieldsSeq(string(out))))
	if want := []string{"golang.org/x/text", "gonum.org/v1/gonum"}; !slices.Equal(modules, want) {
		t.Errorf("the build holds %v, want %v", modules, want)
	}
}
