package view

import (
	"context"
	"fmt"

	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
)

// DefaultRows gives a globe cells of two degrees, and MostRows cells of half a degree.
const DefaultRows, MostRows = 90, 360

// A Surface is the whole of the sphere or torus, of two dimensions, that a model lives on.
type Surface struct {
	View
	// Axes names its two angles, which are in degrees.
	Axes  [2]string
	model models.Curved
}

// SurfaceOf fails for a model that lives anywhere else.
func SurfaceOf(m models.Model) (Surface, error) {
	if curved, ok := m.(models.Curved); ok && m.Schema().Curved.Space.Dim() == 2 {
		if part := m.Schema().Curved.Space.Parts()[0]; part.Dim == 2 && part.Kind == space.Torus {
			return Surface{torusView(part, 0), [2]string{"angle_1", "angle_2"}, curved}, nil
		} else if part.Dim == 2 && part.Compact() {
			return Surface{globeView(part), [2]string{"longitude", "latitude"}, curved}, nil
		}
	}
	return Surface{}, fmt.Errorf("%s is not a model of kind rdm on s2 or t2, so has no map; train one with --angles latlon, or --manifold s2 or t2", m.Info().Name)
}

// Columns is the width of a grid of square cells.
func (s Surface) Columns(rows int) int { return rows * int(s.Aspect) }

// Size suits a map of the surface with its colour bar.
func (s Surface) Size() (width, height vg.Length) { return vg.Length(160 + 300*s.Aspect), 370 }

// Sketch finds the model's density on a grid of square cells. progress may be nil.
func (s Surface) Sketch(ctx context.Context, rows int, progress func(string, float64)) (*Density, error) {
	whole, _, err := s.model.Diffusion()
	if err != nil {
		return nil, err
	}
	return s.Density(ctx, whole, rows, s.Columns(rows), progress)
}

// Table has a row for each cell of a sketch: its two angles and its log-density.
func (s Surface) Table(d *Density) (columns []string, rows cloud.Cloud) {
	rows.Dim = 3
	for cell, value := range d.Values {
		rows.Coords = append(rows.Coords, d.X[cell%len(d.X)], d.Y[cell/len(d.X)], value)
	}
	return []string{s.Axes[0], s.Axes[1], "log_density"}, rows
}
