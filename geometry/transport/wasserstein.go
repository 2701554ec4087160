package transport

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// The limits of Wasserstein in two or more dimensions.
const (
	// MaxPoints bounds the size of each cloud.
	MaxPoints = 500_000
	// MaxPairs bounds the product of the two sizes.
	MaxPairs = 50_000 * 50_000
)

var errOverflow = errors.New("the distance is too large for a float64; use larger units")

// Result is a distance and its certificate, in the clouds' own units.
type Result struct {
	// Distance is the cost of a plan that moves one cloud onto the other.
	Distance float64 `json:"distance"`
	// LowerBound is a cost that no plan can beat. It is within 1e-10 of Distance, relatively, or
	// within 1e-6 where rounding allows no better.
	LowerBound float64 `json:"lower_bound"`
}

// Wasserstein is the exact distance of order p = 1 or 2,
//
//	W_p = (min over plans π of Σ π_ij ‖a_i − b_j‖^p)^(1/p).
//
// Time grows with the number of pairs; memory with the number of points, plus at most 512 MB of
// stored costs. It fails for empty clouds, unequal dimensions and coordinates that are not finite.
func Wasserstein(ctx context.Context, a, b cloud.Cloud, order int) (float64, error) {
	result, err := Solve(ctx, a, b, order, nil)
	return result.Distance, err
}

// Solve is Wasserstein with its certificate. progress may be nil.
func Solve(ctx context.Context, a, b cloud.Cloud, order int, progress func(stage string, done float64)) (Result, error) {
	return cost{order: order}.solve(ctx, a, b, progress)
}

func (c cost) solve(ctx context.Context, a, b cloud.Cloud, progress func(stage string, done float64)) (Result, error) {
	if c.order != 1 && c.order != 2 {
		return Result{}, fmt.Errorf("the order is %d; use 1 or 2", c.order)
	}
	scale, err := commonScale(a, b)
	if err != nil {
		return Result{}, err
	}
	if c.geodesic != nil {
		scale = 1 // any other would move the points off their space
	}
	if a.Len() < b.Len() {
		a, b = b, a
	}
	var best solution
	switch n, m := int64(a.Len()), int64(b.Len()); {
	case a.Dim == 1 && c.geodesic == nil:
		best.cost = costOnLine(sortedCopy(a.Coords, scale), sortedCopy(b.Coords, scale), c.order)
		best.bound = best.cost
	case n > MaxPoints || n*m > MaxPairs:
		return Result{}, fmt.Errorf("%d and %d points are too many for an exact distance (at most %d a cloud and %d pairs); compare random subsets",
			n, m, MaxPoints, int64(MaxPairs))
	default:
		best, err = leastCost(ctx, newMeasure(a, b, scale, c), newMeasure(b, a, scale, c), c, progress)
		if err != nil {
			return Result{}, err
		}
	}
	root := 1 / float64(c.order)
	result := Result{Distance: math.Pow(best.cost, root) / scale, LowerBound: math.Pow(min(best.bound, best.cost), root) / scale}
	if math.IsInf(result.Distance, 0) {
		return Result{}, errOverflow
	}
	return result, nil
}

// commonScale checks the clouds, and returns a power of two that brings their largest coordinate
// near 1. That changes no digit, and keeps squares within float64's range.
func commonScale(a, b cloud.Cloud) (float64, error) {
	if a.Len() == 0 || b.Len() == 0 {
		return 0, errors.New("a cloud has no points")
	}
	if a.Dim != b.Dim {
		return 0, fmt.Errorf("the clouds have %d and %d coordinates a point; they need the same", a.Dim, b.Dim)
	}
	largest := max(floats.Norm(a.Coords, math.Inf(1)), floats.Norm(b.Coords, math.Inf(1)))
	if floats.HasNaN(a.Coords) || floats.HasNaN(b.Coords) || math.IsInf(largest, 0) {
		return 0, errors.New("a cloud has a coordinate that is not finite")
	}
	_, exponent := math.Frexp(largest)
	return math.Ldexp(1, min(-exponent, 1000)), nil
}

func sortedCopy(values []float64, scale float64) []float64 {
	sorted := floats.ScaleTo(make([]float64, len(values)), scale, values)
	slices.Sort(sorted)
	return sorted
}
