package main

import (
	"cmp"
	"fmt"
	"math"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/sectional"
	"github.com/tubular/tubular/geometry/transport"
	"github.com/tubular/tubular/geometry/tubemetrics"
	"github.com/tubular/tubular/internal/testshapes"
)

// gourd is a closed surface with no equation of low degree, which no test or other benchmark uses.
func gourd(n int, noise float64, seed uint64) cloud.Cloud {
	surface := testshapes.OnSphere(func(x, y, z float64) []float64 {
		r := 1 + 0.15*math.Sin(2*x+y) + 0.1*math.Cos(3*z)
		return []float64{1.3 * r * x, r * y, r*z + 0.2*x*x}
	})
	return testshapes.Shape{Dim: 2, Pieces: []testshapes.Piece{surface}}.Sample(n, noise, seed)
}

func radiusRows(o *overview) error {
	for _, n := range o.sizes(3000, 100_000) {
		points := gourd(n, 0, 1)
		path, err := o.file("cloud.npy", points)
		if err != nil {
			return err
		}
		if err := o.print(row{
			feature: "Radius", input: count(n, "points"), peer: o.script("SciPy", "radius.py", path, 2),
			library: library(func() error { return only(reach.Measure(o.ctx, points, reach.Options{})) }),
			command: o.command("radius", path), rest: o.post("/v1/radius", path), page: o.page("measure", path, map[string]any{}, "radius"),
			python: o.python("radius(data)", array(path)),
		}); err != nil {
			return err
		}
	}
	return nil
}

func tubeRows(o *overview) error {
	data := gourd(20_000, 0, 1)
	for _, n := range o.sizes(1000, 100_000) {
		queries := gourd(n, 0.1, 2)
		dataPath, err := o.file("cloud.npy", data)
		queriesPath, queriesErr := o.file("queries.npy", queries)
		if err := cmp.Or(err, queriesErr); err != nil {
			return err
		}
		if err := o.print(row{
			feature: "Tube of 20,000 points", input: count(n, "queries"), peer: o.script("SciPy", "radius.py", dataPath, 2, queriesPath),
			library: library(func() error {
				measured, err := reach.Measure(o.ctx, data, reach.Options{})
				if err != nil {
					return err
				}
				return only(tubemetrics.OfCloud(measured).Measure(o.ctx, queries, nil))
			}),
			command: o.command("tube", dataPath, queriesPath),
			python:  o.python("tube(data, queries)", array(dataPath), named("queries", queriesPath)),
			rest:    o.post("/v1/tube", map[string]any{"data": data.Rows(), "queries": queries.Rows()}),
		}); err != nil {
			return err
		}
	}
	return nil
}

func equationRows(o *overview) error {
	const half, peerPoints = 3, 20_000
	for _, surface := range []struct{ about, equation string }{
		{"a quadric", "x^2/3 + y^2 + 2*z^2 + x*y/2 - 1"},
		{"degree 6, with sines", "x^6/9 + y^4 + z^2 + x^2*y^2 + sin(2*x + z)/5 + cos(3*y)/10 + x*y*z/4 + y^2 - 2"},
	} {
		equations := []string{surface.equation}
		if err := o.print(row{
			feature: "Radius of an equation", input: surface.about, peer: o.script("SymPy", "equation.py", surface.equation, -half, half, peerPoints),
			library: library(func() error {
				_, _, err := reach.MeasureEquations(o.ctx, equations, -half, half, reach.Options{})
				return err
			}),
			command: o.command("radius", "--equation", surface.equation, fmt.Sprintf("--box=%d:%d", -half, half)),
			python:  o.python(fmt.Sprintf("radius(equation=%q, box='%d:%d')", surface.equation, -half, half)),
			page:    o.page("equation", "", map[string]any{"equations": equations, "low": -half, "high": half}, "radius"),
		}); err != nil {
			return err
		}
	}
	return nil
}

func distanceRows(o *overview) error {
	for _, n := range o.sizes(1000, 10_000) {
		paths := [2]string{o.path("a.npy"), o.path("b.npy")}
		// Given no order, the peer only draws the clouds.
		if _, err := runPeer(o.ctx, nil, "distance.py", paths[0], paths[1], "like-7", fmt.Sprint(n)); err != nil {
			return err
		}
		best := &peer{"POT or SciPy", func() (whole, inside float64, err error) {
			var times distanceTimes
			spent, err := runPeer(o.ctx, &times, "distance.py", paths[0], paths[1], "like-7", fmt.Sprint(n), "1")
			return spent.seconds - times.Both + times.best(), times.best(), err
		}}
		if err := o.print(row{
			feature: "Wasserstein distance", input: count(n, "points in R⁷"), peer: best, command: o.command("distance", paths[0], paths[1]),
			python: o.python("distance(data, other)", array(paths[0]), named("other", paths[1])),
			library: library(func() error {
				a, aErr := readCloud(paths[0])
				b, bErr := readCloud(paths[1])
				return cmp.Or(aErr, bErr, only(transport.Wasserstein(o.ctx, a, b, 1)))
			}),
		}); err != nil {
			return err
		}
	}
	return nil
}

func curvatureRows(o *overview) error {
	for _, n := range o.sizes(3000, 100_000) {
		points := gourd(n, 0, 1)
		path, err := o.file("cloud.npy", points)
		if err != nil {
			return err
		}
		if err := o.print(row{
			feature: "Sectional curvature", input: count(n, "points"), command: o.command("curvature", path, "--seed", 1),
			python:  o.python("curvature(data, seed=1)", array(path)),
			library: library(func() error { return only(sectional.OfCloud(o.ctx, points, 1)) }),
		}); err != nil {
			return err
		}
	}
	return nil
}

func phaseRows(o *overview) error {
	for _, k := range o.sizes(0, 1) {
		size := []struct{ points, particles int }{{3000, 200}, {100_000, 2000}}[k]
		points := gourd(size.points, 0, 1)
		path, err := o.file("cloud.npy", points)
		measured, measureErr := reach.Measure(o.ctx, points, reach.Options{})
		if err := cmp.Or(err, measureErr); err != nil {
			return err
		}
		options := phase.Options{Seed: 1, Particles: size.particles, Starts: []phase.Start{phase.Standard}}
		if err := o.print(row{
			feature: "Phase curves of a cloud", input: count(size.points, "points, ") + count(size.particles, "particles"),
			peer: o.script("PyTorch, POT", "phase.py", path, measured.Interval.High, size.particles),
			library: library(func() error {
				c := phase.Case{Options: options}
				if err := c.UseCloud("", points); err != nil {
					return err
				}
				c.UseTube(measured)
				return only(phase.Trace(o.ctx, c.Subject, options, func(*phase.Curves) {}, func(phase.Run) {}))
			}),
			command: o.command("phase", path, "-n", size.particles, "--starts", "standard", "--seed", 1, "-o", o.path("phase")),
			python:  o.python(fmt.Sprintf("phase(data, particles=%d, starts=['standard'], seed=1)", size.particles), array(path)),
			page:    o.page("phase", path, map[string]any{"seed": 1, "particles": size.particles}, "curves"),
		}); err != nil {
			return err
		}
	}
	return modelPhaseRows(o)
}

// only drops a result that was computed for its time.
func only[T any](_ T, err error) error { return err }
