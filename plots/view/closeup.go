package view

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
)

const (
	// A box leaves out this share of the points along each axis, so that outliers do not set it.
	// It leaves out the second share instead if it would then hold less than leastFramed of them.
	usualTrim, leastTrim, leastFramed = 0.012, 0.004, 0.985
	// margin is the room on each side, as a share of the points' extent.
	margin = 0.3
	// A close-up that would take more than this share of the whole height shows the whole.
	mostCloseUp = 2. / 3
	// leastSpan, in degrees, is about a metre on the globe.
	leastSpan = 1e-5
)

// A span is a range of an axis.
type span struct{ middle, length float64 }

// spanOf is the shortest range that holds all but a share of the values, with a margin. Angles, in
// degrees, may run on past 180.
func spanOf(values []float64, trim float64, periodic bool) span {
	values = slices.Sorted(slices.Values(values))
	n := len(values)
	left := int(trim * float64(n))
	if n >= 20 {
		left = max(left, 1)
	}
	starts := left + 1
	if periodic {
		starts = n
		for _, value := range values[:n] {
			values = append(values, value+360)
		}
	}
	best := span{length: math.Inf(1)}
	for i, low := range values[:starts] {
		high := values[i+n-1-left]
		if high-low < best.length {
			best = span{(low + high) / 2, high - low}
		}
	}
	best.length *= 1 + 2*margin
	return best
}

// Frame is the view with a box that holds nearly all the points, unless its box is fixed.
func (v View) Frame(points cloud.Cloud) View {
	switch {
	case v.fixed:
		return v
	case v.globe:
		return v.around(points, globeBox).shaped()
	}
	return v.around(points, v.anyBox).shaped()
}

// around is the view with a box, of the given shape, that holds nearly all the points. It must not have a frame yet.
func (v View) around(points cloud.Cloud, shape func(x, y span) (span, span)) (framed View) {
	xs, ys := v.flattenAll(points)
	xs, ys = slices.DeleteFunc(xs, math.IsNaN), slices.DeleteFunc(ys, math.IsNaN)
	if len(xs) == 0 || len(ys) == 0 {
		xs, ys = []float64{0}, []float64{0}
	}
	for _, trim := range []float64{usualTrim, leastTrim} {
		x, y := shape(spanOf(xs, trim, v.periodic[0]), spanOf(ys, trim, v.periodic[1]))
		framed = v
		framed.Left, framed.Right = x.ends(v.periodic[0], v.Left, v.Right)
		framed.Bottom, framed.Top = y.ends(v.periodic[1], v.Bottom, v.Top)
		framed.Left, framed.Right = v.axes[0].fitted(framed.Left, framed.Right, xs)
		framed.Bottom, framed.Top = v.axes[1].fitted(framed.Bottom, framed.Top, ys)
		if framed.share(points) >= leastFramed {
			break
		}
	}
	return framed
}

// ends keeps a span between two bounds. Those of an angle are one turn, within which it only has to start.
func (s span) ends(periodic bool, least, most float64) (low, high float64) {
	low = s.middle - s.length/2
	switch {
	case !periodic:
		return max(low, least), min(low+s.length, most)
	case s.length >= 360:
		return least, most
	}
	low = turnedTo(low, least)
	return low, low + s.length
}

// fitted has a range show every label, and start at 0 where the values hardly go below, as with a speed.
// A rounded column's range ends halfway between two of its values.
func (a axis) fitted(low, high float64, values []float64) (float64, float64) {
	if a.column.Type == schema.Label {
		return -0.5, float64(len(a.column.Labels)) - 0.5
	}
	negative := floats.Count(func(value float64) bool { return value < 0 }, values)
	if a.column.Type == schema.Number && !a.isAngle && float64(negative) <= leastTrim*float64(len(values)) {
		low = max(low, 0)
	}
	if step := a.step(); step > 0 {
		return (math.Round(low/step) - 0.5) * step, (math.Round(high/step) + 0.5) * step
	}
	return low, high
}

// turnedTo is the same angle within the turn that starts at low.
func turnedTo(angle, low float64) float64 { return angle - 360*math.Floor((angle-low)/360) }

func (v View) holds(x, y float64) bool {
	return x >= v.Left && x <= v.Right && y >= v.Bottom && y <= v.Top
}

// share is that of the points which lie in the box.
func (v View) share(points cloud.Cloud) float64 {
	xs, ys := v.flattenAll(points)
	inside := 0
	for i, x := range xs {
		if v.holds(x, ys[i]) {
			inside++
		}
	}
	return float64(inside) / float64(len(xs))
}

// anyBox gives each axis its own range, or a whole turn.
func (v View) anyBox(x, y span) (span, span) {
	fit := func(s span, periodic bool) span {
		switch {
		case periodic && s.length > mostCloseUp*360:
			return span{0, 360}
		case periodic:
			return span{s.middle, max(s.length, leastSpan)}
		case s.length == 0:
			return span{s.middle, max(math.Abs(s.middle), 1)}
		}
		return s
	}
	return fit(x, v.periodic[0]), fit(y, v.periodic[1])
}

func (v View) squareBox(x, y span) (span, span) {
	side := max(x.length, y.length)
	return v.anyBox(span{x.middle, side}, span{y.middle, side})
}

// globeBox is twice as wide as high in degrees, and wider still towards a pole, where degrees of longitude are short.
func globeBox(x, y span) (span, span) {
	aspect := 2 / min(1, 2*math.Cos(y.middle*degree))
	height := max(y.length, min(x.length, 360)/aspect, leastSpan)
	roundPole := x.length > 360 && math.Abs(y.middle)+y.length/2 > 90
	if roundPole {
		height, aspect = max(90-math.Abs(y.middle)+y.length/2, leastSpan), math.Inf(1)
	}
	if height > mostCloseUp*180 {
		return span{0, 360}, span{0, 180}
	}
	return span{x.middle, height * aspect}, span{min(max(y.middle, height/2-90), 90-height/2), height}
}

// shaped gives a framed map the proportions that its middle has on the ground, within what a page allows.
func (v View) shaped() View {
	const tallest, widest = 0.3, 4
	switch {
	case v.isPolar():
		v.Aspect = 1
	case v.globe:
		onGround := (v.Right - v.Left) * v.parallel((v.Bottom+v.Top)/2) / (v.Top - v.Bottom)
		v.Aspect = min(max(onGround, tallest), widest)
	}
	return v
}

// parallel is the length of a unit across, at a height.
func (v View) parallel(y float64) float64 {
	if v.globe {
		return math.Cos(y * degree)
	}
	return 1
}

// goesRound reports whether the box spans a whole turn along an axis.
func (v View) goesRound(axis int) bool {
	return v.periodic[axis] && [2]float64{v.Right - v.Left, v.Top - v.Bottom}[axis] > 360-leastSpan
}
