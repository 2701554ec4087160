package main

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/tubular/tubular/geometry/pointfile"
)

func TestShapeWritesNoisyPointsInAWiderSpace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "circle.csv")
	result := runJSON[shapeResult](t, "shape", "circle:r=2", "-n", "20000", "--ambient", "4", "--noise", "0.01", "--seed", "1", "-o", path)
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	table, err := pointfile.Read(file, pointfile.Options{})
	if err != nil || table.Points.Len() != 20000 || table.Points.Dim != 4 || result.Radius != 2 {
		t.Fatalf("%+v: %v", result, err)
	}
	squares := 0.0
	for _, x := range table.Points.Rows() {
		squares += math.Pow(math.Hypot(x[0], x[1])-2, 2) + x[2]*x[2] + x[3]*x[3]
	}
	if noise := math.Sqrt(squares / 3 / 20000); math.Abs(noise-0.01) > 2e-4 {
		t.Errorf("noise %g, want 0.01", noise)
	}
}

func TestShapeRefusesBadRequests(t *testing.T) {
	mustFail(t, "the shapes are", "shape", "cube")
	mustFail(t, "ambient dimension from 3", "shape", "torus", "--ambient", "2")
	mustFail(t, "-n must be", "shape", "torus", "-n", "0")
	mustFail(t, "--noise must be", "shape", "torus", "--noise", "NaN")
}
