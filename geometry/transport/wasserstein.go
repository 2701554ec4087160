// Package transport measures how far apart two clouds are, by the cost of moving one onto the other.
// Every point of a cloud has the same mass, and the clouds may differ in size.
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

// ErrTooLarge reports clouds past MaxPoints or MaxPairs.
var ErrTooLarge = errors.New("too many points for an exact distance")

// Wasserstein is the exact distance of order p = 1 or 2,
//
//	W_p = (min over plans π of Σ π_ij ‖a_i − b_j‖^p)^(1/p),
//
// in the clouds' own units. The result is the cost of a plan, checked over all pairs against a dual
// lower bound. Time grows with the number of pairs; memory with the number of points, plus at most
// 400 MB of stored costs. It fails for empty clouds, unequal dimensions and coordinates that are not finite.
func Wasserstein(ctx context.Context, a, b cloud.Cloud, order int) (float64, error) {
	if order != 1 && order != 2 {
		return 0, fmt.Errorf("the order is %d; use 1 or 2", order)
	}
	n, m := int64(a.Len()), int64(b.Len())
	if a.Dim > 1 && (max(n, m) > MaxPoints || n*m > MaxPairs) {
		return 0, fmt.Errorf("%w: %d and %d, where the limits are %d a cloud and %d pairs", ErrTooLarge, n, m, MaxPoints, int64(MaxPairs))
	}
	if n > m {
		a, b, n, m = b, a, m, n
	}
	a, b, exponent, err := normalised(a, b)
	if err != nil {
		return 0, err
	}
	var cost float64
	if a.Dim == 1 {
		slices.Sort(a.Coords)
		slices.Sort(b.Coords)
		cost = costOnLine(a.Coords, b.Coords, order)
	} else if cost, err = leastCost(ctx, newMeasure(b, n), newMeasure(a, m), order); err != nil {
		return 0, err
	}
	return inOwnUnits(math.Pow(cost, 1/float64(order)), exponent)
}

// normalised checks the clouds, and copies them in units of 2^exponent, in which no coordinate
// reaches 1. That changes no digit, and keeps squares within float64's range.
func normalised(a, b cloud.Cloud) (_, _ cloud.Cloud, exponent int, _ error) {
	if a.Len() == 0 || b.Len() == 0 {
		return a, b, 0, errors.New("a cloud has no points")
	}
	if a.Dim != b.Dim {
		return a, b, 0, fmt.Errorf("the clouds have %d and %d coordinates a point; they need the same", a.Dim, b.Dim)
	}
	a, b = a.Clone(), b.Clone()
	largest := 0.0
	for _, coords := range [][]float64{a.Coords, b.Coords} {
		for _, v := range coords {
			largest = max(largest, math.Abs(v))
		}
	}
	if math.IsNaN(largest) || math.IsInf(largest, 0) {
		return a, b, 0, errors.New("a cloud has a coordinate that is not finite")
	}
	_, exponent = math.Frexp(largest)
	exponent = max(exponent, -1000)
	floats.Scale(math.Ldexp(1, -exponent), a.Coords)
	floats.Scale(math.Ldexp(1, -exponent), b.Coords)
	return a, b, exponent, nil
}

func inOwnUnits(distance float64, exponent int) (float64, error) {
	if distance = math.Ldexp(distance, exponent); math.IsInf(distance, 0) {
		return 0, errors.New("the distance is too large for a float64; use larger units")
	}
	return distance, nil
}
