package view

import "github.com/tubular/tubular/geometry/space"

// axisViews shows where a rotation takes each of the axes x, y and z, as on a map of the sky.
func axisViews(part space.Part) (views []View) {
	for axis, name := range []string{"x", "y", "z"} {
		v := wholeGlobe(1)
		v.title, v.xLabel, v.yLabel = part.String()+", the "+name+" axis", "azimuth (°)", "elevation (°)"
		v.axes[0].name, v.axes[1].name = "azimuth", "elevation"
		v.flatten = func(point []float64) (x, y float64) {
			matrix := space.RotationMatrix(part.Of(point))
			elevation, azimuth := space.LatitudeLongitude([]float64{matrix[axis], matrix[3+axis], matrix[6+axis]})
			return azimuth / degree, elevation / degree
		}
		views = append(views, v)
	}
	return views
}
