package fidelity

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
)

// An Estimate is a figure and its standard error.
type Estimate struct{ Value, Error float64 }

// Share estimates a share from so many hits in n > 0 draws. Its error is that of Agresti and Coull, in
// "Approximate is better than 'exact' for interval estimation of binomial proportions", so it is never 0.
func Share(hits, n int) Estimate {
	adjusted := (float64(hits) + 2) / (float64(n) + 4)
	return Estimate{float64(hits) / float64(n), math.Sqrt(adjusted * (1 - adjusted) / (float64(n) + 4))}
}

// Labels gives the number of labels in each column, or 0 for a column of numbers. Nil means all numbers.
// Rows hold a label as its index, and have no gaps.
type Labels []int

func (l Labels) count(column int) int {
	if l == nil {
		return 0
	}
	return l[column]
}

// A ruler places rows so that a number counts in standard deviations, and unlike labels are at least 1 apart.
type ruler struct {
	labels       Labels
	mean, spread []float64
	dim          int
}

func newRuler(rows cloud.Cloud, labels Labels) ruler {
	r := ruler{labels: labels, mean: rows.Mean(), spread: make([]float64, rows.Dim)}
	column := make([]float64, rows.Len())
	for j := range rows.Dim {
		for i := range column {
			column[i] = rows.At(i)[j] - r.mean[j]
		}
		r.spread[j] = stat.PopStdDev(column, nil)
		r.dim += r.width(j)
	}
	return r
}

// width is the number of coordinates of a column: one, or a label's binary digits.
func (r ruler) width(column int) int {
	return bits.Len(uint(max(r.labels.count(column), 2) - 1))
}

func (r ruler) place(rows cloud.Cloud) cloud.Cloud {
	points := cloud.Cloud{Dim: r.dim, Coords: make([]float64, 0, rows.Len()*r.dim)}
	for i := range rows.Len() {
		for j, value := range rows.At(i) {
			switch {
			case r.labels.count(j) > 0:
				for digit := range r.width(j) {
					points.Coords = append(points.Coords, float64(int(value)>>digit&1))
				}
			case r.spread[j] > 0:
				points.Coords = append(points.Coords, (value-r.mean[j])/r.spread[j])
			default:
				points.Coords = append(points.Coords, 0)
			}
		}
	}
	return points
}
