package mesh_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/mesh"
	"github.com/tubular/tubular/internal/testshapes"
)

func Example() {
	tetrahedron := cloud.Cloud{Dim: 3, Coords: []float64{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}}
	m, err := mesh.New(tetrahedron, []mesh.Face{{0, 1, 2}, {0, 1, 3}, {0, 2, 3}, {1, 2, 3}})
	if err != nil {
		panic(err)
	}
	nearest, _ := m.Nearest(mesh.Vector{0.25, 0.5, -2})
	fmt.Println(m.Components, m.HasBoundary(), len(m.Folds(0).Creases), nearest)
	// Output: 1 false 6 [0.25 0.5 0]
}

func joined(t *testing.T, shape testshapes.Mesh) *mesh.Mesh {
	t.Helper()
	m, err := mesh.New(shape.Points, shape.Faces)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestSeamsAreJoined(t *testing.T) {
	for name, c := range map[string]struct {
		shape testshapes.Mesh
		euler int
	}{
		"capsule": {testshapes.Capsule(16, 3), 2}, "cube": {testshapes.Cube(3), 2}, "icosphere": {testshapes.Icosphere(2), 2},
		"torus": {testshapes.Lathe(12, testshapes.Arc([2]float64{3, 0}, 1, 0, 1, 9)...), 0},
	} {
		m, vertices := joined(t, c.shape), map[int32]bool{}
		for _, e := range m.Edges {
			vertices[e.Ends[0]], vertices[e.Ends[1]] = true, true
		}
		if euler := len(vertices) - len(m.Edges) + len(m.Faces); euler != c.euler || m.Components != 1 || m.HasBoundary() {
			t.Errorf("%s: V − E + F = %d, %d components, boundary %v", name, euler, m.Components, m.HasBoundary())
		}
	}
}

func TestACubesDistancesChordsAndSamples(t *testing.T) {
	m, random := joined(t, testshapes.Cube(5)), rand.New(rand.NewPCG(1, 1))
	for range 500 {
		var x, beyond mesh.Vector
		deepest := 0.0
		for j := range x {
			x[j] = random.NormFloat64()
			beyond[j], deepest = max(math.Abs(x[j])-1, 0), max(deepest, math.Abs(x[j]))
		}
		nearest, _ := m.Nearest(x)
		if want := max(beyond.Length(), 1-deepest); math.Abs(nearest.Minus(x).Length()-want) > 1e-12 {
			t.Fatalf("%v is %v from the cube, and %v is not", x, want, nearest)
		}
	}
	points, faces := m.Sample(3000)
	squares := 0.0
	for i, face := range faces {
		x := mesh.Vector(points.At(i))
		squares += x.Dot(x) / 3000
		if length, _ := m.Across(x, face, 9); math.Abs(length-2) > 1e-12 {
			t.Fatalf("the chord from %v has the length %v", x, length)
		}
	}
	if math.Abs(squares-5.0/3) > 0.005 {
		t.Errorf("the samples' mean square is %v, want 5/3", squares)
	}
}

func TestTrianglesFillAStar(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for corners := 5; corners < 40; corners++ {
		points, polygon, area := cloud.New(corners, 3), make([]int32, corners), 0.0
		for i := range polygon {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
			radius := 0.1 + random.Float64()
			polygon[i] = int32(i)
			copy(points.At(i), []float64{radius * cos, 7, radius * sin})
		}
		at := func(i int32) mesh.Vector { return mesh.Vector(points.At(int(i) % corners)).Minus(mesh.Vector{0, 7, 0}) }
		for _, i := range polygon {
			area += at(i).Cross(at(i + 1)).Length()
		}
		for _, f := range mesh.Triangulate(nil, points, polygon) {
			area -= at(f[1]).Minus(at(f[0])).Cross(at(f[2]).Minus(at(f[0]))).Length()
		}
		if math.Abs(area) > 1e-12 {
			t.Errorf("%d corners: the areas differ by %v", corners, area)
		}
	}
}
