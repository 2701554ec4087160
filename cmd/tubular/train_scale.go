package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
)

var errOnePoint = errors.New("all the points are the same, so there is nothing to learn")

// scaledUnits is chooseUnits without the axes, which in thousands of dimensions take minutes to find.
// It gets the widest spread by power iteration, to within a few percent where others are nearly as wide.
func scaledUnits(points cloud.Cloud) (models.Units, error) {
	const mostPasses, settled = 40, 1e-4
	// Working in units of the largest offset keeps the squares within float64's range.
	units, offset := models.Units{Center: points.Mean()}, make([]float64, points.Dim)
	for _, point := range points.Rows() {
		units.Scale = max(units.Scale, floats.Distance(point, units.Center, math.Inf(1)))
	}
	if units.Scale == 0 {
		return units, errOnePoint
	}
	axis, random, variance := make([]float64, points.Dim), diffusion.Stream(0, 0), 0.0
	for j := range axis {
		axis[j] = random.NormFloat64()
	}
	floats.Scale(1/floats.Norm(axis, 2), axis)
	for pass, last := 0, -1.0; pass < mostPasses && variance-last > settled*variance; pass++ {
		next := make([]float64, points.Dim)
		for _, point := range points.Rows() {
			floats.Scale(1/units.Scale, floats.SubTo(offset, point, units.Center))
			floats.AddScaled(next, floats.Dot(offset, axis)/float64(points.Len()), offset)
		}
		last, variance = variance, floats.Norm(next, 2)
		floats.ScaleTo(axis, 1/variance, next)
	}
	if units.Scale *= math.Sqrt(variance); !(units.Scale > 0) {
		return units, errors.New("the numbers are too large or too small to compute with; rescale them")
	}
	return units, nil
}

// checkOneScaleFits refuses data that a model with one scale for everything would get wrong.
// Of the data's axes it needs only the widest spread.
func checkOneScaleFits(table *pointfile.Table, data tube.Data, units models.Units) error {
	if far, count := scaleSetters(data.Points); count > 0 {
		return fmt.Errorf("%d far-off points, the farthest at %s, make the data over ten times as wide as the rest is, and the model would blur the rest; correct or remove them, or take logarithms",
			count, table.Where(far))
	}
	for j, spread := range data.LostColumns() {
		// A constant that was once a float32 differs in its last digits.
		if spread*units.Scale > 1e-6*math.Abs(units.Center[j]) {
			name := fmt.Sprint(j + 1)
			if j < len(table.Used) {
				name = table.Used[j]
			}
			return fmt.Errorf("column %s varies less than a millionth as much as the widest, too little for the model to reproduce; put the columns on like scales, or pick some with --columns", name)
		}
	}
	return nil
}

// scaleSetters looks for at most 1% of the points whose removal would shrink the data tenfold,
// and returns the farthest of them and their number.
func scaleSetters(points cloud.Cloud) (farthest, count int) {
	n, centre := points.Len(), points.Mean()
	distances, order := make([]float64, n), make([]int, n)
	for i := range n {
		distances[i] = floats.Distance(points.At(i), centre, 2)
	}
	floats.Argsort(distances, order)
	rest := points.Pick(order[:n-max(1, n/100)])
	mean, variance, reach := rest.Mean(), 0.0, 0.0
	for i := range rest.Len() {
		distance := floats.Distance(rest.At(i), mean, 2)
		variance, reach = variance+distance*distance/float64(rest.Len()), max(reach, distance)
	}
	if variance == 0 || 100*variance > floats.Dot(distances, distances)/float64(n) {
		return 0, 0
	}
	for _, i := range slices.Backward(order[rest.Len():]) {
		if floats.Distance(points.At(i), mean, 2) > 2*reach {
			count++
		}
	}
	return order[n-1], count
}
