package main

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/internal/figure"
)

const plottedPoints = 20_000

// plotRadius draws the cloud coloured by its local radius, and the distribution of that radius.
func plotRadius(path string, points cloud.Cloud, locals []reach.Local, summary radiusReport) error {
	if summary.Verdict == reach.Flat {
		// Every local radius is infinite, so there is nothing to colour or to count.
		view, err := cloudChart(points.Pick(plotted(points)), summary, figure.Plain(figure.Colour(0)))
		if err != nil {
			return err
		}
		return figure.Save(path, figure.Grid(1, view), 430, 380)
	}
	shown := plotted(points)
	var radii []float64
	isOutlier := func(i int) bool { return summary.Radius != nil && locals[i].Component < 0 }
	for _, i := range shown {
		if !isOutlier(i) {
			radii = append(radii, locals[i].Radius)
		}
	}
	slices.Sort(radii)
	scale := figure.Sequential(0, 1)
	if len(radii) > 0 {
		// Flat parts have huge radii, which would squeeze the rest into one colour.
		scale = figure.Sequential(radii[0], max(min(radii[len(radii)*95/100], 10*radii[len(radii)/4]), 1.05*radii[0]))
	}
	// The tightest points are drawn last, so that nothing hides them.
	slices.SortFunc(shown, func(i, j int) int { return cmp.Compare(locals[j].Radius, locals[i].Radius) })
	view, err := cloudChart(points.Pick(shown), summary, func(dot int) color.Color {
		if isOutlier(shown[dot]) {
			return figure.Grey
		}
		return scale.At(locals[shown[dot]].Radius)
	})
	if err != nil {
		return err
	}
	return figure.Save(path, figure.Grid(2, figure.WithColourBar(view, scale, "local radius"), distributionChart(radii, 2*scale.High, summary)), 860, 380)
}

// plotted lists as many of the points as a picture can use.
func plotted(points cloud.Cloud) (shown []int) {
	for i := 0; i < points.Len(); i += 1 + points.Len()/plottedPoints {
		shown = append(shown, i)
	}
	return shown
}

func cloudChart(points cloud.Cloud, summary radiusReport, colour func(int) color.Color) (*figure.Chart, error) {
	title := fmt.Sprintf("%s, dimension %d", summary.Verdict, summary.Dimension)
	if summary.Radius != nil {
		title = fmt.Sprintf("radius %.4g, limited by %s", *summary.Radius, summary.LimitedBy)
	}
	chart := figure.New(title, "first coordinate", "second coordinate")
	chart.EqualAspect = true
	flatten := func(x []float64) (float64, float64) { return x[0], floats.Sum(x[1:]) }
	if points.Dim > 2 {
		axes, err := points.PrincipalAxes()
		if err != nil {
			return nil, err
		}
		chart.X.Label.Text, chart.Y.Label.Text = "first principal axis", "second and third, seen obliquely"
		flatten = func(x []float64) (float64, float64) {
			along := func(k int) float64 {
				return floats.Dot(x, axes.Directions.At(k)) - floats.Dot(axes.Mean, axes.Directions.At(k))
			}
			return along(0), 0.8*along(1) + 0.6*along(2)
		}
	}
	project := func(rows [][]float64) (xs, ys []float64) {
		for _, row := range rows {
			x, y := flatten(row)
			xs, ys = append(xs, x), append(ys, y)
		}
		return xs, ys
	}
	xs, ys := project(points.Rows())
	chart.Dots("", xs, ys, vg.Length(min(2.5, max(0.8, 100/math.Sqrt(float64(len(xs)))))), colour)
	if xs, ys = project(summary.Witness); len(xs) > 0 {
		if summary.LimitedBy == reach.Bottleneck {
			chart.Line("", xs, ys, figure.Solid(figure.Colour(1)))
		}
		chart.Dots("witness", xs, ys, 4, figure.Plain(figure.Colour(1)))
	}
	return chart, nil
}

// distributionChart draws the share of points whose local radius is below each value, up to a limit.
func distributionChart(sorted []float64, limit float64, summary radiusReport) *figure.Chart {
	chart := figure.New("local radius over the points", "local radius", "share of points below")
	count, _ := slices.BinarySearch(sorted, limit)
	shares := make([]float64, count)
	for i := range shares {
		shares[i] = float64(i+1) / float64(len(sorted))
	}
	chart.Line("", sorted[:count], shares, figure.Solid(figure.Colour(0)))
	if summary.Radius != nil {
		chart.Vertical("radius", *summary.Radius, figure.Solid(figure.Colour(1)))
	}
	if summary.ClosedForm != nil {
		chart.Vertical("closed form", summary.ClosedForm.Radius, figure.Dashed(figure.Grey))
	}
	chart.X.Min, chart.X.Max = 0, 1.05*chart.X.Max
	chart.Y.Min, chart.Y.Max = 0, 1
	return chart
}
