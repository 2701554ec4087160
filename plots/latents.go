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
	"github.com/tubular/tubular/plots/view"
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
		chart, err := factorChart(ctx, part, points.Pick(shown), colour)
		if err != nil {
			return tooMany, err
		}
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

// factorChart draws one factor of the points: a map of S², two angles of a torus, and for the others
// the two widest axes of the sphere's coordinates or of log₀.
func factorChart(ctx context.Context, part space.Part, points cloud.Cloud, colour func(int) color.Color) (*figure.Chart, error) {
	alone, own := part.Alone(), cloud.Cloud{Dim: part.Width()}
	for _, point := range points.Rows() {
		own.Coords = append(own.Coords, part.Of(point)...)
	}
	radius := vg.Length(min(3, 80/math.Sqrt(float64(own.Len()))))
	if (part.Spherical() && part.Dim == 2) || (part.Periodic() && part.Dim > 1) {
		return view.Of(alone, own)[0].Scatter("latents", own, radius, colour), nil
	}
	chart, random := figure.New(part.String(), "coordinate", "random height"), diffusion.Stream(0, 1)
	place := flattening(func(x []float64) (float64, float64) { return x[len(x)-1], random.Float64() })
	if part.Dim > 1 || part.Spherical() {
		chart.X.Label.Text, chart.Y.Label.Text, chart.EqualAspect = "first principal axis", "second principal axis", true
		if !part.Spherical() {
			own = latent.Latent{Space: alone, Family: latent.WrappedNormal}.Codes(own)
			chart.X.Label.Text += " of the tangent space at the origin"
		}
		along, err := principalCoordinates(ctx, own)
		if err != nil {
			return nil, err
		}
		place = func(x []float64) (float64, float64) { return along(x, 0), along(x, 1) }
	}
	xs, ys := place.all(own.Rows())
	chart.Dots("", xs, ys, radius, colour)
	return chart, nil
}
