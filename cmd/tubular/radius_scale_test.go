package main

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/reach"
)

// squareFile holds points on the sides of a square of width 2.
func squareFile(t *testing.T) string {
	return pairsFile(t, "east,north", 2000, func(i int) (a, b float64) {
		sin, cos := math.Sincos(float64(i))
		far := max(math.Abs(sin), math.Abs(cos))
		return cos / far, sin / far
	})
}

func TestDataWithoutARadiusGetsOneAtAScale(t *testing.T) {
	square, dir := squareFile(t), t.TempDir()
	picture, fields := filepath.Join(dir, "scales.svg"), filepath.Join(dir, "local.ply")
	curve := runJSON[reach.Result](t, "radius", square, "--plot", picture)
	if curve.Radius != nil || len(curve.Smoothed) < 6 || !strings.Contains(textOf(t, picture), "scale of smoothing") {
		t.Fatalf("the square gave %+v", curve)
	}
	one := runJSON[reach.Result](t, "radius", square, "--scale", "0.1", "-o", fields)
	if one.Radius != nil || len(one.Smoothed) != 1 || math.Abs(*one.Smoothed[0].Radius-0.11) > 0.01 {
		t.Fatalf("--scale gave %+v", one)
	}
	if written := columnsOf(t, fields, "scalar_smoothed_local_radius"); written.Len() != 2000 {
		t.Errorf("-o wrote %d points", written.Len())
	}
	tube := runJSON[tubeReport](t, "tube", square, savedText(t, "east,north\n1.05,0\n0,0.5\n"), "--scale", "0.1")
	if tube.Radius != nil || *tube.Smoothed.Radius != *one.Smoothed[0].Radius || *tube.Inside != 1 || math.Abs(tube.Distances[0]-0.05) > 1e-3 {
		t.Errorf("tube gave %+v", tube)
	}
	phase, _ := runPhase(t, filepath.Join(dir, "report"), square, "--scale", "0.1", "-n", "100", "--brief")
	if phase.Radius != nil || phase.Tubes[0].Radius != *one.Smoothed[0].Radius || !strings.Contains(phase.Tubes[0].Name, "smoothed") {
		t.Errorf("phase watched %v", phase.Tubes[0].Name)
	}
	mustFail(t, "too far apart", "tube", square, square, "--scale", "1e-4")
	mustFail(t, "above 0", "radius", square, "--scale", "-1")
	mustFail(t, "--scale", "tube", "--shape", "circle", square, "--scale", "1")
}

func TestAGLTFBufferIsReadOnlyFromWithinItsFolder(t *testing.T) {
	const document = `{"asset":{"version":"2.0"},"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"buffers":[{"uri":"a.bin"}],
"accessors":[{"bufferView":0,"componentType":5121,"count":3,"type":"VEC3"}],"bufferViews":[{"buffer":0,"byteLength":9}]}`
	own, other := t.TempDir(), t.TempDir()
	for path, text := range map[string]string{own + "/a.gltf": document, other + "/a.gltf": document, own + "/a.bin": "aaabaaaba"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := runJSON[map[string]any](t, "radius", own+"/a.gltf"); got["verdict"] != "flat" || got["faces"] != 1.0 {
		t.Errorf("one triangle gave %v", got)
	}
	if err := os.Symlink(own+"/a.bin", other+"/a.bin"); err != nil {
		t.Fatal(err)
	}
	mustFail(t, "cannot read", "radius", other+"/a.gltf")
}
