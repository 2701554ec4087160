package plots

import (
	"cmp"
	"context"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/plots/figure"
)

// MostLabels is the number of labels that a plot can tell apart.
const MostLabels = 30

const mostLatentDots, mostLatentPanels = 5000, 6

// Latents draws a panel for each of a space's first factors, with the points coloured by their labels,
// if they have any. It reports whether there were too many labels for that.
func Latents(ctx context.Context, path string, s space.Space, points cloud.Cloud, labels []string) (tooMany bool, err error) {
	names := slices.Compact(slices.SortedFunc(slices.Values(labels), compareLabels))
	tooMany = len(names) > MostLabels
	if len(names) < 2 || tooMany {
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
	parts := s.Parts()
	for _, part := range parts[:min(len(parts), mostLatentPanels)] {
		chart, xs, ys, err := factorView(ctx, part, points.Pick(shown))
		if err != nil {
			return tooMany, err
		}
		chart.Dots("", xs, ys, vg.Length(min(3, 80/math.Sqrt(float64(len(shown))))), colour)
		for k, name := range names {
			chart.Key(name, &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: figure.Colour(k), Radius: 3, Shape: draw.CircleGlyph{}}})
		}
		panels = append(panels, chart)
	}
	across := min(len(panels), 3)
	return tooMany, figure.Save(path, figure.Grid(across, panels...), vg.Length(max(560, 340*across)), vg.Length(370*((len(panels)+2)/3)))
}

// compareLabels orders numbers by value, and the rest as text.
func compareLabels(a, b string) int {
	x, _ := strconv.ParseFloat(a, 64)
	y, _ := strconv.ParseFloat(b, 64)
	return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
}

// factorView gives an empty chart of one factor, and the points' places on it: a map of S², the angles
// of T², and for the others the two widest axes of the sphere's coordinates or of log₀.
func factorView(ctx context.Context, part space.Part, points cloud.Cloud) (chart *figure.Chart, xs, ys []float64, err error) {
	view := cloud.Cloud{Dim: part.Width()}
	for i := range points.Len() {
		view.Coords = append(view.Coords, part.Of(points.At(i))...)
	}
	xLabel, yLabel := "first principal axis", "second principal axis"
	place, equalAspect := flattening(func(x []float64) (float64, float64) { return x[0], x[1] }), false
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
		equalAspect = true
		if part.Kind != space.Sphere {
			alone, _ := space.New(part.Factor)
			view, xLabel = latent.Latent{Space: alone, Family: latent.WrappedNormal}.Codes(view), xLabel+" of the tangent space at the origin"
		}
		along, err := principalCoordinates(ctx, view)
		if err != nil {
			return nil, nil, nil, err
		}
		place = func(x []float64) (float64, float64) { return along(x, 0), along(x, 1) }
	}
	xs, ys = place.all(view.Rows())
	chart = figure.New(part.String(), xLabel, yLabel)
	chart.EqualAspect = equalAspect
	return chart, xs, ys, nil
}
