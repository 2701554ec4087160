package main

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/figure"
)

const degree = math.Pi / 180

// A view lays two of a factor's dimensions out on a box of the plane.
type view struct {
	title, xLabel, yLabel    string
	left, right, bottom, top float64
	// aspect is the box's width over its height on the page.
	aspect float64
	// tick is the spacing of the axes' marks, or 0 to leave it to the plot.
	tick float64
	disc bool
	// flatten takes a point of the whole space to the box.
	flatten func(point []float64) (x, y float64)
	// lift is flatten's inverse where the space is one surface, and reports whether there is such a point.
	lift func(point []float64, x, y float64) bool
}

// viewsOf lists the views of a space. The points set the boxes of flat factors and of maps.
func viewsOf(s space.Space, points cloud.Cloud) (views []view) {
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
	return views
}

func torusView(part space.Part, first int) view {
	return view{
		title: part.String(), xLabel: fmt.Sprintf("angle %d (°)", first+1), yLabel: fmt.Sprintf("angle %d (°)", first+2),
		left: -180, right: 180, bottom: -180, top: 180, aspect: 1, tick: 60,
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

func globeView(part space.Part) view {
	there, back := remodel(part.Factor, space.Sphere)
	return view{
		title: part.String(), xLabel: "longitude (°)", yLabel: "latitude (°)",
		left: -180, right: 180, bottom: -90, top: 90, aspect: 2, tick: 45,
		flatten: func(point []float64) (x, y float64) {
			latitude, longitude := space.LatitudeLongitude(there(part.Of(point)))
			return longitude / degree, latitude / degree
		},
		lift: func(point []float64, x, y float64) bool {
			place := make([]float64, 3)
			space.Place(place, y*degree, x*degree, part.Radius())
			copy(point, back(place))
			return true
		},
	}
}

func discView(part space.Part) view {
	there, back := remodel(part.Factor, space.PoincareBall)
	radius := part.Radius()
	return view{
		title: part.String() + ", Poincaré disc", left: -radius, right: radius, bottom: -radius, top: radius, aspect: 1, disc: true,
		flatten: func(point []float64) (x, y float64) { inBall := there(part.Of(point)); return inBall[0], inBall[1] },
		lift: func(point []float64, x, y float64) bool {
			copy(point, back([]float64{x, y}))
			return math.Hypot(x, y) < radius
		},
	}
}

func planeView(part space.Part, points cloud.Cloud) view {
	v := view{
		title: part.String(), xLabel: "coordinate 1", yLabel: "coordinate 2", aspect: 1,
		flatten: func(point []float64) (x, y float64) { return part.Of(point)[0], part.Of(point)[1] },
		lift:    func(point []float64, x, y float64) bool { point[0], point[1] = x, y; return true },
	}
	return v.around(points)
}

// around is the view with a box that holds the points and a margin.
func (v view) around(points cloud.Cloud) view {
	xs, ys := v.flattenAll(points)
	span := func(values []float64) (low, high float64) {
		low, high = floats.Min(values), floats.Max(values)
		margin := max((high-low)/10, 1e-9)
		return low - margin, high + margin
	}
	v.left, v.right = span(xs)
	v.bottom, v.top = span(ys)
	return v
}

// closeUp narrows a map of the globe to the points' region, if that is small.
func (v view) closeUp(points cloud.Cloud) view {
	const least, most = 1e-4, 30 // degrees from the middle to the top
	box := v.around(points)
	half := max(box.top-box.bottom, (box.right-box.left)/v.aspect) / 2
	if half < least || half > most {
		return v
	}
	x := min(max((box.left+box.right)/2, v.left+v.aspect*half), v.right-v.aspect*half)
	y := min(max((box.bottom+box.top)/2, v.bottom+half), v.top-half)
	v.left, v.right, v.bottom, v.top, v.tick = x-v.aspect*half, x+v.aspect*half, y-half, y+half, 0
	return v
}

func (v view) flattenAll(points cloud.Cloud) (xs, ys []float64) {
	xs, ys = make([]float64, points.Len()), make([]float64, points.Len())
	for i := range xs {
		xs[i], ys[i] = v.flatten(points.At(i))
	}
	return xs, ys
}

func (v view) chart(name string) *figure.Chart {
	return figure.New(name+" on "+v.title, v.xLabel, v.yLabel)
}

// frame fits a chart that has been drawn on to the view's box.
func (v view) frame(chart *figure.Chart) {
	if v.disc {
		xs, ys := make([]float64, 200), make([]float64, 200)
		for i, angle := range floats.Span(make([]float64, len(xs)), 0, 2*math.Pi) {
			xs[i], ys[i] = v.right*math.Cos(angle), v.top*math.Sin(angle)
		}
		chart.Line("", xs, ys, figure.Solid(figure.Grey))
	}
	chart.X.Min, chart.X.Max, chart.Y.Min, chart.Y.Max = v.left, v.right, v.bottom, v.top
	chart.EqualAspect = v.disc || v.aspect > 1
	if v.tick > 0 {
		chart.X.Tick.Marker, chart.Y.Tick.Marker = v.ticks(v.left, v.right), v.ticks(v.bottom, v.top)
	}
}

func (v view) ticks(low, high float64) (ticks plot.ConstantTicks) {
	for value := low; value <= high; value += v.tick {
		ticks = append(ticks, plot.Tick{Value: value, Label: fmt.Sprint(value)})
	}
	return ticks
}
