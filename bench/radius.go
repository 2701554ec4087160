package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/internal/testshapes"
)

// benchRadius times the whole command, reading included, beside the baseline's whole process,
// and beside its arithmetic alone.
func benchRadius(ctx context.Context, args []string) error {
	if len(args) == 0 {
		args = []string{"10000", "100000", "1000000"}
	}
	dir, err := workFolder("radius")
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "points.npy")
	printHeader("Shape", "Noise", "Points", "Tubular, s", "MB", "Error", "NumPy and SciPy, s", "Error", "Ratio", "Its arithmetic alone, s", "Ratio")
	for _, c := range []struct {
		name  string
		noise float64
		// peerPoints is the most given to the baseline, whose time grows with their square.
		peerPoints int
	}{{"uneven torus", 0, 100_000}, {"potato", 0.01, 100_000}, {"trefoil", 0, 10_000}} {
		shape := testshapes.Named(c.name)
		truth := shape.Radius()
		for _, size := range args {
			n, err := strconv.Atoi(size)
			if err != nil {
				return fmt.Errorf("the arguments are numbers of points: %w", err)
			}
			if err := writeCloud(path, shape.Sample(n, c.noise*truth, 1)); err != nil {
				return err
			}
			var ours reach.Result
			spent, err := runTubular(ctx, &ours, "radius", path)
			if err != nil {
				return err
			}
			peer := []any{"", "", "", "", ""}
			if n <= c.peerPoints {
				var theirs struct{ Seconds, Radius float64 }
				whole, err := runPeer(ctx, &theirs, "radius.py", path, strconv.Itoa(shape.Dim))
				if err != nil {
					return err
				}
				peer = []any{whole.seconds, signedError(&theirs.Radius, truth), whole.seconds / spent.seconds, theirs.Seconds, theirs.Seconds / spent.seconds}
			}
			printRow(append([]any{c.name, percent(c.noise), n, spent.seconds, spent.megabytes, signedError(ours.Radius, truth)}, peer...)...)
		}
	}
	return nil
}

func signedError(radius *float64, truth float64) string {
	if radius == nil {
		return "no radius"
	}
	return fmt.Sprintf("%+.2f%%", 100*(*radius/truth-1))
}

func percent(share float64) string { return fmt.Sprintf("%.2g%%", 100*share) }

// accuracy gathers the results of several seeds, as shares of the true radius.
type accuracy struct {
	errors, widths []float64
	runs, held     int
}

func (a *accuracy) add(result *reach.Result, truth float64) {
	if a.runs++; result.Interval.Low <= truth && truth <= result.Interval.High {
		a.held++
	}
	if result.Radius != nil {
		a.errors = append(a.errors, math.Abs(*result.Radius/truth-1))
		a.widths = append(a.widths, (result.Interval.High-result.Interval.Low)/truth)
	}
}

func (a *accuracy) cells() []any {
	held := fmt.Sprintf("%d of %d", a.held, a.runs)
	if refused := a.runs - len(a.errors); refused == a.runs {
		return []any{"no radius", "", "", held}
	} else if refused > 0 {
		held += fmt.Sprintf("; %d with no radius", refused)
	}
	slices.Sort(a.errors)
	return []any{percent(a.errors[len(a.errors)/2]), percent(slices.Max(a.errors)), percent(slices.Max(a.widths)), held}
}

// benchRadiusAccuracy measures every test shape, turned into R⁴⁸, clean and with noise of 1% of its radius.
func benchRadiusAccuracy(ctx context.Context, args []string) error {
	seeds := uint64(10)
	if len(args) > 0 {
		var err error
		if seeds, err = strconv.ParseUint(args[0], 10, 16); err != nil {
			return fmt.Errorf("the argument is a number of seeds: %w", err)
		}
	}
	printHeader("Shape", "Points", "Radius", "Clean: median error", "Worst", "Widest interval", "Holds the truth",
		"Noisy: median error", "Worst", "Widest interval", "Holds the truth")
	var totals [2]accuracy
	for _, shape := range testshapes.Suite() {
		truth := shape.Radius()
		row := []any{shape.Name, shape.Points, truth}
		for i, noise := range []float64{0, 0.01} {
			var own accuracy
			for seed := range seeds {
				result, err := reach.Measure(ctx, testshapes.Turn(shape.Sample(shape.Points, noise*truth, 100+seed), 48, seed), reach.Options{})
				if err != nil {
					return err
				}
				own.add(result, truth)
				totals[i].add(result, truth)
			}
			row = append(row, own.cells()...)
		}
		printRow(row...)
	}
	printRow(slices.Concat([]any{"All", "", ""}, totals[0].cells(), totals[1].cells())...)
	return nil
}
