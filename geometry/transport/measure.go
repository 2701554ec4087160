package transport

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

const (
	// Each level keeps one point in thinning of the next finer one, down to coarsestSize points.
	thinning     = 4
	coarsestSize = 64
)

// measure is a cloud's distinct points, arranged so that its first points are a coarse copy of it.
type measure struct {
	points cloud.Cloud
	// levels holds the whole masses of the first so many points, finest level first.
	levels [][]int64
}

// newMeasure gives each point the mass unit, merges equal points, and multiplies coordinates by scale.
func newMeasure(points cloud.Cloud, unit int64, scale float64) measure {
	count := multiplicities(points)
	var order []int
	var masses []int64
	for _, i := range neighbours.New(points).Order() {
		if count[i] > 0 {
			order, masses = append(order, i), append(masses, count[i]*unit)
		}
	}
	order, levels := coarseFirst(order, masses)
	m := measure{points: points.Pick(order), levels: levels}
	floats.Scale(scale, m.points.Coords)
	return m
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

// level returns the masses at the given depth, or at the coarsest level that there is.
func (m measure) level(depth int) []int64 { return m.levels[min(depth, len(m.levels)-1)] }
