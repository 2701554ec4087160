package view

import (
	"fmt"
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
)

const degree, mostViews = math.Pi / 180, 4

// A View lays two columns, or two of a factor's dimensions, out on a box of the plane.
type View struct {
	title, xLabel, yLabel    string
	Left, Right, Bottom, Top float64
	// Aspect is the box's width over its height on the page.
	Aspect float64
	// axes has the names that a table of the view takes, and what is known of its columns.
	axes [2]axis
	disc bool
	// A globe has longitude across and latitude up. earth says that it has coasts.
	// radius is that of a globe or a disc.
	globe, earth bool
	radius       float64
	// fixed says that the box is not to follow the points.
	fixed bool
	// coordinates are those of the model's curved space that the view shows, where their marginal has a closed form.
	coordinates []int
	// periodic says which axes are angles that go once round.
	periodic [2]bool
	// flatten takes a point of the whole space, or a row, to the box.
	flatten func(point []float64) (x, y float64)
	// lift takes the box to the surface that it shows, and reports whether there is such a point.
	lift func(point []float64, x, y float64) bool
}

// Of lists the first few views of a space. The points, bar outliers, set the boxes of all but discs.
func Of(s space.Space, points cloud.Cloud) (views []View) {
	for _, part := range s.Parts() {
		own := whole(part)
		if own == nil && part.Dim > 1 {
			own = []View{planeView(part)}
		}
		for _, v := range own[:min(len(own), mostViews-len(views))] {
			views = append(views, v.Frame(points))
		}
	}
	return views
}

// whole lists the views of a factor that has a picture of its own.
func whole(part space.Part) (views []View) {
	switch {
	case part.Dim < 2:
	case part.Periodic():
		for i := 0; i < part.Dim; i += 2 {
			views = append(views, torusView(part, min(i, part.Dim-2)))
		}
	case part.Antipodal():
		views = axisViews(part)
	case isGlobe(part):
		views = append(views, globeView(part))
	case part.Curvature < 0:
		views = append(views, discView(part))
	}
	return views
}

func isGlobe(part space.Part) bool {
	return part.Dim == 2 && part.Alone().Standard().Parts()[0].Spherical()
}

func torusView(part space.Part, first int) View {
	return View{
		title: part.String(), xLabel: fmt.Sprintf("angle %d (°)", first+1), yLabel: fmt.Sprintf("angle %d (°)", first+2),
		Left: -180, Right: 180, Bottom: -180, Top: 180, Aspect: 1, periodic: [2]bool{true, true},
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

// placeAxes name the axes of a globe in a table.
var placeAxes = [2]string{"longitude", "latitude"}

func wholeGlobe(radius float64) View {
	return View{
		xLabel: "longitude (°)", yLabel: "latitude (°)", globe: true, radius: radius,
		axes: [2]axis{{name: placeAxes[0], isAngle: true}, {name: placeAxes[1], isAngle: true}},
		Left: -180, Right: 180, Bottom: -90, Top: 90, Aspect: 2, periodic: [2]bool{true, false},
	}
}

func globeView(part space.Part) View {
	there, back := remodel(part.Factor, space.Sphere)
	v := wholeGlobe(part.Radius())
	v.title = part.String()
	v.flatten = func(point []float64) (x, y float64) {
		latitude, longitude := space.LatitudeLongitude(there(part.Of(point)))
		return longitude / degree, latitude / degree
	}
	v.lift = func(point []float64, x, y float64) bool {
		place := make([]float64, 3)
		space.FromLatitudeLongitude(place, y*degree, x*degree, part.Radius())
		copy(point, back(place))
		return true
	}
	return v
}

func discView(part space.Part) View {
	there, back := remodel(part.Factor, space.PoincareBall)
	radius := part.Radius()
	return View{
		title: part.String() + ", Poincaré disc", Left: -radius, Right: radius, Bottom: -radius, Top: radius, Aspect: 1,
		disc: true, radius: radius, fixed: true, axes: [2]axis{{name: "disc_x"}, {name: "disc_y"}},
		flatten: func(point []float64) (x, y float64) { inBall := there(part.Of(point)); return inBall[0], inBall[1] },
		lift: func(point []float64, x, y float64) bool {
			copy(point, back([]float64{x, y}))
			return math.Hypot(x, y) < radius
		},
	}
}

func planeView(part space.Part) View {
	far := math.Inf(1)
	return View{
		title: part.String(), xLabel: "coordinate 1", yLabel: "coordinate 2",
		Left: -far, Right: far, Bottom: -far, Top: far, Aspect: 1,
		flatten: func(point []float64) (x, y float64) { return part.Of(point)[0], part.Of(point)[1] },
		lift:    func(point []float64, x, y float64) bool { point[0], point[1] = x, y; return true },
	}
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

// SurfaceOf is the whole view of the sphere or torus, of two dimensions, that a model lives on.
// It fails for a model that lives anywhere else.
func SurfaceOf(m models.Model) (View, error) {
	if units := models.BodyOf(m).Schema().Curved; units != nil && units.Space.Dim() == 2 {
		views := whole(units.Space.Parts()[0])
		if len(views) == 1 && views[0].periodic[0] {
			return views[0], nil
		}
	}
	return View{}, fmt.Errorf("%s is not a model of kind rdm on s2 or t2", m.Info().Name)
}
