package view

import (
	"math"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
)

// An axis is one column as a view shows it. Angles are in degrees.
type axis struct {
	name   string
	column schema.Column
	// toShown multiplies the column's values. low and high bound the result, or are one turn.
	toShown, low, high float64
	// A bearing is an angle that goes round and is no longitude.
	isAngle, periodic, isBearing bool
	// coordinates are those of the curved space that the column alone decides, or nil. radius is that of their circle.
	coordinates []int
	radius      float64
}

func (a axis) label() string {
	if a.isAngle && !strings.Contains(a.name, "°") {
		return a.name + " (°)"
	}
	return a.name
}

// isFromZero reports whether an angle is written from 0 to 360.
func (a axis) isFromZero() bool { return a.periodic && a.low == 0 }

// step is the distance between the column's values, or 0 if it has all.
func (a axis) step() float64 {
	switch {
	case a.isAngle:
		return 0
	case a.column.Type == schema.Label:
		return 1
	}
	return a.column.Step
}

// lift writes the axis's coordinates for a value.
func (a axis) lift(dst []float64, value float64) {
	switch {
	case len(a.coordinates) == 2:
		dst[0], dst[1] = a.radius*math.Cos(value*degree), a.radius*math.Sin(value*degree)
	case a.isAngle:
		dst[0] = space.Wrap(value * degree)
	default:
		dst[0] = value
	}
}

func (c Columns) axis(j int) axis {
	a := axis{name: c.Name(j), column: c.Column(j), toShown: 1, low: math.Inf(-1), high: math.Inf(1), radius: 1}
	if a.column.Low != nil {
		a.low = *a.column.Low
	}
	if a.column.High != nil {
		a.high = *a.column.High
	}
	k := slices.Index(c.curved, j)
	if k < 0 {
		return a
	}
	factor := slices.IndexFunc(c.layout.Spans, func(s space.Span) bool { return k < s.To })
	span, part, extent := c.layout.Spans[factor], c.layout.Space.Parts()[factor], c.layout.Extents[k]
	a.periodic, a.isAngle = extent.Periodic, extent.Periodic || span.Unit() != 1
	if a.isAngle && span.Unit() == 1 {
		a.toShown = 1 / degree
	}
	a.low, a.high = extent.Low, extent.High
	if a.isAngle {
		a.low, a.high = math.Round(a.low*a.toShown), math.Round(a.high*a.toShown)
	}
	switch {
	case span.Apart:
		a.coordinates = []int{part.From + k - span.From}
	case span.To-span.From == 1 && a.periodic:
		a.coordinates, a.radius = rangeOf(part.From, part.To), part.Radius()
	}
	a.isBearing = a.periodic && a.coordinates != nil
	return a
}

// pair is the view of column y against column x. The two of a place give its map, in either order.
func (c Columns) pair(x, y int) View {
	for _, p := range c.places() {
		if x == p.longitude && y == p.latitude || y == p.longitude && x == p.latitude {
			return c.placeView(p)
		}
	}
	across, up := c.axis(x), c.axis(y)
	v := View{
		xLabel: across.label(), yLabel: up.label(), axes: [2]axis{across, up}, Aspect: 1,
		Left: across.low, Right: across.high, Bottom: up.low, Top: up.high, periodic: [2]bool{across.periodic, up.periodic},
		flatten: func(row []float64) (float64, float64) { return row[x] * across.toShown, row[y] * up.toShown },
	}
	if across.coordinates == nil || up.coordinates == nil {
		return v
	}
	v.coordinates = slices.Sorted(slices.Values(slices.Concat(across.coordinates, up.coordinates)))
	xAt, yAt := slices.Index(v.coordinates, across.coordinates[0]), slices.Index(v.coordinates, up.coordinates[0])
	v.lift = func(point []float64, x, y float64) bool {
		across.lift(point[xAt:], x)
		up.lift(point[yAt:], y)
		return true
	}
	return v
}

func (c Columns) placeView(p place) View {
	v := wholeGlobe(1)
	if p.factor >= 0 {
		part := c.layout.Space.Parts()[p.factor]
		v = globeView(part)
		v.coordinates = rangeOf(part.From, part.To)
	}
	v.title, v.earth = "", true
	if c.Columns != nil {
		v.xLabel, v.yLabel = axis{name: c.Name(p.longitude), isAngle: true}.label(), axis{name: c.Name(p.latitude), isAngle: true}.label()
	}
	v.flatten = func(row []float64) (x, y float64) { return row[p.longitude], row[p.latitude] }
	return v
}
