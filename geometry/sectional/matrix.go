package sectional

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// matrixSlack is the share of the largest entry that rounding may leave on a matrix's diagonal, or
// between its halves.
const matrixSlack = 1e-3

// IsMatrix reports whether a table is meant as a distance matrix: it is square, with an empty diagonal
// and no negative entry. OfMatrix checks the rest.
func IsMatrix(table cloud.Cloud) bool {
	if table.Len() != table.Dim || table.Dim == 0 {
		return false
	}
	slack := matrixSlack * floats.Max(table.Coords)
	for i := range table.Len() {
		if table.At(i)[i] > slack {
			return false
		}
	}
	return floats.Min(table.Coords) >= -slack
}

// OfMatrix is OfMetric on a table whose row i holds the distances from point i. If one half of the
// table is all zeros, the other half is used.
func OfMatrix(ctx context.Context, table cloud.Cloud, seed uint64) (Result, error) {
	n := table.Len()
	if n != table.Dim || n == 0 {
		return Result{}, fmt.Errorf("a distance matrix is square, and this has %d rows of %d numbers", n, table.Dim)
	}
	if err := checkEntries(table); err != nil {
		return Result{}, err
	}
	return OfMetric(ctx, n, func(i, j int) float64 {
		if i == j {
			return 0
		}
		return max(table.At(i)[j], table.At(j)[i], 0)
	}, seed)
}

func checkEntries(table cloud.Cloud) error {
	slack := matrixSlack * floats.Max(table.Coords)
	var lower, upper bool
	var asymmetry error
	for i := range table.Len() {
		for j, d := range table.At(i) {
			switch mirrored := table.At(j)[i]; {
			case math.IsNaN(d) || math.IsInf(d, 0) || d < -slack:
				return fmt.Errorf("row %d, column %d holds %g; distances are finite and not negative", i+1, j+1, d)
			case i == j && d > slack:
				return fmt.Errorf("row %d, column %d holds %g; a point's distance from itself is 0", i+1, j+1, d)
			case asymmetry == nil && math.Abs(d-mirrored) > slack:
				asymmetry = fmt.Errorf("row %d, column %d holds %g, but row %d, column %d holds %g; make the distances symmetric", i+1, j+1, d, j+1, i+1, mirrored)
			}
			lower, upper = lower || j < i && d != 0, upper || j > i && d != 0
		}
	}
	if lower && upper {
		return asymmetry
	}
	return nil
}
