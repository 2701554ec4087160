package view

import (
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

// axisViews shows where a rotation takes each of the axes x, y and z, as on a map of the sky.
func axisViews(part space.Part, points cloud.Cloud) (views []View) {
	for axis, name := range []string{"x", "y", "z"} {
		v := View{
			title: part.String() + ", the " + name + " axis", xLabel: "azimuth (°)", yLabel: "elevation (°)",
			Left: -180, Right: 180, Bottom: -90, Top: 90, Aspect: 2, tick: 45, periodic: [2]bool{true, false},
			flatten: func(point []float64) (x, y float64) {
				matrix := space.RotationMatrix(part.Of(point))
				elevation, azimuth := space.LatitudeLongitude([]float64{matrix[axis], matrix[3+axis], matrix[6+axis]})
				return azimuth / degree, elevation / degree
			},
		}
		views = append(views, v.closeUp(points))
	}
	return views
}
