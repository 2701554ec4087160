package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/tubular/tubular/geometry/dimension"
	"github.com/tubular/tubular/internal/testshapes"
)

// The estimator was tuned and calibrated on seeds below firstFreshManifold.
const firstFreshManifold = 1_000_000

// benchDimension runs the parts that args names: manifolds, curved, unions, speed or speed-full.
func benchDimension(ctx context.Context, args []string) error {
	parts := map[string]func(context.Context, dimensionPeers) error{
		"manifolds": benchKnownManifolds, "curved": benchRandomManifolds, "unions": benchUnions,
		"speed":      func(ctx context.Context, p dimensionPeers) error { return benchDimensionSpeed(ctx, p, false) },
		"speed-full": func(ctx context.Context, p dimensionPeers) error { return benchDimensionSpeed(ctx, p, true) },
	}
	if len(args) == 0 {
		args = []string{"manifolds", "curved", "unions", "speed"}
	}
	dir, err := workFolder("dimension")
	if err != nil {
		return err
	}
	for _, name := range args {
		part, known := parts[name]
		if !known {
			return fmt.Errorf("there is no part %q; choose from %v", name, slices.Sorted(maps.Keys(parts)))
		}
		if err := part(ctx, dimensionPeers{dir}); err != nil {
			return err
		}
	}
	return nil
}

// A dimensionTally sums up estimates of known dimensions.
type dimensionTally struct {
	errors       []float64
	held, narrow int
}

func (t *dimensionTally) add(r *dimension.Result, truth int) {
	dim, low, high := float64(truth), r.Interval[0], r.Interval[1]
	t.errors = append(t.errors, math.Abs(r.Dimension/dim-1))
	if low <= dim && dim <= high {
		t.held++
	}
	if high-low <= max(1, 0.4*dim) {
		t.narrow++
	}
}

func (t *dimensionTally) print(name string) {
	n, sum := len(t.errors), 0.0
	for _, miss := range t.errors {
		sum += miss
	}
	printRow(name, n, tenths(sum/float64(n)), tenths(slices.Max(t.errors)), t.held, t.narrow)
}

func printDimensionHeader(first string) {
	printHeader(first, "Manifolds", "Mean error", "Worst error", "Intervals that hold the truth", "Intervals within 40%, or 1")
}

func tenths(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// benchKnownManifolds measures scikit-dimension's benchmark.
func benchKnownManifolds(ctx context.Context, peers dimensionPeers) error {
	var dims map[string]int
	if err := peers.cached(ctx, &dims, "manifolds", "manifolds", peers.dir); err != nil {
		return err
	}
	var ours dimensionTally
	var files []string
	var truths []int
	printHeader("Manifold", "Truth", "Tubular", "Interval", "Method")
	for _, name := range slices.Sorted(maps.Keys(dims)) {
		file := filepath.Join(peers.dir, name+".npy")
		points, err := readCloud(file)
		if err != nil {
			return err
		}
		r, err := dimension.Measure(ctx, dimension.InMemory(points), dimension.Options{})
		if err != nil {
			return err
		}
		printRow(name, dims[name], r.Dimension, fmt.Sprintf("%.3g to %.3g", r.Interval[0], r.Interval[1]), r.Method)
		ours.add(r, dims[name])
		files, truths = append(files, file), append(truths, dims[name])
	}
	printDimensionHeader("Estimator")
	ours.print("Tubular")
	return peers.compare(ctx, "benchmark", everyEstimator, files, truths)
}

// benchRandomManifolds measures manifolds of 4,000 points, clean and under noise of 5% of each column's spread.
func benchRandomManifolds(ctx context.Context, peers dimensionPeers) error {
	const points, each = 4000, 4
	dims := []int{1, 2, 3, 5, 8, 12, 16, 20, 30, 40}
	var comparisons []func() error
	for _, noise := range []float64{0, 0.05} {
		name := fmt.Sprintf("curved-%g", noise)
		tallies := map[string]*dimensionTally{}
		var files []string
		var truths []int
		for i := range each * len(dims) {
			seed := uint64(firstFreshManifold + i + int(noise*1e4))
			manifold := testshapes.RandomManifold(seed, points, dims[i%len(dims)])
			manifold.AddColumnNoise(noise, seed)
			r, err := dimension.Measure(ctx, dimension.InMemory(manifold.Points), dimension.Options{})
			if err != nil {
				return err
			}
			for _, group := range []string{"All", "By " + r.Method, fmt.Sprintf("Bent by over 1: %v", manifold.Bend > 1)} {
				if tallies[group] == nil {
					tallies[group] = &dimensionTally{}
				}
				tallies[group].add(r, manifold.Dim)
			}
			files, truths = append(files, filepath.Join(peers.dir, fmt.Sprintf("%s-%d.npy", name, i))), append(truths, manifold.Dim)
			if err := writeCloud(files[i], manifold.Points); err != nil {
				return err
			}
		}
		printDimensionHeader(fmt.Sprintf("Noise %g", noise))
		for _, group := range slices.Sorted(maps.Keys(tallies)) {
			tallies[group].print(group)
		}
		comparisons = append(comparisons, func() error {
			printDimensionHeader(fmt.Sprintf("Peers, noise %g", noise))
			return peers.compare(ctx, name, quickEstimators, files, truths)
		})
	}
	for _, compare := range comparisons {
		if err := compare(); err != nil {
			return err
		}
	}
	return nil
}

// benchUnions counts the points whose local dimension, rounded, is that of their own piece.
func benchUnions(ctx context.Context, _ dimensionPeers) error {
	const unions, rows = 6, 4000
	printHeader("Noise", "Unions", "Points right", "In the worst union")
	for _, noise := range []float64{0, 0.01} {
		sum, worst := 0.0, 1.0
		for i := range uint64(unions) {
			seed := firstFreshManifold + i + uint64(noise*1e4)
			points, dims := testshapes.RandomUnion(seed, rows)
			testshapes.Manifold{Points: points}.AddColumnNoise(noise, seed)
			r, err := dimension.Measure(ctx, dimension.InMemory(points), dimension.Options{})
			if err != nil {
				return err
			}
			locals, err := r.PerRow(ctx, dimension.Options{})
			if err != nil {
				return err
			}
			right := 0.0
			for row, dim := range dims {
				if math.Round(locals.Coords[row]) == float64(dim) {
					right += 1 / float64(len(dims))
				}
			}
			sum, worst = sum+right, min(worst, right)
		}
		printRow(noise, unions, tenths(sum/unions), tenths(worst))
	}
	return nil
}
