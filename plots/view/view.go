// Package view lays the factors of a curved space out on the plane, as maps, discs and boxes, and draws
// points and densities there.
package view

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/plots/figure"
)

const degree, mostViews = math.Pi / 180, 4

// A View lays two of a factor's dimensions out on a box of the plane.
type View struct {
	title, xLabel, yLabel    string
	Left, Right, Bottom, Top float64
	// Aspect is the box's width over its height on the page.
	Aspect float64
	// tick is the spacing of the axes' marks, or 0 to leave it to the plot.
	tick float64
	disc bool
	// periodic says which axes are angles that go once round.
	periodic [2]bool
	// flatten takes a point of the whole space to the box.
	flatten func(point []float64) (x, y float64)
	// lift is flatten's inverse where the space is one surface, and reports whether there is such a point.
	lift func(point []float64, x, y float64) bool
}

// Of lists the first few views of a space. The points, bar outliers, set the boxes of all but discs.
func Of(s space.Space, points cloud.Cloud) (views []View) {
	for _, part := range s.Parts() {
		switch {
		case part.Dim < 2:
		case part.Periodic():
			for i := 0; i < part.Dim; i += 2 {
				views = append(views, torusView(part, min(i, part.Dim-2)).closeUp(points))
			}
		case part.Antipodal():
			views = append(views, axisViews(part, points)...)
		case isGlobe(part):
			views = append(views, globeView(part).closeUp(points))
		case part.Curvature < 0:
			views = append(views, discView(part))
		default:
			views = append(views, planeView(part, points))
		}
	}
	return views[:min(len(views), mostViews)]
}

func isGlobe(part space.Part) bool {
	return part.Dim == 2 && part.Alone().Standard().Parts()[0].Spherical()
}

func torusView(part space.Part, first int) View {
	return View{
		title: part.String(), xLabel: fmt.Sprintf("angle %d (°)", first+1), yLabel: fmt.Sprintf("angle %d (°)", first+2),
		Left: -180, Right: 180, Bottom: -180, Top: 180, Aspect: 1, tick: 60, periodic: [2]bool{true, true},
		flatten: func(point []float64) (x, y float64) {
			return part.Of(point)[first] / degree, part.Of(point)[first+1] / degree
		},
		lift: func(point []float64, x, y float64) bool {
			point[0], point[1] = space.Wrap(x*degree), space.Wrap(y*degree)
			return true
		},
	}
}

// remodel returns the maps between a factor and the same space in another kind's coordinates.
func remodel(from space.Factor, kind space.Kind) (there, back func(x []float64) []float64) {
	own, _ := space.New(from) // both are valid, since the factor is
	other, _ := space.New(space.Factor{Kind: kind, Dim: from.Dim, Curvature: from.Curvature})
	convert := func(source, target space.Space) func([]float64) []float64 {
		return func(x []float64) []float64 {
			v, y := make([]float64, from.Dim), make([]float64, target.Width())
			source.LogOrigin(v, x)
			target.ExpOrigin(y, v)
			return y
		}
	}
	return convert(own, other), convert(other, own)
}

func globeView(part space.Part) View {
	there, back := remodel(part.Factor, space.Sphere)
	return View{
		title: part.String(), xLabel: "longitude (°)", yLabel: "latitude (°)",
		Left: -180, Right: 180, Bottom: -90, Top: 90, Aspect: 2, tick: 45, periodic: [2]bool{true, false},
		flatten: func(point []float64) (x, y float64) {
			latitude, longitude := space.LatitudeLongitude(there(part.Of(point)))
			return longitude / degree, latitude / degree
		},
		lift: func(point []float64, x, y float64) bool {
			place := make([]float64, 3)
			space.FromLatitudeLongitude(place, y*degree, x*degree, part.Radius())
			copy(point, back(place))
			return true
		},
	}
}

func discView(part space.Part) View {
	there, back := remodel(part.Factor, space.PoincareBall)
	radius := part.Radius()
	return View{
		title: part.String() + ", Poincaré disc", Left: -radius, Right: radius, Bottom: -radius, Top: radius, Aspect: 1, disc: true,
		flatten: func(point []float64) (x, y float64) { inBall := there(part.Of(point)); return inBall[0], inBall[1] },
		lift: func(point []float64, x, y float64) bool {
			copy(point, back([]float64{x, y}))
			return math.Hypot(x, y) < radius
		},
	}
}

func planeView(part space.Part, points cloud.Cloud) View {
	v := View{
		title: part.String(), xLabel: "coordinate 1", yLabel: "coordinate 2", Aspect: 1,
		flatten: func(point []float64) (x, y float64) { return part.Of(point)[0], part.Of(point)[1] },
		lift:    func(point []float64, x, y float64) bool { point[0], point[1] = x, y; return true },
	}
	return v.around(points, anyBox)
}

func (v View) flattenAll(points cloud.Cloud) (xs, ys []float64) {
	xs, ys = make([]float64, points.Len()), make([]float64, points.Len())
	for i := range xs {
		xs[i], ys[i] = v.flatten(points.At(i))
		if v.periodic[0] {
			xs[i] = turnedTo(xs[i], v.Left)
		}
		if v.periodic[1] {
			ys[i] = turnedTo(ys[i], v.Bottom)
		}
	}
	return xs, ys
}

func (v View) chart(name string) *figure.Chart {
	return figure.New(name+" on "+v.title, v.xLabel, v.yLabel)
}

// frame fits a chart that has been drawn on to the view's box.
func (v View) frame(chart *figure.Chart) {
	if v.disc {
		xs, ys := make([]float64, 200), make([]float64, 200)
		for i, angle := range floats.Span(make([]float64, len(xs)), 0, 2*math.Pi) {
			xs[i], ys[i] = v.Right*math.Cos(angle), v.Top*math.Sin(angle)
		}
		chart.Line("", xs, ys, figure.Solid(figure.Grey))
	}
	chart.X.Min, chart.X.Max, chart.Y.Min, chart.Y.Max = v.Left, v.Right, v.Bottom, v.Top
	chart.EqualAspect = v.disc || v.Aspect > 1 && v.tick > 0
	if v.tick > 0 {
		chart.X.Tick.Marker, chart.Y.Tick.Marker = v.ticks(v.Left, v.Right), v.ticks(v.Bottom, v.Top)
	}
}

func (v View) ticks(low, high float64) (ticks plot.ConstantTicks) {
	for value := low; value <= high; value += v.tick {
		ticks = append(ticks, plot.Tick{Value: value, Label: fmt.Sprint(value)})
	}
	return ticks
}
