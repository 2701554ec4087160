package main

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
)

func TestRadiusOfEquations(t *testing.T) {
	ellipse := runJSON[reach.Result](t, "radius", "--equation", "x^2/4 + pow(y, 2) = 1", "--equation", "z", "--box=-3:3")
	if ellipse.Verdict != reach.Resolved || math.Abs(*ellipse.Radius-0.5) > 1e-9 || math.Abs(*ellipse.R2-1) > 1e-9 ||
		ellipse.LimitedBy != reach.Curvature || ellipse.Dimension != 1 || math.Abs(math.Abs(ellipse.Witness[0][0])-2) > 1e-5 {
		t.Errorf("the ellipse gave %+v", ellipse)
	}
	for text, want := range map[string]reach.Verdict{"x*y": reach.Singular, "y = 2x + 1": reach.Flat, "y = log(x^2 + 1e-4)": reach.Sparse, "(5y - x - 4)*y": reach.Sparse} {
		got := runJSON[reach.Result](t, "radius", "--equation", text, "--box", "-3:3")
		if got.Verdict != want || got.Radius != nil || math.IsInf(got.Interval.High, 1) != (want == reach.Flat) {
			t.Errorf("%s gave %+v", text, got)
		}
	}
}

func TestEquationsWritePointsAndPlots(t *testing.T) {
	table, picture := filepath.Join(t.TempDir(), "points.csv"), filepath.Join(t.TempDir(), "radius.svg")
	for text, title := range map[string]string{"x*y": "singular", "y = x": "flat", "x^2/4 + y^2 = 1": "radius 0.5"} {
		runJSON[any](t, "radius", "--equation", text, "--box=-3:3", "--plot", picture)
		if drawing, _ := os.ReadFile(picture); !bytes.Contains(drawing, []byte(title)) {
			t.Errorf("%s: --plot wrote %.100q", text, drawing)
		}
	}
	runJSON[any](t, "radius", "--equation", "x^2/4 + y^2 = 1", "--box=-3:3", "-o", table)
	written, _ := os.ReadFile(table)
	got, err := pointfile.Read(bytes.NewReader(written), pointfile.Options{})
	if err != nil || got.Points.Len() < 200 {
		t.Fatalf("-o wrote %.100q: %v", written, err)
	}
	for _, row := range got.Points.Rows() {
		// An ellipse's largest inner ball has its centre on the long axis.
		x, y, normal := row[0], row[1], math.Hypot(row[0]/4, row[1])
		if math.Abs(x*x/4+y*y-1) > 1e-9 || math.Abs(row[2]-normal) > 1e-3 || math.Abs(row[3]*4*normal*normal*normal-1) > 1e-9 {
			t.Fatalf("wrong row %v", row)
		}
	}
}

func TestRadiusRefusesBadEquationFlags(t *testing.T) {
	for want, args := range map[string][]string{
		"empty":        {"--equation", "x^2 + y^2 + 1", "--box=-3:3"},
		"character 7":  {"--equation", "x^2 + * y", "--box=-3:3"},
		"--box=-3:3":   {"--equation", "x - y"},
		"lower number": {"--equation", "x - y", "--box=3:-3"},
		"in quotes":    {"--equation", "x", "+y", "--box=-3:3"},
		"--noise is":   {"--equation", "x - y", "--box=-3:3", "--noise", "1"},
		"auto or aeir": {"--shape", "circle", "--method", "best"},
	} {
		mustFail(t, want, append([]string{"radius"}, args...)...)
	}
}

func TestRadiusByAEIR(t *testing.T) {
	got := runJSON[reach.Result](t, "radius", "--shape", "circle", "-n", "2000", "--noise", "0.01", "--method", "aeir", "--seed", "5")
	if got.Method != "aeir" || got.Radius == nil || math.Abs(*got.R1-1) > 0.005 || math.Abs(*got.R2-1) > 0.005 {
		t.Errorf("the circle gave %+v", got)
	}
}
