package main

import (
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestInterpolateWithoutAFileJoinsTwoSamples(t *testing.T) {
	t.Chdir(t.TempDir())
	runJSON[struct{}](t, "sample", "fashion", "-n", "2", "--seed", "3", "-o", "ends.npy")
	result := runJSON[codingResult](t, "interpolate", "fashion", "-n", "5", "--seed", "3", "-o", "path.npy")
	if *result.Seed != 3 || !floats.EqualApprox(rowsIn(t, "path.npy").Pick([]int{0, 4}).Coords, rowsIn(t, "ends.npy").Coords, 1e-4) {
		t.Error("the geodesic's ends are not the seed's first two samples")
	}
	for range 2 { // The second run replaces the first one's picture, which it did not read.
		runJSON[codingResult](t, "interpolate", "fashion", "-o", "strip.png")
	}
	mustFail(t, "rows of a file", "interpolate", "fashion", "--to", "7")
}
