package main

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// shapeFile writes a sample of a known shape, and returns its path.
func shapeFile(t *testing.T, spec, count string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "points.csv")
	runJSON[any](t, "shape", spec, "-n", count, "--seed", "1", "-o", path)
	return path
}

func TestRadiusOfAFile(t *testing.T) {
	locals, picture := filepath.Join(t.TempDir(), "locals.csv"), filepath.Join(t.TempDir(), "radius.svg")
	got := runJSON[map[string]any](t, "radius", shapeFile(t, "ellipse:a=2,b=1", "1000"), "-o", locals, "--plot", picture)
	for _, field := range strings.Fields("verdict radius interval r1 r2 limited_by dimension noise edges witness points_used columns_used") {
		if got[field] == nil {
			t.Fatalf("no %s in %v", field, got)
		}
	}
	if math.Abs(got["radius"].(float64)-0.5) > 1e-3 {
		t.Errorf("radius %v, want 0.5", got["radius"])
	}
	table, _ := os.ReadFile(locals)
	if !bytes.HasPrefix(table, []byte("local_radius,curvature,dimension,component,x1,x2")) || bytes.Count(table, []byte("\n")) != 1001 {
		t.Errorf("-o wrote %.100q", table)
	}
	if drawing, _ := os.ReadFile(picture); !bytes.Contains(drawing, []byte("witness")) {
		t.Errorf("--plot wrote %.100q", drawing)
	}
}

func TestRadiusTextOfAShapeWithEdges(t *testing.T) {
	var stdout, stderr bytes.Buffer
	run(t.Context(), []string{"radius", "--shape", "arcs", "-n", "1000", "--seed", "1"}, nil, &stdout, &stderr)
	for _, want := range []string{"resolved", "closed form", "interior", "narrowest gap", "not π"} {
		if !strings.Contains(stdout.String(), want) {
			t.Errorf("no %q in %s%s", want, &stdout, &stderr)
		}
	}
}

func TestRadiusRefusesBadArguments(t *testing.T) {
	mustFail(t, "one thing to measure", "radius")
	mustFail(t, "one thing to measure", "radius", "points.csv", "--shape", "circle")
	mustFail(t, "too few points", "radius", "--shape", "circle", "-n", "4")
	mustFail(t, "--noise", "radius", "--shape", "circle", "--noise", "-1")
	mustFail(t, "applies to --shape", "radius", "points.csv", "--noise", "0.1")
	mustFail(t, "no folder", "radius", "--shape", "circle", "-o", filepath.Join(t.TempDir(), "absent", "locals.csv"))
}

func TestTubeOfAFileAndOfAShapeAgree(t *testing.T) {
	queries := filepath.Join(t.TempDir(), "queries.csv")
	if err := os.WriteFile(queries, []byte("x,y\n2.25,0\n0,1.125\n0,-3\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	output := filepath.Join(t.TempDir(), "nearest.csv")
	for _, source := range []string{shapeFile(t, "ellipse:a=2,b=1", "1000"), "--shape=ellipse:a=2,b=1"} {
		got := runJSON[tubeReport](t, "tube", source, queries, "-o", output)
		near := func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }
		if *got.Inside != 2 || !slices.EqualFunc(got.Distances, []float64{0.25, 0.125, 2}, near) || !slices.EqualFunc(got.Nearest[2], []float64{0, -1}, near) {
			t.Errorf("%s: %+v", source, got)
		}
		if table, _ := os.ReadFile(output); !bytes.HasPrefix(table, []byte("nearest_x,nearest_y,distance,inside\n")) || !bytes.HasSuffix(table, []byte(",0\n")) {
			t.Errorf("%s: -o wrote %q", source, table)
		}
	}
	mustFail(t, "coordinates", "tube", shapeFile(t, "sphere", "100"), queries)
	mustFail(t, "then the queries", "tube", queries)
}

func TestTubeMatchesColumnsByName(t *testing.T) {
	ellipse, err := os.ReadFile(shapeFile(t, "ellipse:a=2,b=1", "1000"))
	if err != nil {
		t.Fatal(err)
	}
	_, rows, _ := strings.Cut(string(ellipse), "\n")
	got := runJSON[tubeReport](t, "tube", savedText(t, "long,short\n"+rows), savedText(t, "short,long\n0.0,2.25\n1.5,0.0\n"))
	if math.Abs(got.Distances[0]-0.25) > 1e-4 {
		t.Errorf("the distances are %g", got.Distances)
	}
	mustFail(t, "not both", "tube", "-", "-")
}

func TestResultsNeverReplaceTheirInput(t *testing.T) {
	path := shapeFile(t, "circle", "100")
	mustFail(t, "would replace", "radius", path, "-o", path)
	mustFail(t, "would replace", "tube", "--shape", "circle", path, "-o", path)
}

func TestRadiusDrawsThePointsThatShapeWrites(t *testing.T) {
	path, draw := filepath.Join(t.TempDir(), "points.csv"), []string{"-n", "300", "--noise", "0.01", "--seed", "3"}
	runJSON[any](t, append([]string{"shape", "circle", "-o", path}, draw...)...)
	drawn, read := runJSON[radiusReport](t, append([]string{"radius", "--shape", "circle"}, draw...)...), runJSON[radiusReport](t, "radius", path)
	if math.Abs(*drawn.FittedNoise / *read.FittedNoise - 1) > 1e-6 {
		t.Errorf("the noise is %g from --shape and %g from the file", *drawn.FittedNoise, *read.FittedNoise)
	}
}
