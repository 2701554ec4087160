package reach_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/tubular/tubular/geometry/mesh"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/internal/testshapes"
)

func measureMesh(t *testing.T, m testshapes.Mesh) *reach.Result {
	t.Helper()
	r, err := reach.Measure(t.Context(), m.Points, reach.Options{Faces: m.Faces})
	if err != nil {
		t.Fatal(err)
	}
	locals, err := r.PerPoint(t.Context())
	if err != nil || len(locals) != m.Points.Len() {
		t.Fatalf("%d local values for %d vertices: %v", len(locals), m.Points.Len(), err)
	}
	return r
}

func TestACoarseMeshGetsItsShapesRadiusOrNone(t *testing.T) {
	for level, steps := range []int{8, 12, 32} {
		for name, m := range map[string]testshapes.Mesh{
			"icosphere": testshapes.Icosphere(level),
			"UV sphere": testshapes.Lathe(steps, testshapes.Arc([2]float64{}, 1, -0.25, 0.25, steps/2)...),
			"torus":     testshapes.Lathe(steps+8, testshapes.Arc([2]float64{3, 0}, 1, 0, 1, steps)...),
			"pipe":      testshapes.Lathe(steps, [2]float64{1, 0}, [2]float64{1, 8}),
			"capsule":   testshapes.Capsule(steps, 6),
		} {
			r := measureMesh(t, m)
			isRight := r.Verdict == reach.Resolved && math.Abs(*r.Radius-1) < 0.01 || r.Verdict == reach.Sparse && steps < 32
			if !isRight || r.Interval.High < 1 || r.Components != 1 || r.Dimension != 2 || r.Edges != (name == "pipe") {
				t.Errorf("%s of %d steps: %+v", name, steps, r)
			}
		}
	}
}

func TestACreasedMeshIsSingular(t *testing.T) {
	// The vertices of the last two lie on one sphere.
	meshes := map[string]testshapes.Mesh{
		"roof":      testshapes.Grid(2, 1, func(i, j int) mesh.Vector { return mesh.Vector{float64(i), float64(j), 0.2 * float64(i%2)} }),
		"can":       testshapes.Lathe(24, [2]float64{0, 0}, [2]float64{1, 0}, [2]float64{1, 8}, [2]float64{0, 8}),
		"two cones": testshapes.Lathe(24, [2]float64{0, -1}, [2]float64{1, 0}, [2]float64{0, 1}),
	}
	for _, cuts := range []int{1, 2, 10} {
		meshes[fmt.Sprint("cube ", cuts)] = testshapes.Cube(cuts)
	}
	for name, m := range meshes {
		r := measureMesh(t, m)
		if r.Verdict != reach.Singular || r.Radius != nil || len(r.Witness) == 0 || r.Components != 1 {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestFacesWithoutVerticesCount(t *testing.T) {
	capsule := testshapes.Capsule(32, 8)
	crossed := measureMesh(t, capsule.With(capsule, func(v mesh.Vector) mesh.Vector { return mesh.Vector{v[0] + 2.4, v[2], v[1]} }))
	if crossed.Radius == nil || math.Abs(*crossed.Radius-0.2) > 0.004 || crossed.Components != 2 {
		t.Errorf("two capsules that pass 0.4 apart: %+v", crossed)
	}
	shape := measureMesh(t, capsule).Shape()
	for _, height := range []float64{0, 2, 3.9, 4.5} {
		want := math.Hypot(1.5, max(height-4, 0)) - 1
		if got := shape.Nearest(make([]float64, 3), []float64{0.9, 1.2, height}); math.Abs(got-want) > 0.006 {
			t.Errorf("at the height %v the distance is %v, want %v", height, got, want)
		}
	}
}
