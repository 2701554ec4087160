package dimension

import "math"

// Result is the intrinsic dimension of a cloud.
type Result struct {
	// Dimension is that of the plateau or, where there is none, of the finest scales.
	Dimension float64 `json:"dimension"`
	// Interval holds the truth for at least nine in ten manifolds.
	Interval Interval `json:"interval"`
	// Noise is the standard deviation of each column off the manifold, in the file's units, or nil if unknown.
	Noise *float64 `json:"noise"`
	// Method is ByTangents, ByUnbending, ByEquations, BySpan or ByCalibration.
	Method string `json:"method"`
	// Plateau holds the scales over which the dimension stays the same, or is nil if there are none.
	Plateau *Interval `json:"plateau"`
	// Range holds the least and the greatest dimension of the Scales.
	Range  Interval `json:"range"`
	Scales []Scale  `json:"scales"`
	// Pieces lists the dimensions of a cloud whose parts clearly differ. The Interval then holds them all.
	Pieces []int `json:"pieces,omitempty"`
	// Sphere is the length that all the rows have, or nil if they differ.
	Sphere *float64 `json:"sphere"`
	// Span is the dimension of the flat space that the points lie in.
	Span int `json:"span"`
	// PointsUsed counts the distinct rows, and Duplicates their exact and near copies.
	PointsUsed int `json:"points_used"`
	Duplicates int `json:"duplicates"`
	// DependentColumns are copies or sums of earlier ones, and NoiseColumns hold nothing but noise.
	// Both are left out, and are counted from 1 among the coordinates.
	DependentColumns []int `json:"dependent_columns,omitempty"`
	NoiseColumns     []int `json:"noise_columns,omitempty"`

	// Classes has each class's own dimension, where MeasureClasses has added them.
	Classes []Class `json:"classes,omitempty"`

	space *space
}

// Interval is a range of dimensions or of scales, from its low end to its high one.
type Interval = [2]float64

// Scale is the dimension that neighbourhoods of one size show.
type Scale struct {
	// Scale is their median radius, with every column stretched to the width of the median one.
	Scale      float64 `json:"scale"`
	Neighbours int     `json:"neighbours"`
	Dimension  float64 `json:"dimension"`
	// Stderr is the sampling error alone.
	Stderr    float64 `json:"stderr"`
	OnPlateau bool    `json:"on_plateau"`
}

func (v *survey) result(readings []reading, found finding) *Result {
	r := &Result{
		Dimension: found.dimension, Interval: found.interval, Method: found.method, Range: Interval{math.Inf(1), 0},
		Span: v.rank, PointsUsed: v.len(), Duplicates: len(v.pointOf) - v.len(),
		DependentColumns: fromOne(v.dependent), NoiseColumns: fromOne(v.noisy), space: v.space,
	}
	unit := v.typicalUnit()
	for i, reading := range readings {
		onPlateau := found.plateau && i >= found.first && i < found.last
		if i > 0 && reading.depth < shallowest && !onPlateau {
			break
		}
		scale := Scale{unit * reading.radius, reading.neighbours, reading.dimension(), reading.stderr, onPlateau}
		r.Scales = append(r.Scales, scale)
		r.Range = Interval{min(r.Range[0], scale.Dimension), max(r.Range[1], scale.Dimension)}
	}
	if found.plateau {
		r.Plateau = &Interval{unit * readings[found.first].radius, unit * readings[found.last-1].radius}
	}
	return r
}

func fromOne(columns []int) (numbers []int) {
	for _, column := range columns {
		numbers = append(numbers, column+1)
	}
	return numbers
}
