package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/principal"
	"github.com/tubular/tubular/geometry/schema"
)

var errOnePoint = errors.New("all the points are the same, and training needs distinct points")

// inModelUnits centres the rows and scales them by their widest spread, unless they are to stay raw.
// It returns them with so many of their principal axes.
func inModelUnits(ctx context.Context, table *pointfile.Table, count int, raw bool) (data tube.Data, units schema.Units, err error) {
	if data.Axes, err = principal.Leading(ctx, table.Points, count); err != nil {
		return data, units, err
	}
	widest, origin := data.Axes.Spread[0], make([]float64, table.Points.Dim)
	switch {
	case widest == 0:
		return data, units, errOnePoint
	case raw:
		units, err = schema.Units{Center: origin, Scale: 1}, checkRaw(data.Axes)
	default:
		units = schema.Units{Center: data.Axes.Mean, Scale: widest}
		data.Axes.Mean, data.Axes.Rest = origin, data.Axes.Rest/widest
		for k := range data.Axes.Spread {
			data.Axes.Spread[k] /= widest
		}
	}
	if err != nil {
		return data, units, err
	}
	data.Points = units.FromData(table.Points)
	return data, units, checkOneScaleFits(table, data, units)
}

// checkRaw refuses data that the DDPM schedule, from σ = 0.01 to 157, does not span, or that float32 would blur.
func checkRaw(axes cloud.Axes) error {
	const narrowest, widest = 0.02, 50
	spread, offset := axes.Spread[0], floats.Norm(axes.Mean, math.Inf(1))
	if spread < narrowest || spread > widest || offset > widest {
		return fmt.Errorf("--raw needs data of about unit size near the origin, and this spreads %.3g at %.3g from it; "+
			"leave out --raw", spread, offset)
	}
	return nil
}

// checkOneScaleFits refuses data that a model with one scale for everything would get wrong.
func checkOneScaleFits(table *pointfile.Table, data tube.Data, units schema.Units) error {
	if far, count := scaleSetters(data.Points); count > 0 {
		return fmt.Errorf("%d far-off points, the farthest at %s, make the data over ten times as wide as the rest is, "+
			"and the model would blur the rest; correct or remove them, or take logarithms",
			count, table.Where(far))
	}
	for j, spread := range data.LostColumns() {
		// A constant that was once a float32 differs in its last digits.
		if spread*units.Scale > 1e-6*math.Abs(units.Center[j]) {
			name := fmt.Sprint(j + 1)
			if j < len(table.Used) {
				name = table.Used[j]
			}
			return fmt.Errorf("column %s varies less than a millionth as much as the widest, "+
				"too little for the model to reproduce; put the columns on like scales, or pick some with --columns", name)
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
