package main

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/figure"
	"github.com/tubular/tubular/models"
)

const mostLatentDots, mostLatentPanels, mostLabels = 5000, 6, 30

// plotLatents draws a panel for each of the first factors. Labels come from a file, or else are the folders.
func plotLatents(cmd *cobra.Command, path string, model models.Coder, points cloud.Cloud, labelsPath string, labels []string) (err error) {
	if labelsPath != "" {
		if labels, err = readLabels(labelsPath, points.Len()); err != nil {
			return err
		}
	}
	names := slices.Compact(slices.SortedFunc(slices.Values(labels), compareLabels))
	if len(names) > mostLabels {
		notify(cmd, "the plot is in one colour, since there are more than %d labels", mostLabels)
	}
	if len(names) < 2 || len(names) > mostLabels {
		names = nil
	}
	// A random order keeps one label from covering the others.
	shown := diffusion.Stream(0, 0).Perm(points.Len())[:min(points.Len(), mostLatentDots)]
	colour := func(i int) color.Color {
		if names == nil {
			return figure.Faint(figure.Colour(0), 0.6)
		}
		return figure.Faint(figure.Colour(slices.Index(names, labels[shown[i]])), 0.7)
	}
	var panels []figure.Drawer
	parts := model.Design().Space.Parts()
	for _, part := range parts[:min(len(parts), mostLatentPanels)] {
		chart, xs, ys, err := factorView(part, points.Pick(shown))
		if err != nil {
			return err
		}
		chart.Dots("", xs, ys, vg.Length(min(3, 80/math.Sqrt(float64(len(shown))))), colour)
		for k, name := range names {
			chart.Key(name, &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: figure.Colour(k), Radius: 3, Shape: draw.CircleGlyph{}}})
		}
		panels = append(panels, chart)
	}
	across := min(len(panels), 3)
	return figure.Save(path, figure.Grid(across, panels...), vg.Length(max(560, 340*across)), vg.Length(370*((len(panels)+2)/3)))
}

// compareLabels orders numbers by value, and the rest as text.
func compareLabels(a, b string) int {
	x, _ := strconv.ParseFloat(a, 64)
	y, _ := strconv.ParseFloat(b, 64)
	return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
}

func readLabels(path string, n int) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, withoutPath(err))
	}
	defer file.Close()
	table, err := pointfile.Read(file, pointfile.Options{Columns: []string{"1-"}})
	if err != nil {
		return nil, fmt.Errorf("--labels %s: %w", path, withoutPath(err))
	}
	if table.Points.Dim != 1 || table.Points.Len() != n {
		return nil, fmt.Errorf("%s has %d rows of %d numbers; --labels needs one number for each of the %d images", path, table.Points.Len(), table.Points.Dim, n)
	}
	labels := make([]string, n)
	for i, label := range table.Points.Coords {
		labels[i] = strconv.FormatFloat(label, 'g', -1, 64)
	}
	return labels, nil
}

// factorView gives an empty chart of one factor, and the points' places on it: a map of S², the angles
// of T², and for the others the two widest axes of the sphere's coordinates or of log₀.
func factorView(part space.Part, points cloud.Cloud) (chart *figure.Chart, xs, ys []float64, err error) {
	view := cloud.Cloud{Dim: part.Width()}
	for i := range points.Len() {
		view.Coords = append(view.Coords, part.Of(points.At(i))...)
	}
	xLabel, yLabel := "first principal axis", "second principal axis"
	place, equalAspect := func(x []float64) (float64, float64) { return x[0], x[1] }, false
	switch {
	case part.Kind == space.Sphere && part.Dim == 2:
		xLabel, yLabel = "longitude, degrees", "latitude, degrees"
		place = func(x []float64) (float64, float64) {
			latitude, longitude := space.LatitudeLongitude(x)
			return longitude * 180 / math.Pi, latitude * 180 / math.Pi
		}
	case part.Kind == space.Torus && part.Dim > 1:
		xLabel, yLabel = "first angle, radians", "second angle, radians"
	case part.Dim == 1 && part.Kind != space.Sphere:
		xLabel, yLabel = "coordinate", "random height"
		random := diffusion.Stream(0, 1)
		place = func(x []float64) (float64, float64) { return x[len(x)-1], random.Float64() }
	default:
		if equalAspect = true; part.Kind != space.Sphere {
			alone, _ := space.New(part.Factor)
			view, xLabel = latent.Latent{Space: alone, Family: latent.WrappedNormal}.Codes(view), xLabel+" of the tangent space at the origin"
		}
		axes, err := view.PrincipalAxes()
		if err != nil {
			return nil, nil, nil, err
		}
		place = func(x []float64) (float64, float64) {
			return floats.Dot(x, axes.Directions.At(0)), floats.Dot(x, axes.Directions.At(min(1, axes.Directions.Len()-1)))
		}
	}
	xs, ys = make([]float64, view.Len()), make([]float64, view.Len())
	for i := range xs {
		xs[i], ys[i] = place(view.At(i))
	}
	chart = figure.New(part.String(), xLabel, yLabel)
	chart.EqualAspect = equalAspect
	return chart, xs, ys, nil
}
