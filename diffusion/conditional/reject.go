package conditional

import (
	"context"
	"errors"
	"math"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// A Source returns the n rows from number first on. A row depends on the seed and its number only.
type Source = func(ctx context.Context, seed uint64, first, n int) (cloud.Cloud, error)

// Reject is the source of those rows of another that pass a test, which they do with about the given chance.
// Each run of rows is the first passes under a seed of its own, so a row still depends on the seed and its number only.
func Reject(source Source, passes func(row []float64) bool, chance float64) Source {
	const (
		runRows, mostBatch = 512, 8192
		// A run that takes so many times the expected draws is given up.
		patience = 100
	)
	fill := func(ctx context.Context, seed uint64, wanted int) (run cloud.Cloud, _ error) {
		for drawn := 0; run.Len() < wanted; {
			if float64(drawn) > patience*runRows/chance {
				return run, errors.New("too few of the sampler's rows meet the conditions; widen them")
			}
			n := int(min(math.Ceil(float64(wanted-run.Len()+2)/chance), mostBatch))
			rows, err := source(ctx, seed, drawn, n)
			if err != nil {
				return run, err
			}
			drawn, run.Dim = drawn+n, rows.Dim
			for _, row := range rows.Rows() {
				if passes(row) {
					run.Coords = append(run.Coords, row...)
				}
			}
		}
		return run, nil
	}
	return func(ctx context.Context, seed uint64, first, n int) (rows cloud.Cloud, _ error) {
		for start := first - first%runRows; start < first+n; start += runRows {
			wanted := min(first+n-start, runRows)
			run, err := fill(ctx, diffusion.Stream(seed, start).Uint64(), wanted)
			if err != nil {
				return rows, err
			}
			rows.Dim, rows.Coords = run.Dim, append(rows.Coords, run.Slice(max(first-start, 0), wanted).Coords...)
		}
		return rows, nil
	}
}
