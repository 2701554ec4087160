package schema

import (
	"errors"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

// Units relate a network's points x to the data's: data = Center + Scale·x.
type Units struct {
	Center []float64 `json:"center,omitempty"`
	Scale  float64   `json:"scale,omitempty"`
}

// Check reports whether units from a file suit so many columns.
func (u Units) Check(columns int) error {
	if len(u.Center) != columns || !(u.Scale > 0) {
		return errors.New("it needs a center for each column and a positive scale")
	}
	return nil
}

// ToData converts points from model units to the data's, in a new cloud unless the units are zero.
func (u Units) ToData(points cloud.Cloud) cloud.Cloud {
	if u.Scale == 0 {
		return points
	}
	converted := cloud.New(points.Len(), points.Dim)
	for k, v := range points.Coords {
		converted.Coords[k] = u.Center[k%points.Dim] + u.Scale*v
	}
	return converted
}

// FromData converts points from the data's units to model units, likewise.
func (u Units) FromData(points cloud.Cloud) cloud.Cloud {
	if u.Scale == 0 {
		return points
	}
	converted := cloud.New(points.Len(), points.Dim)
	for k, v := range points.Coords {
		converted.Coords[k] = (v - u.Center[k%points.Dim]) / u.Scale
	}
	return converted
}

// ShapeFromData converts a shape from the data's units to model units.
func (u Units) ShapeFromData(s shape.Shape) shape.Shape { return convertedShape{s, u} }

type convertedShape struct {
	shape.Shape
	units Units
}

func (c convertedShape) Nearest(dst, x []float64) float64 {
	distance := c.Shape.Nearest(dst, c.units.ToData(cloud.Cloud{Dim: len(x), Coords: x}).Coords)
	copy(dst, c.units.FromData(cloud.Cloud{Dim: len(dst), Coords: dst}).Coords)
	return distance / c.units.Scale
}
