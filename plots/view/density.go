package view

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
)

// A Grid is the middles of equal cells that fill a view's box.
type Grid struct {
	X, Y []float64
	// Points are the places that lie on the surface, and Cells their numbers, along the rows from the bottom up.
	Points cloud.Cloud
	Cells  []int
}

// columns is the width of a grid.
func (v View) columns(rows int) int {
	if v.globe {
		return 2 * rows
	}
	return rows
}

func middles(low, high float64, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = low + (high-low)*(float64(i)+0.5)/float64(n)
	}
	return values
}

// Grid covers the view of a surface whose points have width coordinates.
func (v View) Grid(rows, columns, width int) Grid {
	g := Grid{X: middles(v.Left, v.Right, columns), Y: middles(v.Bottom, v.Top, rows), Points: cloud.Cloud{Dim: width}}
	point := make([]float64, width)
	for cell := range rows * columns {
		if v.lift(point, g.X[cell%columns], g.Y[cell/columns]) {
			g.Cells, g.Points.Coords = append(g.Cells, cell), append(g.Points.Coords, point...)
		}
	}
	return g
}

// A Method is the way in which a density was found.
type Method string

const (
	// Likelihood is the model's own density, to a few hundredths of a nat, for a model of two dimensions.
	Likelihood Method = "likelihood"
	// ClosedForm is the marginal of a model that is only its mixture.
	ClosedForm Method = "closed-form"
	// FromSamples is a smoothed count of the model's samples.
	FromSamples Method = "samples"
)

// A Density is a log-density on a grid: for each steradian on a globe, and else for each radian of an angle and
// each unit of another column. A label has a probability.
type Density struct {
	Grid
	// Values run along the rows from the bottom up.
	Values []float64
	// Low and High are the range that is worth colouring.
	Low, High float64
	// Mass is the sum of the cells' densities times their areas.
	Mass float64
	// Blur is the deviation, in degrees, of the noise that was added to let the cells hold the mass, or 0.
	Blur   float64
	Method Method
	// Samples is the number that an estimate is made from, or 0.
	Samples int
	View    View
	// given says in words what the conditions are, and isMarginal that the model has other columns.
	given      string
	isMarginal bool
}

// offSurface is the log-density outside a Poincaré disc. Its exponential is 0, and unlike −∞, JSON can hold it.
const offSurface = -1000

func (v View) newDensity(g Grid) *Density {
	return &Density{Grid: g, Values: slices.Repeat([]float64{offSurface}, len(g.X)*len(g.Y)), View: v}
}

// area is that of a cell in a row, in the units that the density is against.
func (d *Density) area(row int) float64 {
	v := d.View
	area := (v.Right - v.Left) / float64(len(d.X)) * (v.Top - v.Bottom) / float64(len(d.Y)) * v.parallel(d.Y[row])
	for _, a := range v.axes {
		if a.isAngle {
			area *= degree
		}
	}
	return area
}

// summarise sets the mass and the range of colours.
func (d *Density) summarise() {
	// The colours span at most the top 10 nats. The very peak is left out, as it may be one sharp spike.
	const colouredNats, colouredShare = 10, 0.9995
	d.Mass = 0
	for cell, value := range d.Values {
		d.Mass += math.Exp(value) * d.area(cell/len(d.X))
	}
	sorted := slices.Sorted(slices.Values(d.Values))
	d.High = stat.Quantile(colouredShare, stat.Empirical, sorted, nil)
	d.Low = min(d.High-1, max(d.High-colouredNats, sorted[0]))
}

// Axis gives the name that a table has for axis 0 or 1, and its labels, if it has any.
func (d *Density) Axis(number int) (name string, labels []string) {
	return d.View.axes[number].name, d.View.axes[number].column.Labels
}

// Table has a row for each cell: its middle and its log-density. forms is nil unless an axis has labels or dates.
func (d *Density) Table() (columns []string, forms []pointfile.Form, rows cloud.Cloud) {
	rows.Dim = 3
	for cell, value := range d.Values {
		rows.Coords = append(rows.Coords, d.X[cell%len(d.X)], d.Y[cell/len(d.X)], value)
	}
	types := slices.Repeat([]schema.Column{{Type: schema.Number}}, rows.Dim)
	for k, a := range d.View.axes {
		columns = append(columns, a.name)
		if a.column.Type == schema.Label || a.column.Type == schema.Time {
			types[k] = a.column
			forms = schema.Schema{Dimension: rows.Dim, Types: types}.Forms()
		}
	}
	return append(columns, "log_density"), forms, rows
}
