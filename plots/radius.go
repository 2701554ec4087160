package plots

import (
	"cmp"
	"context"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/plots/figure"
)

const plottedPoints = 20_000

// Radius draws a cloud coloured by its local radius, and the distribution of that radius.
// It adds the smoothed radii, if there are any. exact is the radius in closed form, or nil.
func Radius(ctx context.Context, path string, points cloud.Cloud, locals []reach.Local, measured *reach.Result, exact *float64) error {
	title := fmt.Sprintf("%s, dimension %d", measured.Verdict, measured.Dimension)
	if measured.Radius != nil {
		title = fmt.Sprintf("radius %.4g, limited by %s", *measured.Radius, measured.LimitedBy)
	}
	return radiusFigure{measured, title, "", exact}.save(ctx, path, points, locals)
}

// SmoothedRadius is Radius for the shape at one scale, which must have a radius.
func SmoothedRadius(ctx context.Context, path string, points cloud.Cloud, locals []reach.Local, smoothed *reach.Smoothed) error {
	marks := &reach.Result{Radius: smoothed.Radius, LimitedBy: smoothed.LimitedBy, Witness: smoothed.Witness}
	title := fmt.Sprintf("smoothed at scale %.3g: radius %.3g", smoothed.Scale, *smoothed.Radius)
	return radiusFigure{marks, title, "smoothed ", nil}.save(ctx, path, points, locals)
}

type radiusFigure struct {
	*reach.Result
	// kind goes before the name of every radius.
	title, kind string
	exact       *float64
}

func (f radiusFigure) save(ctx context.Context, path string, points cloud.Cloud, locals []reach.Local) error {
	if f.Verdict == reach.Flat {
		// Every local radius is infinite, so there is nothing to colour or to count.
		view, err := f.cloudChart(ctx, points.Pick(evenIndices(points.Len(), plottedPoints)), figure.Plain(figure.Colour(0)))
		if err != nil {
			return err
		}
		return figure.Save(path, figure.Grid(1, view), 430, 380)
	}
	shown := evenIndices(points.Len(), plottedPoints)
	var radii []float64
	isOutlier := func(i int) bool { return f.Radius != nil && locals[i].Component < 0 }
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
	view, err := f.cloudChart(ctx, points.Pick(shown), func(dot int) color.Color {
		if isOutlier(shown[dot]) {
			return figure.Grey
		}
		return scale.At(locals[shown[dot]].Radius)
	})
	if err != nil {
		return err
	}
	panels := []figure.Drawer{figure.WithColourBar(view, scale, f.kind+"local radius"), f.distributionChart(radii, 2*scale.High)}
	if curve := scalesChart(f.Smoothed); curve != nil {
		panels = append(panels, curve)
	}
	return figure.Save(path, figure.Grid(len(panels), panels...), vg.Length(430*len(panels)), 380)
}

func (f radiusFigure) cloudChart(ctx context.Context, points cloud.Cloud, colour func(int) color.Color) (*figure.Chart, error) {
	chart := figure.New(f.title, "first coordinate", "second coordinate")
	chart.EqualAspect = true
	flatten := flattening(func(x []float64) (float64, float64) { return x[0], floats.Sum(x[1:]) })
	if points.Dim > 2 {
		along, err := principalCoordinates(ctx, points)
		if err != nil {
			return nil, err
		}
		chart.X.Label.Text, chart.Y.Label.Text = "first principal axis", "second and third, seen obliquely"
		flatten = func(x []float64) (float64, float64) { return along(x, 0), 0.8*along(x, 1) + 0.6*along(x, 2) }
	}
	xs, ys := flatten.all(points.Rows())
	chart.Dots("", xs, ys, vg.Length(min(2.5, max(0.8, 100/math.Sqrt(float64(len(xs)))))), colour)
	if xs, ys := flatten.all(f.Witness); len(xs) > 0 {
		if f.LimitedBy == reach.Bottleneck {
			chart.Line("", xs, ys, figure.Solid(figure.Colour(1)))
		}
		chart.Dots("witness", xs, ys, 4, figure.Plain(figure.Colour(1)))
	}
	return chart, nil
}

// distributionChart draws the share of points whose local radius is below each value, up to a limit.
func (f radiusFigure) distributionChart(sorted []float64, limit float64) *figure.Chart {
	chart := figure.New(f.kind+"local radius over the points", f.kind+"local radius", "share of points below")
	count, _ := slices.BinarySearch(sorted, limit)
	shares := make([]float64, count)
	for i := range shares {
		shares[i] = float64(i+1) / float64(len(sorted))
	}
	chart.Line("", sorted[:count], shares, figure.Solid(figure.Colour(0)))
	if f.Radius != nil {
		chart.Vertical(f.kind+"radius", *f.Radius, figure.Solid(figure.Colour(1)))
	}
	if f.exact != nil {
		chart.Vertical("closed form", *f.exact, figure.Dashed(figure.Grey))
	}
	chart.X.Min, chart.X.Max = 0, 1.05*chart.X.Max
	chart.Y.Min, chart.Y.Max = 0, 1
	return chart
}
