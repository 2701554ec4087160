package conditional

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// The distance to the crowd-th nearest draw measures the density at a place. Fewer would leave much to chance.
const crowd = 6

// A place is empty where that distance is so many times the median draw's, in one, two or more columns.
// In one or two that is a quarter of the density, which the mean of a law with one mode hardly ever has.
var emptyRatios = []float64{4, 2, 1.5}

// best is the mean of the draws or, where that is an empty place between modes or inside a curve, the middle of the densest mode.
func (q *question) best(row []float64, drawn cloud.Cloud) []float64 {
	mean := q.middle(drawn)
	columns := q.comparedGaps(row)
	offsets := q.offsets(drawn, mean, columns)
	empty := emptyColumns(offsets)
	if q.radius > 0 && len(columns) >= len(emptyRatios) {
		// So few draws cannot show the hollow of a surface, but the model knows that its rows lie on a thin shape.
		empty = make([]int, len(columns))
		for k := range empty {
			empty[k] = k
		}
	}
	if empty == nil {
		return mean
	}
	mode := densestMode(pickColumns(offsets, empty))
	drawn = drawn.Pick(mode)
	mean = q.middle(drawn)
	// Even one mode may be curved, so those cells come from its most central draw.
	central := drawn.At(floats.MinIdx(distancesTo(pickColumns(q.offsets(drawn, mean, columns), empty), nil)))
	for _, k := range empty {
		mean[columns[k]] = central[columns[k]]
	}
	if !q.finish(mean) {
		return central
	}
	return mean
}

// middle is the mean of the draws, moved onto their space.
func (q *question) middle(drawn cloud.Cloud) []float64 {
	mean := q.mean(drawn)
	q.centre(mean, drawn)
	if !q.finish(mean) {
		return slices.Clone(drawn.At(0)) // the draws of a sphere's coordinates cancel
	}
	return mean
}

// comparedGaps leaves out the gaps of quaternions, where a change of sign would look like another mode.
func (q *question) comparedGaps(row []float64) (columns []int) {
	isSigned := make([]bool, len(row))
	for _, span := range q.layout.Spans {
		for column := span.From; column < span.To; column++ {
			isSigned[column] = span.Signed
		}
	}
	for column, value := range row {
		if math.IsNaN(value) && !isSigned[column] {
			columns = append(columns, column)
		}
	}
	return columns
}

// offsets are those of the draws from a row in some columns, each in units of its root mean square.
func (q *question) offsets(drawn cloud.Cloud, from []float64, columns []int) cloud.Cloud {
	offsets, values := cloud.New(drawn.Len(), len(columns)), make([]float64, drawn.Len())
	for k, column := range columns {
		extent := q.layout.Extents[column]
		for i := range values {
			values[i] = drawn.At(i)[column] - from[column]
			if extent.Periodic {
				values[i] = math.Remainder(values[i], extent.High-extent.Low)
			}
		}
		unit := cmp.Or(floats.Norm(values, 2)/math.Sqrt(float64(len(values))), 1)
		for i, value := range values {
			offsets.At(i)[k] = value / unit
		}
	}
	return offsets
}

// emptyColumns lists those in which the origin is an empty place: all together, or else some one by one.
func emptyColumns(offsets cloud.Cloud) (empty []int) {
	isEmptyJointly := offsets.Dim > 0 && isEmpty(offsets, nil)
	for k := range offsets.Dim {
		if isEmptyJointly || offsets.Dim > 1 && isEmpty(pickColumns(offsets, []int{k}), nil) {
			empty = append(empty, k)
		}
	}
	return empty
}

// densestMode lists the points round the densest one, and as many as leave their mean in no empty place.
func densestMode(points cloud.Cloud) []int {
	distances := distancesTo(points, points.At(floats.MinIdx(sparseness(points))))
	mode := make([]int, points.Len())
	floats.Argsort(distances, mode)
	for len(mode) > 2*crowd {
		mode = mode[:len(mode)*3/4]
		if kept := points.Pick(mode); !isEmpty(kept, kept.Mean()) {
			break
		}
	}
	return mode
}

// isEmpty reports whether the points leave a place empty. A nil place is the origin.
func isEmpty(points cloud.Cloud, place []float64) bool {
	own, usual := distancesTo(points, place), sparseness(points)
	slices.Sort(own)
	slices.Sort(usual)
	return own[crowd-1] > emptyRatios[min(points.Dim, len(emptyRatios))-1]*usual[len(usual)/2]
}

// sparseness holds each point's distance to the crowd-th nearest other.
func sparseness(points cloud.Cloud) []float64 {
	all := make([]float64, points.Len())
	for i := range all {
		distances := distancesTo(points, points.At(i))
		slices.Sort(distances)
		all[i] = distances[crowd]
	}
	return all
}

func distancesTo(points cloud.Cloud, place []float64) []float64 {
	if place == nil {
		place = make([]float64, points.Dim)
	}
	distances := make([]float64, points.Len())
	for i := range distances {
		distances[i] = math.Sqrt(kernel.SquaredDistance(points.At(i), place))
	}
	return distances
}

func pickColumns(points cloud.Cloud, columns []int) cloud.Cloud {
	picked := cloud.New(points.Len(), len(columns))
	for i := range points.Len() {
		for k, column := range columns {
			picked.At(i)[k] = points.At(i)[column]
		}
	}
	return picked
}
