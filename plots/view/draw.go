package view

import (
	"context"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/plots/figure"
)

// Dots draws points of the space in the colour of a series.
func (v View) Dots(name string, points cloud.Cloud, series int) *figure.Chart {
	return v.Scatter(name, points, 0.8, figure.Plain(figure.Faint(figure.Colour(series), 0.5)))
}

// Scatter draws each point i of the space as a disc of colour(i).
func (v View) Scatter(name string, points cloud.Cloud, radius vg.Length, colour func(i int) color.Color) *figure.Chart {
	chart := v.chart(name)
	xs, ys := v.flattenAll(points)
	chart.Dots("", xs, ys, radius, colour)
	v.frame(chart)
	return chart
}

// A Grid is the middles of equal cells that fill a view's box.
type Grid struct {
	X, Y []float64
	// Points are the places that lie on the space, and Cells their numbers, along the rows from the bottom up.
	Points cloud.Cloud
	Cells  []int
}

// Grid covers the view of a space that is one surface, whose points have width coordinates.
func (v View) Grid(rows, columns, width int) Grid {
	middles := func(low, high float64, n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = low + (high-low)*(float64(i)+0.5)/float64(n)
		}
		return values
	}
	g := Grid{X: middles(v.Left, v.Right, columns), Y: middles(v.Bottom, v.Top, rows), Points: cloud.Cloud{Dim: width}}
	point := make([]float64, width)
	for cell := range rows * columns {
		if v.lift(point, g.X[cell%columns], g.Y[cell/columns]) {
			g.Cells, g.Points.Coords = append(g.Cells, cell), append(g.Points.Coords, point...)
		}
	}
	return g
}

// A Density is a model's log-density on a grid, to a few hundredths of a nat.
type Density struct {
	Grid
	// Values run along the rows from the bottom up, and are −∞ off the space.
	Values []float64
	// Low and High are the range that is worth colouring.
	Low, High float64
	// Mass is the sum of the cells' densities times their areas, on a Surface.
	Mass float64
	// Blur is the deviation, in degrees, of the noise that was added to let the cells hold the mass, or 0.
	Blur float64
	View View
}

// Density maps a model on one surface. progress may be nil.
func (v View) Density(ctx context.Context, model riemann.Model, rows, columns int, progress func(string, float64)) (*Density, error) {
	d := &Density{
		Grid: v.Grid(rows, columns, model.Chart.Space.Width()), Values: slices.Repeat([]float64{math.Inf(-1)}, rows*columns),
		View: v,
	}
	logDensity, err := model.SketchLogLikelihood(ctx, d.Points, progress)
	if err != nil {
		return nil, err
	}
	for i, cell := range d.Cells {
		d.Values[cell] = logDensity[i]
	}
	// The colours span the top 10 nats; the very peak is left out, as it may be one sharp spike.
	slices.Sort(logDensity)
	d.High = stat.Quantile(0.9995, stat.Empirical, logDensity, nil)
	d.Low = min(d.High-1, max(d.High-10, logDensity[0]))
	return d, nil
}

// mapHeight and mapWidth suit a map with its colour bar.
const mapHeight = 370

func (d *Density) mapWidth() vg.Length { return vg.Length(160 + 300*d.View.Aspect) }

// Save writes the map as figure.Save does.
func (d *Density) Save(path string) error { return figure.Save(path, d.Map(), d.mapWidth(), mapHeight) }

// PNG gives the map as a file.
func (d *Density) PNG() []byte { return figure.PNG(d.Map(), d.mapWidth(), mapHeight) }

// Map draws the density beside its colour bar.
func (d *Density) Map() figure.Drawer {
	v, scale := d.View, figure.Sequential(d.Low, d.High)
	chart := v.chart("density")
	if d.Blur > 0 {
		chart.Title.Text += fmt.Sprintf(", blurred by %.2g°", d.Blur)
	}
	chart.Raster(d.Values, len(d.X), v.Left, v.Right, v.Bottom, v.Top, scale)
	v.frame(chart)
	return figure.WithColourBar(chart, scale, "log-density (nats)")
}
