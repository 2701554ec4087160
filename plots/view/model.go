package view

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
)

// DefaultRows gives a whole globe cells of two degrees, and MostRows cells of half a degree.
const DefaultRows, MostRows = 90, 360

// A Surface is the sphere or torus, of two dimensions, that a model lives on.
type Surface struct {
	View
	// Axes names its two angles, which are in degrees.
	Axes   [2]string
	radius float64
	model  models.Curved
}

// SurfaceOf fails for a model that lives anywhere else.
func SurfaceOf(m models.Model) (Surface, error) {
	if curved, ok := models.BodyOf(m).(models.Curved); ok {
		surface, mapped := surfaceOn(curved.Schema().Curved.Space)
		if mapped {
			surface.model = curved
			return surface, nil
		}
	}
	return Surface{}, fmt.Errorf("%s is not a model of kind rdm on s2 or t2, so has no map; "+
		"train one with --angles latlon, or --manifold s2 or t2", m.Info().Name)
}

func surfaceOn(s space.Space) (Surface, bool) {
	switch part := s.Parts()[0]; {
	case s.Dim() != 2 || part.Dim != 2:
	case part.Periodic():
		return Surface{View: torusView(part, 0), Axes: [2]string{"angle_1", "angle_2"}, radius: 1}, true
	case isGlobe(part):
		return Surface{View: globeView(part), Axes: [2]string{"longitude", "latitude"}, radius: part.Radius()}, true
	}
	return Surface{}, false
}

// Columns is the width of a grid.
func (s Surface) Columns(rows int) int { return rows * int(s.Aspect) }

const (
	// framingSamples of the mixture find a share of its mass to within 0.1%.
	framingSamples = 16384
	// The cells resolve a density if the mixture's sum misses the mass in their box by less than massTolerance,
	// and the sketch's by less than its own error in nats.
	massTolerance, sketchError = 0.02, 0.04
	// cellBlur is the deviation, in cells, at which any density's values on a grid sum to within 0.4% of its mass.
	cellBlur = 0.6
)

// Sketch finds the model's density at the middles of a grid that frames its mass. Where detail falls between
// those, so that they miss the mass, it gives the density blurred to the size of a cell. progress may be nil.
func (s Surface) Sketch(ctx context.Context, rows int, progress func(string, float64)) (*Density, error) {
	whole, mixtureOnly, err := s.model.Diffusion()
	if err != nil {
		return nil, err
	}
	mixture, chart := mixtureOnly.Field.(*riemann.Mixture), whole.Chart
	samples := chart.FromStandard(mixture.Sample(diffusion.Streams(0, 0, framingSamples), 0))
	v := s.closeUp(samples)

	// The mixture has a closed form, and shows at little cost where sharp values have no hope.
	grid := v.Grid(rows, s.Columns(rows), samples.Dim)
	standard, logDensity := chart.ToStandard(grid.Points)
	floats.Add(logDensity, mixture.LogDensity(standard))
	if math.Abs(s.mass(grid, logDensity)-v.share(samples)) < massTolerance {
		d, err := v.Density(ctx, whole, rows, s.Columns(rows), progress)
		if err != nil {
			return nil, err
		}
		if math.Abs(s.scale(d, v.share(samples))) < sketchError {
			return d, nil
		}
	}

	if s.periodic[1] {
		v = s.around(samples, squareTorusBox) // noise is as wide on one angle as on the other
	}
	widest := s.parallel(min(max(0, v.Bottom), v.Top)) * (v.Right - v.Left) / float64(s.Columns(rows))
	blur := cellBlur * max(widest, (v.Top-v.Bottom)/float64(rows))
	d, err := v.Density(ctx, whole.Blurred(blur*blur*degree*degree), rows, s.Columns(rows), progress)
	if err != nil {
		return nil, err
	}
	// What is still amiss comes from the wedges round a pole, or from a grid so coarse that the blur leaves its box.
	s.scale(d, v.share(samples))
	d.Blur = blur
	return d, nil
}

// scale gives the cells a mass, and returns the nats that this adds to each.
func (s Surface) scale(d *Density, mass float64) (shift float64) {
	shift = math.Log(mass / s.mass(d.Grid, d.Values))
	floats.AddConst(shift, d.Values)
	d.Low, d.High, d.Mass = d.Low+shift, d.High+shift, mass
	return shift
}

// parallel is the length of a unit of the first angle at a value of the second.
func (s Surface) parallel(y float64) float64 {
	if s.periodic[1] {
		return 1
	}
	return math.Cos(y * degree)
}

// mass sums the cells' densities times their areas.
func (s Surface) mass(g Grid, logDensity []float64) (mass float64) {
	area := (g.X[1] - g.X[0]) * (g.Y[1] - g.Y[0]) * degree * degree * s.radius * s.radius
	for cell, value := range logDensity {
		mass += math.Exp(value) * area * s.parallel(g.Y[cell/len(g.X)])
	}
	return mass
}

// Table has a row for each cell of a sketch: its two angles and its log-density.
func (s Surface) Table(d *Density) (columns []string, rows cloud.Cloud) {
	rows.Dim = 3
	for cell, value := range d.Values {
		rows.Coords = append(rows.Coords, d.X[cell%len(d.X)], d.Y[cell/len(d.X)], value)
	}
	return []string{s.Axes[0], s.Axes[1], "log_density"}, rows
}
