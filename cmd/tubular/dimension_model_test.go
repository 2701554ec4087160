package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDimensionOfAModel(t *testing.T) {
	dir := t.TempDir()
	rows, locals, plot := filepath.Join(dir, "rows.csv"), filepath.Join(dir, "locals.csv"), filepath.Join(dir, "curve.svg")
	own := runJSON[modelDimensionReport](t, "dimension", "doughnut", "--seed", "1", "--plot", plot)
	if picture, _ := os.ReadFile(plot); math.Abs(own.Dimension-2) > 0.1 || own.Plateau == nil || !strings.Contains(string(picture), "noise level") {
		t.Errorf("the doughnut has dimension %g on %v", own.Dimension, own.Plateau)
	}
	// The doughnut has radii 3 and 1, and the second row has a gap.
	if err := os.WriteFile(rows, []byte("4,0,0\n3,,1\n0,3,1\n-2,0,0\n0,-4,0\n0,3,-1\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	given := runJSON[modelDimensionReport](t, "dimension", "doughnut", rows, "-o", locals, "--scale", "0.1", "--seed", "1")
	written, _ := os.ReadFile(locals)
	lines := strings.Fields(string(written))
	if given.PointsUsed != 5 || math.Abs(given.RowScale-0.1) > 0.01 || len(lines) != 7 || lines[0] != "dimension,stderr" {
		t.Fatalf("%d points at scale %g gave %q", given.PointsUsed, given.RowScale, lines)
	}
	for i, line := range lines[1:] {
		var local, stderr float64
		_, err := fmt.Sscanf(line, "%g,%g", &local, &stderr)
		aboutTwo := err == nil && math.Abs(local-2) < 0.1+3*stderr && stderr < 0.2
		if aboutTwo == (i == 1) {
			t.Errorf("row %d is %s", i+1, line)
		}
	}
}

func TestDimensionOfAModelRefusesBadRequests(t *testing.T) {
	dir := t.TempDir()
	flat, out := filepath.Join(dir, "flat.csv"), filepath.Join(dir, "out.csv")
	if err := os.WriteFile(flat, []byte("1,2\n3,4\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	mustFail(t, "only the kind ddpm", "dimension", "earthquakes")
	mustFail(t, "the model has 3", "dimension", "doughnut", flat)
	mustFail(t, "a model is a folder", "dimension", flat, flat)
	mustFail(t, "--scale must be from", "dimension", "doughnut", "-o", out, "--scale", "1e-9")
	mustFail(t, "give -o", "dimension", "doughnut", "--scale", "0.1")
	mustFail(t, "--class applies to a network with a class input", "dimension", "doughnut", "--class", "1")
	mustFail(t, "--seed applies to a model", "dimension", flat, "--seed", "1")
	mustFail(t, "--labels applies to a file", "dimension", "doughnut", "--labels", "x")
}
