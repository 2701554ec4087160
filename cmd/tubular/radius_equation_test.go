package main

import (
	"math"
	"testing"

	"github.com/tubular/tubular/geometry/reach"
)

func TestRadiusOfEquations(t *testing.T) {
	ellipse := runJSON[reach.Result](t, "radius", "--equation", "x^2/4 + pow(y, 2) = 1", "--equation", "z", "--box=-3:3")
	if ellipse.Verdict != reach.Resolved || math.Abs(*ellipse.Radius-0.5) > 1e-9 || math.Abs(*ellipse.R2-1) > 1e-9 ||
		ellipse.LimitedBy != reach.Curvature || ellipse.Dimension != 1 || math.Abs(math.Abs(ellipse.Witness[0][0])-2) > 1e-5 {
		t.Errorf("the ellipse gave %+v", ellipse)
	}
	for text, want := range map[string]reach.Verdict{"x*y": reach.Singular, "y = 2x + 1": reach.Flat} {
		got := runJSON[reach.Result](t, "radius", "--equation", text, "--box", "-3:3")
		if got.Verdict != want || got.Radius != nil || math.IsInf(got.Interval.High, 1) != (want == reach.Flat) {
			t.Errorf("%s gave %+v", text, got)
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
		"--plot is":    {"--equation", "x - y", "--box=-3:3", "--plot", "a.png"},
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
