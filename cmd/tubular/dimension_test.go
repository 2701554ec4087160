package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/dimension"
)

func TestDimensionGivesEachRowAndClassItsOwn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := "u,v,w,part\n0.5,,0.5,ring\n"
	for range 400 {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		text += fmt.Sprintf("%g,%g,%g,ring\n%g,%g,3.5,sheet\n", cos, sin, cos*sin, random.Float64(), random.Float64())
	}
	file, dir := savedText(t, text), t.TempDir()
	output, plot := filepath.Join(dir, "local.csv"), filepath.Join(dir, "curve.svg")
	got := runJSON[dimension.Result](t, "dimension", file, "-o", output, "--plot", plot)
	if c := got.Classes; len(c) != 2 || *c[0].Dimension != 1 || *c[1].Dimension != 2 || len(got.Scales) < 4 {
		t.Errorf("got %+v", got)
	}
	local, err := os.ReadFile(output)
	if lines := strings.Count(string(local), "\n"); err != nil || lines != 802 || strings.Count(string(local), "\n1\n2") < 380 {
		t.Errorf("-o has %d lines (%v):\n%.100s", lines, err, local)
	}
	if picture, err := os.ReadFile(plot); err != nil || !strings.Contains(string(picture), "<svg") {
		t.Errorf("there is no plot (%v)", err)
	}
	mustFail(t, "no column", "dimension", file, "--labels", "colour")
	mustFail(t, "2 labels for 800 rows", "dimension", file, "--labels", savedText(t, "0\n1\n"))
	mustFail(t, "too few points", "dimension", savedText(t, "1.5,2\n2.5,1\n"))
}
