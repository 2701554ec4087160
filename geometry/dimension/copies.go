package dimension

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

// A sentence that is embedded twice differs in its last digits, and a reading that is repeated by its noise. Such near
// copies stop balls from growing, and leave a neighbourhood's spectrum a gap after the number of its groups.
const (
	// After the k-th neighbour, the distance leaps by a factor f with the chance f⁻ᵏ on a curve, and less on anything else.
	// A leap parts copies from other points if it is over leastLeap, with a chance under 1/leapOdds.
	leastLeap, leapOdds = 4, 1000
	// Over mostCopies points are a small part of the shape, unless they differ by under roundingWidth of a column's width.
	mostCopies, roundingWidth = 16, 1e-5
	// Copies are merged if copiedShare of the anchors have some, which is several times what chance gives.
	copiedShare = 0.04
	// Under fewestMerged groups are clusters, and the dimension is that within them.
	fewestMerged = 50
	// So many random axes keep most distances within a factor of 1.5.
	sketchAxes = 12
)

// copyDistance is that of the anchor's farthest near copy, if it has any, in a space where rounding has the given length.
func (s surroundings) copyDistance(rounding float64) (distance float64, copied bool) {
	copied = s.twins > 1
	for level, list := range s.levels {
		for k := 1; k < len(list); k++ {
			inner, leap := list[k-1].Distance, list[k].Distance/list[k-1].Distance
			isFew := level == 0 && k <= mostCopies && leap > leastLeap && math.Pow(leap, float64(k)) > leapOdds
			if isFew || inner < rounding && leap > leapOdds {
				distance, copied = max(distance, inner), true
			}
		}
	}
	return distance, copied
}

// withoutNearCopies returns a space with one point for each group of them, or this one if the anchors show too few.
func (s *space) withoutNearCopies(ctx context.Context, anchors []surroundings) (*space, error) {
	rounding := roundingWidth * math.Sqrt(float64(s.held.Dim))
	var distances []float64
	for _, anchor := range anchors {
		if distance, copied := anchor.copyDistance(rounding); copied {
			distances = append(distances, distance)
		}
	}
	if float64(len(distances)) < copiedShare*float64(len(anchors)) {
		return s, nil
	}
	// Chance leaps are the longest, and the sketch stretches some distances.
	const usualShare, margin, singlePrecision = 0.75, 2, 0.01
	slices.Sort(distances)
	radius := margin * max(distances[int(usualShare*float64(len(distances)))], singlePrecision*rounding)
	sketch, err := s.sketch()
	if err != nil {
		return nil, err
	}
	merged := s.mergedWithin(ctx, sketch, radius)
	if merged.len() < fewestMerged || ctx.Err() != nil {
		return s, ctx.Err()
	}
	return newSpace(merged, s.metric)
}

// sketch gives every point in sketchAxes coordinates, where a tree can search them.
func (s *space) sketch() (cloud.Cloud, error) {
	axes, random := cloud.New(sketchAxes, s.held.Dim), rand.New(rand.NewPCG(3, 3))
	for k := range axes.Coords {
		axes.Coords[k] = random.NormFloat64() / math.Sqrt(sketchAxes)
	}
	return s.along(axes).head(s.len())
}

// mergedWithin lets each point that is in no group yet stand for those within the radius.
func (c *census) mergedWithin(ctx context.Context, points cloud.Cloud, radius float64) *census {
	search, groups := neighbours.New(points).NewSearcher(), slices.Repeat([]int32{-1}, c.len())
	var firstRows []int32
	for point := 0; point < c.len() && ctx.Err() == nil; point++ {
		if groups[point] >= 0 {
			continue
		}
		for _, near := range search.Within(points.At(point), radius) {
			if groups[near.Index] < 0 {
				groups[near.Index] = int32(len(firstRows))
			}
		}
		firstRows = append(firstRows, c.rowOf[point])
	}
	if ctx.Err() != nil {
		return c
	}
	merged := &census{rows: c.rows, pointOf: make([]int32, len(c.pointOf)), length: c.length}
	for row, point := range c.pointOf {
		merged.pointOf[row] = groups[point]
	}
	merged.shuffle(firstRows)
	return merged
}
