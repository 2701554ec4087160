package dimension

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/principal"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// A column's width leaves out trimmedShare of its values at either end. A standard deviation would
	// blow up a column that is nearly always 0, as the pixels at an image's edge are.
	trimmedShare = 0.005
	// A column is dependent if earlier ones leave under dependentShare of its variance: the rounding of five digits.
	dependentShare = 1e-9
	// Dropping a dependent column shortens one direction by √(1 + Σ a²), for the weights a of its sum.
	// It stays if that is over mostShortening.
	mostShortening = 2.5
	// The search for dependent columns is cubic in their number.
	mostCompared = 1024
)

// A metric is the way that rows become points: some columns, each from its middle and in a unit of its own.
type metric struct {
	columns      []int
	middle, unit []float64
	// rank is the dimension of the flat space that the points span.
	rank int
	// dependent and noisy list the columns that were left out as sums of others, and as nothing but noise.
	dependent, noisy []int
}

func (m *metric) apply(point, row []float64) {
	// A value this far out is an outlier however far, and its square must fit a float32.
	const farthest = 1e12
	for j, column := range m.columns {
		v := (row[column] - m.middle[column]) / m.unit[column]
		if math.Abs(v) > farthest {
			v = math.Copysign(farthest, v)
		}
		point[j] = v
	}
}

func (m *metric) applyAll(rows cloud.Cloud) cloud.Cloud {
	points := cloud.New(rows.Len(), len(m.columns))
	for i := range points.Len() {
		m.apply(points.At(i), rows.At(i))
	}
	return points
}

// widthMetric gives each column of the sample its width as its unit, and leaves out those that have none.
func widthMetric(ctx context.Context, sample cloud.Cloud) (*metric, error) {
	m := &metric{middle: make([]float64, sample.Dim), unit: make([]float64, sample.Dim)}
	n := sample.Len()
	err := parallel.For(ctx, sample.Dim, 8, func(_, from, to int) {
		values := make([]float64, n)
		for j := from; j < to; j++ {
			for i := range values {
				values[i] = sample.At(i)[j]
			}
			slices.Sort(values)
			trimmed := int(trimmedShare * float64(n))
			if values[trimmed] == values[n-1-trimmed] {
				trimmed = 0
			}
			m.middle[j], m.unit[j] = values[n/2], values[n-1-trimmed]-values[trimmed]
		}
	})
	// What varies less than this is a constant that arithmetic has rounded.
	const rounding = 1e-13
	floor := rounding * slices.Max(m.unit)
	for j, width := range m.unit {
		if width > max(floor, rounding*math.Abs(m.middle[j])) {
			m.columns = append(m.columns, j)
		}
	}
	m.rank = len(m.columns)
	return m, err
}

// plainMetric leaves points as they are.
func plainMetric(dim int) *metric {
	m := &metric{middle: make([]float64, dim), unit: slices.Repeat([]float64{1}, dim), rank: dim}
	for j := range dim {
		m.columns = append(m.columns, j)
	}
	return m
}

// without returns the metric less some columns, which are in order.
func (m *metric) without(columns []int) *metric {
	less := *m
	less.columns = slices.DeleteFunc(slices.Clone(m.columns), func(column int) bool {
		_, found := slices.BinarySearch(columns, column)
		return found
	})
	less.rank = min(m.rank, len(less.columns))
	return &less
}

// correlations is the matrix of the metric's columns. Wild values are clipped, since one would hide all the others.
func (m *metric) correlations(ctx context.Context, sample cloud.Cloud) (cloud.Cloud, error) {
	const wild = 100
	points := m.applyAll(sample)
	for i := range points.Len() {
		if slices.Max(points.At(i)) > wild || slices.Min(points.At(i)) < -wild {
			floats.Scale(wild/floats.Norm(points.At(i), math.Inf(1)), points.At(i))
		}
	}
	columns := principal.Transposed(centred(points))
	for _, column := range columns.Rows() {
		floats.Scale(1/floats.Norm(column, 2), column)
	}
	return gram(columns), ctx.Err()
}

// withoutDependent finds the rank, and leaves out the copies and sums of earlier columns. It is Cholesky's
// factorisation of the correlations, which skips a column whose pivot is 0. With too few points for the
// columns, any column is a sum of others, though with large weights.
func (m *metric) withoutDependent(correlations cloud.Cloud) *metric {
	var independent, dependent []int
	var factor [][]float64
	for j, products := range correlations.Rows() {
		row := make([]float64, len(independent)+1)
		for k, earlier := range independent {
			row[k] = (products[earlier] - kernel.Dot(row[:k], factor[k])) / factor[k][k]
		}
		left := 1 - kernel.Dot(row, row)
		weights := slices.Clone(row[:len(independent)])
		for k := len(weights) - 1; k >= 0; k-- {
			weights[k] /= factor[k][k]
			kernel.Axpy(weights[:k], -weights[k], factor[k])
		}
		stretch := 1 + kernel.Dot(weights, weights)
		switch {
		case left > dependentShare*stretch:
			row[len(independent)] = math.Sqrt(left)
			independent, factor = append(independent, j), append(factor, row)
		case stretch < mostShortening*mostShortening:
			dependent = append(dependent, m.columns[j])
		}
	}
	less := m.without(dependent)
	less.rank, less.dependent = len(independent), dependent
	return less
}
