package models

import (
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

// Units relate a network's points x to the data's: data = Center + Scale·x.
type Units struct {
	Center []float64 `json:"center,omitempty"`
	Scale  float64   `json:"scale,omitempty"`
}

// ToData converts points from model units to the data's, in a new cloud.
func (u Units) ToData(points cloud.Cloud) cloud.Cloud {
	converted := cloud.New(points.Len(), points.Dim)
	for k, v := range points.Coords {
		converted.Coords[k] = u.Center[k%points.Dim] + u.Scale*v
	}
	return converted
}

// FromData converts points from the data's units to model units, in a new cloud.
func (u Units) FromData(points cloud.Cloud) cloud.Cloud {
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
