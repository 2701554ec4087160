package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/internal/testshapes"
)

// The estimator was tuned on seeds below firstFreshSeed.
const awkwardCases, firstFreshSeed = 1000, 200_000

// benchRadiusAwkward measures random untidy clouds, and sums up by trait. A cloud may have several.
func benchRadiusAwkward(ctx context.Context, args []string) error {
	numbers := []uint64{awkwardCases, firstFreshSeed}
	for i, arg := range args[:min(len(args), len(numbers))] {
		number, err := strconv.ParseUint(arg, 10, 32)
		if err != nil {
			return fmt.Errorf("the arguments are a number of cases and the first seed: %w", err)
		}
		numbers[i] = number
	}
	const all = testshapes.Trait("All")
	traits, groups := append(testshapes.Traits(), all), map[testshapes.Trait]*accuracy{}
	for _, trait := range traits {
		groups[trait] = &accuracy{}
	}
	for i := range numbers[0] {
		awkward := testshapes.NewAwkward(numbers[1] + i)
		result, err := reach.Measure(ctx, awkward.Points, reach.Options{})
		if err != nil {
			return fmt.Errorf("seed %d: %w", numbers[1]+i, err)
		}
		for _, trait := range append(awkward.Traits, all) {
			groups[trait].add(result, awkward.Radius)
		}
	}
	printHeader("Trait", "Clouds", "Resolved", "Holds the truth", "Median error", "Worst error", "Off by over 25%")
	for _, trait := range traits {
		g := groups[trait]
		share := func(count int) string { return fmt.Sprintf("%.1f%%", 100*float64(count)/float64(max(g.runs, 1))) }
		median, worst := "", ""
		slices.Sort(g.errors)
		if len(g.errors) > 0 {
			median, worst = percent(g.errors[len(g.errors)/2]), percent(slices.Max(g.errors))
		}
		within, _ := slices.BinarySearch(g.errors, 0.25)
		printRow(trait, g.runs, share(len(g.errors)), share(g.held), median, worst, len(g.errors)-within)
	}
	return nil
}
