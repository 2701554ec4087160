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
	"github.com/tubular/tubular/internal/figure"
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
	// flatten takes a point of the whole space to the box.
	flatten func(point []float64) (x, y float64)
	// lift is flatten's inverse where the space is one surface, and reports whether there is such a point.
	lift func(point []float64, x, y float64) bool
}

// Of lists the first few views of a space. The points set the boxes of flat factors and of maps.
func Of(s space.Space, points cloud.Cloud) (views []View) {
	for _, part := range s.Parts() {
		switch {
		case part.Dim < 2:
		case part.Kind == space.Torus:
			for i := 0; i < part.Dim; i += 2 {
				views = append(views, torusView(part, min(i, part.Dim-2)))
			}
		case part.Curvature > 0 && part.Dim == 2:
			views = append(views, globeView(part).closeUp(points))
		case part.Curvature < 0:
			views = append(views, discView(part))
		default:
			views = append(views, planeView(part, points))
		}
	}
	return views[:min(len(views), mostViews)]
}

func torusView(part space.Part, first int) View {
	return View{
		title: part.String(), xLabel: fmt.Sprintf("angle %d (°)", first+1), yLabel: fmt.Sprintf("angle %d (°)", first+2),
		Left: -180, Right: 180, Bottom: -180, Top: 180, Aspect: 1, tick: 60,
		flatten: func(point []float64) (x, y float64) {
			return part.Of(point)[first] / degree, part.Of(point)[first+1] / degree
		},
		lift: func(point []float64, x, y float64) bool { point[0], point[1] = x*degree, y*degree; return true },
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
		Left: -180, Right: 180, Bottom: -90, Top: 90, Aspect: 2, tick: 45,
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
	return v.around(points)
}

// around is the view with a box that holds the points and a margin.
func (v View) around(points cloud.Cloud) View {
	xs, ys := v.flattenAll(points)
	span := func(values []float64) (low, high float64) {
		low, high = floats.Min(values), floats.Max(values)
		margin := max((high-low)/10, 1e-9)
		return low - margin, high + margin
	}
	v.Left, v.Right = span(xs)
	v.Bottom, v.Top = span(ys)
	return v
}

// closeUp narrows a map of the globe to the points' region, if that is small.
func (v View) closeUp(points cloud.Cloud) View {
	const least, most = 1e-4, 30 // degrees from the middle to the top
	box := v.around(points)
	half := max(box.Top-box.Bottom, (box.Right-box.Left)/v.Aspect) / 2
	if half < least || half > most {
		return v
	}
	x := min(max((box.Left+box.Right)/2, v.Left+v.Aspect*half), v.Right-v.Aspect*half)
	y := min(max((box.Bottom+box.Top)/2, v.Bottom+half), v.Top-half)
	v.Left, v.Right, v.Bottom, v.Top, v.tick = x-v.Aspect*half, x+v.Aspect*half, y-half, y+half, 0
	return v
}

func (v View) flattenAll(points cloud.Cloud) (xs, ys []float64) {
	xs, ys = make([]float64, points.Len()), make([]float64, points.Len())
	for i := range xs {
		xs[i], ys[i] = v.flatten(points.At(i))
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
	chart.EqualAspect = v.disc || v.Aspect > 1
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
