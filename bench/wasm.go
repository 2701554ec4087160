package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"

	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
)

// benchWASM measures the same clouds on one native thread, and in a new worker in headless Chromium.
func benchWASM(ctx context.Context, _ []string) error {
	dir, err := workFolder("wasm")
	if err != nil {
		return err
	}
	o := &overview{ctx: ctx, dir: dir}
	printHeader("Cloud", "Points", "One native thread, s", "WASM, first file, s", "Ratio", "Second file, s", "Ratio")
	for _, c := range []struct {
		spec   string
		n, dim int
	}{{"ellipse", 2000, 2}, {"torus", 10_000, 3}, {"torus", 5000, 48}, {"torus", 100_000, 3}} {
		known, err := shape.ParseIn(c.spec, c.dim)
		if err != nil {
			return err
		}
		points := known.Sample(c.n, rand.New(rand.NewPCG(1, 1)))
		path, err := o.file("cloud.npy", points)
		if err != nil {
			return err
		}
		native, err := typical(library(func() error {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			return only(reach.Measure(ctx, points, reach.Options{}))
		}))
		if err != nil {
			return err
		}
		cells := []any{fmt.Sprintf("%s in %d dimensions", c.spec, c.dim), c.n, native.seconds}
		for _, rehearse := range []bool{false, true} {
			wasm, err := o.rehearsedPage(rehearse, "measure", path, map[string]any{}, "radius")()
			if err != nil {
				return err
			}
			cells = append(cells, wasm.seconds, wasm.seconds/native.seconds)
		}
		printRow(cells...)
	}
	return nil
}
