package main

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
)

// checkOneScaleFits refuses data that a model with one scale for everything would get wrong.
func checkOneScaleFits(table *pointfile.Table, data tube.Data, units models.Units) error {
	if far, count := scaleSetters(data); count > 0 {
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
func scaleSetters(data tube.Data) (farthest, count int) {
	n := data.Points.Len()
	distances, order := make([]float64, n), make([]int, n)
	for i := range n {
		distances[i] = floats.Distance(data.Points.At(i), data.Axes.Mean, 2)
	}
	floats.Argsort(distances, order)
	rest := data.Points.Pick(order[:n-max(1, n/100)])
	mean, variance, reach := rest.Mean(), 0.0, 0.0
	for i := range rest.Len() {
		distance := floats.Distance(rest.At(i), mean, 2)
		variance, reach = variance+distance*distance/float64(rest.Len()), max(reach, distance)
	}
	if variance == 0 || 100*variance > floats.Dot(data.Axes.Spread, data.Axes.Spread) {
		return 0, 0
	}
	for _, i := range slices.Backward(order[rest.Len():]) {
		if floats.Distance(data.Points.At(i), mean, 2) > 2*reach {
			count++
		}
	}
	return order[n-1], count
}
