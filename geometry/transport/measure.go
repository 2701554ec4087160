package transport

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// Each level keeps one point in thinning of the next finer one, down to coarsestSize points.
	thinning     = 4
	coarsestSize = 64
	landmarks    = 16
)

// measure is a cloud's distinct points, arranged so that its first points are a coarse copy of it.
type measure struct {
	points cloud.Cloud
	// levels holds the whole masses of the first so many points, finest level first.
	levels [][]int64
}

// newMeasure merges equal points and multiplies coordinates by scale. Each point's mass is the size
// of the other cloud, so that both clouds weigh the same.
func newMeasure(points, other cloud.Cloud, scale float64, c cost) measure {
	count := multiplicities(points)
	var distinct []int
	var masses []int64
	for _, i := range neighbours.New(fingerprints(points, other, scale, c)).Order() {
		if count[i] > 0 {
			distinct, masses = append(distinct, i), append(masses, count[i]*int64(other.Len()))
		}
	}
	distinct, levels := coarseFirst(distinct, masses)
	m := measure{points: points.Pick(distinct), levels: levels}
	floats.Scale(scale, m.points.Coords)
	return m
}

// fingerprints gives each point's costs to a few points of the other cloud, less their mean. Points
// whose fingerprints are near can stand for each other, even where they lie far apart.
func fingerprints(points, other cloud.Cloud, scale float64, c cost) cloud.Cloud {
	marks := other.Resample(landmarks, rand.New(rand.NewPCG(1, 1)))
	floats.Scale(scale, marks.Coords)
	block, prints, scaled := kernel.NewBlock(marks), cloud.New(points.Len(), landmarks), make([]float64, points.Dim)
	for i := range points.Len() {
		costs := prints.At(i)
		if c.geodesic != nil {
			c.fill(costs, points.At(i), marks)
		} else {
			block.SquaredDistances(costs, floats.ScaleTo(scaled, scale, points.At(i)))
			c.fromSquares(costs)
		}
		floats.AddConst(-floats.Sum(costs)/landmarks, costs)
	}
	return prints
}

// multiplicities gives one point of each set of equal ones the set's size, and the others 0.
func multiplicities(points cloud.Cloud) []int64 {
	order := make([]int, points.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return slices.Compare(points.At(i), points.At(j)) })
	count, first := make([]int64, len(order)), order[0]
	for _, i := range order {
		if !slices.Equal(points.At(i), points.At(first)) {
			first = i
		}
		count[first]++
	}
	return count
}

// coarseFirst takes points listed near ones together. The first of each run stands for the run at
// the next level, and moves to the front.
func coarseFirst(order []int, masses []int64) (arranged []int, levels [][]int64) {
	if len(order) <= coarsestSize {
		return order, [][]int64{masses}
	}
	var leaders []int
	var pooled []int64
	for p, mass := range masses {
		if p%thinning == 0 {
			leaders, pooled = append(leaders, p), append(pooled, 0)
		}
		pooled[p/thinning] += mass
	}
	positions, coarser := coarseFirst(leaders, pooled)
	for p := range order {
		if p%thinning != 0 {
			positions = append(positions, p)
		}
	}
	arranged, finest := make([]int, len(order)), make([]int64, len(order))
	for k, p := range positions {
		arranged[k], finest[k] = order[p], masses[p]
	}
	return arranged, append([][]int64{finest}, coarser...)
}

// level returns the masses at the given depth, or at the nearest level that there is.
func (m measure) level(depth int) []int64 { return m.levels[min(max(depth, 0), len(m.levels)-1)] }
