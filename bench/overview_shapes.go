package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/dimension"
	"github.com/tubular/tubular/geometry/embedding"
	"github.com/tubular/tubular/geometry/metric"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/geometry/transport"
	"github.com/tubular/tubular/internal/testshapes"
)

func dimensionRows(o *overview) error {
	return o.printSizes(2000, 100_000, func(n int) (row, error) {
		points := testshapes.Turn(gourd(n, 0.002, 1), 64, 1)
		path, err := o.file("cloud.npy", points)
		return row{
			feature: "Dimension", input: count(n, "points in R⁶⁴"),
			library: library(func() error { return only(dimension.Measure(o.ctx, dimension.InMemory(points), dimension.Options{})) }),
			command: o.command("dimension", path),
			python:  o.python("dimension(data)", array(path)),
			rest:    o.postFor("application/json", "/v1/dimension", path),
			page:    o.page("dimension", path, map[string]any{}, "dimension"),
		}, err
	})
}

func scaleRows(o *overview) error {
	const scale = 0.2
	return o.printSizes(3000, 100_000, func(n int) (row, error) {
		points := gourd(n, 0.005, 1)
		path, err := o.file("cloud.npy", points)
		return row{
			feature: "Radius at a scale", input: count(n, "noisy points"),
			library: library(func() error {
				measured, err := reach.Measure(o.ctx, points, reach.Options{})
				if err != nil {
					return err
				}
				return measured.AddSmoothed(o.ctx, points, scale, reach.Options{})
			}),
			command: o.command("radius", path, "--scale", scale),
			python:  o.python(fmt.Sprintf("radius(data, scale=%v)", scale), array(path)),
			rest:    o.post(fmt.Sprint("/v1/radius?scale=", scale), path),
		}, err
	})
}

func meshRows(o *overview) error {
	return o.printSizes(48, 448, func(side int) (row, error) {
		capsule := testshapes.Capsule(side, 2)
		path := o.path("mesh.obj")
		return row{
			feature: "Radius of a mesh", input: count(len(capsule.Faces), "faces"),
			library: library(func() error { return only(reach.Measure(o.ctx, capsule.Points, reach.Options{Faces: capsule.Faces})) }),
			command: o.command("radius", path),
			python:  o.python(fmt.Sprintf("radius(%q)", path)),
			rest:    o.post("/v1/radius", path),
			page:    o.page("measure", path, map[string]any{}, "radius"),
		}, writeMesh(path, capsule)
	})
}

func writeMesh(path string, m testshapes.Mesh) error {
	var text []byte
	for _, point := range m.Points.Rows() {
		text = fmt.Appendln(text, "v", point[0], point[1], point[2])
	}
	for _, face := range m.Faces {
		text = fmt.Appendln(text, "f", face[0]+1, face[1]+1, face[2]+1)
	}
	return os.WriteFile(path, text, 0o666)
}

func embedRows(o *overview) error {
	const manifold = "h5"
	return o.printSizes(200, 10_000, func(n int) (row, error) {
		edges, random := cloud.Cloud{Dim: 2}, rand.New(rand.NewPCG(1, 1))
		for node := 1; node < n; node++ {
			edges.Coords = append(edges.Coords, float64(random.IntN(node)), float64(node))
		}
		path, err := o.file("edges.npy", edges)
		return row{
			feature: "Embed a tree in " + manifold, input: count(n, "nodes"),
			library: library(func() error {
				graph, err := metric.GraphOf(edges)
				if err != nil {
					return err
				}
				return only(embedding.Embed(o.ctx, graph, embedding.Options{Manifold: manifold, Seed: 1}))
			}),
			command: o.command("embed", path, "--edges", "--manifold", manifold, "--seed", 1, "-o", o.path("embedded.csv")),
			python:  o.python(fmt.Sprintf("embed(data, edges=True, manifold=%q, seed=1)", manifold), array(path)),
			rest:    o.post("/v1/embed?edges=true&seed=1&manifold="+manifold, path),
		}, err
	})
}

// unitVectors are spread unevenly over a sphere.
func unitVectors(n, width int, seed uint64) cloud.Cloud {
	points, random := cloud.New(n, width), rand.New(rand.NewPCG(seed, 1))
	for _, point := range points.Rows() {
		for j := range point {
			point[j] = 1 + random.NormFloat64()/float64(j+1)
		}
		floats.Scale(1/floats.Norm(point, 2), point)
	}
	return points
}

func geodesicRows(o *overview) error {
	sphere, err := space.Parse("s2")
	if err != nil {
		return err
	}
	return o.printSizes(500, 3000, func(n int) (row, error) {
		a, b := unitVectors(n, 3, 1), unitVectors(n, 3, 2)
		pathA, errA := o.file("a.npy", a)
		pathB, errB := o.file("b.npy", b)
		return row{
			feature: "Geodesic Wasserstein distance", input: count(n, "points on s2"),
			library: library(func() error { return only(transport.Compare(o.ctx, &sphere, a, b, 1, nil)) }),
			command: o.command("distance", pathA, pathB, "--manifold", "s2"),
			python:  o.python("distance(data, other, manifold='s2')", array(pathA), named("other", pathB)),
			rest:    o.post("/v1/distance", map[string]any{"a": a.Rows(), "b": b.Rows(), "manifold": "s2"}),
		}, cmp.Or(errA, errB)
	})
}
