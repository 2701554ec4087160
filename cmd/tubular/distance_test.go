package main

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/tubular/tubular/geometry/transport"
)

func savedText(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "points.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestDistanceOfBothOrders(t *testing.T) {
	a := savedText(t, "x,y\n1,0\n1,0\n1,0\n")
	for _, b := range []string{savedText(t, "4,4\n1,1\n"), savedText(t, "y,x\n4,4\n1,1\n"), savedText(t, "y,x\n3,5\n0,2\n"), savedText(t, "Y,X\n5,1\n1,1\n")} {
		for order, want := range map[string]float64{"1": 3, "2": math.Sqrt(13)} {
			got := runJSON[transport.Report](t, "distance", a, b, "--order", order)
			if math.Abs(got.Distance-want) > 1e-12 || math.Abs(got.LowerBound-want) > 1e-9 || got.Points != [2]int{3, 2} {
				t.Errorf("order %s: %+v, want %v", order, got, want)
			}
		}
	}
}

func TestDistanceRefusesWhatItCannotCompare(t *testing.T) {
	plane, space := savedText(t, "0.5,1\n2,3\n"), savedText(t, "0.5,1,2\n2,3,7\n")
	mustFail(t, "--columns", "distance", plane, space)
	mustFail(t, `"y" is coordinate 2`, "distance", savedText(t, "x,y\n1.5,2\n"), savedText(t, "y,z\n1.5,2\n"))
	mustFail(t, "use 1 or 2", "distance", plane, plane, "--order", "3")
	mustFail(t, "standard input", "distance", "-", "-")
}
