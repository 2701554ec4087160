package main

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNoCommandReplacesAnInputAModelOrAReadOnlyFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, line := range []string{
		"shape circle -n 200 -o c.csv", "export earthquakes -o m", "export earthquakes -o locked", "sample mnist -n 1 -o one.png",
		"phase --shape circle -n 50 --starts standard -o report",
	} {
		runJSON[any](t, strings.Fields(line)...)
	}
	err := errors.Join(
		os.Symlink("c.csv", "link.csv"), os.Link("c.csv", "hard.csv"), os.Symlink("c.csv", "link.svg"),
		os.Symlink("m/mixture.json", "into.json"), os.Symlink("m/correction.onnx", "into.png"),
		os.Mkdir("images", 0o777), os.Symlink("../one.png", "images/a.png"),
		os.Mkdir("data", 0o777), os.Link("c.csv", "data/mixture.json"),
		os.Chmod("locked/correction.onnx", 0o444), os.Chmod("report/edge.csv", 0o444),
	)
	if err != nil {
		t.Fatal(err)
	}
	before := snapshot(t)
	const read, model, locked = "being read", "destroy the model", "read-only"
	for line, want := range map[string]string{
		"radius - -o c.csv":                                        read,
		"radius c.csv -o link.csv":                                 read,
		"radius link.csv -o hard.csv":                              read,
		"radius c.csv --plot link.svg":                             read,
		"tube --shape circle - -o link.csv":                        read,
		"encode mnist images --plot one.png":                       read,
		"reconstruct mnist images -o one.png":                      read,
		"encode mnist images --labels c.csv --plot p.png -o c.csv": read,
		"phase report/table.csv -o report":                         read,
		"phase doughnut --data report/table.csv -o report":         read,
		"train data/mixture.json -o data --overwrite":              read,
		"export m -o m --overwrite":                                read,
		"sample m -o m/mixture.json":                               model,
		"shape circle -o m/model.json":                             model,
		"shape circle -o into.json":                                model,
		"density earthquakes -o into.png":                          model,
		"export doughnut -o locked --overwrite":                    locked,
		"train c.csv -o locked --overwrite":                        locked,
		"phase --shape circle -o report":                           locked,
	} {
		stdin, err := os.Open(map[bool]string{true: "c.csv", false: os.DevNull}[strings.Contains(line, " - ")])
		if err != nil {
			t.Fatal(err)
		}
		var output bytes.Buffer
		status := run(t.Context(), strings.Fields(line), stdin, &output, &output)
		_ = stdin.Close()
		if status == 0 || !strings.Contains(output.String(), want) || !maps.Equal(before, snapshot(t)) {
			t.Fatalf("tubular %s: status %d, %q; want %q and no file changed", line, status, &output, want)
		}
	}
	// Files beside a model, and those that an earlier command read, are fair game.
	for _, path := range []string{"m/samples.json", "m/samples.json", "c.csv"} {
		runJSON[any](t, "shape", "circle", "-o", path)
	}
}

func TestAPrivateModelStaysPrivate(t *testing.T) {
	dir := t.TempDir()
	runJSON[any](t, "export", "earthquakes", "-o", dir)
	for _, name := range []string{"earthquakes", "doughnut"} {
		old, _ := filepath.Glob(filepath.Join(dir, "*"))
		for _, path := range old {
			if err := os.Chmod(path, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		runJSON[any](t, "export", name, "-o", dir, "--overwrite")
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if info, _ := entry.Info(); info.Mode().Perm() != 0o600 {
				t.Errorf("%s of %s has the mode %v", entry.Name(), name, info.Mode())
			}
		}
	}
}
