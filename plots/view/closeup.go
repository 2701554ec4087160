package view

import (
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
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

// around is the view with a box, of the given shape, that holds nearly all the points.
func (v View) around(points cloud.Cloud, shape func(x, y span) (span, span)) (framed View) {
	xs, ys := v.flattenAll(points)
	for _, trim := range []float64{usualTrim, leastTrim} {
		x, y := shape(spanOf(xs, trim, v.periodic[0]), spanOf(ys, trim, v.periodic[1]))
		framed = v
		framed.Left, framed.Right = x.ends(v.periodic[0])
		framed.Bottom, framed.Top = y.ends(v.periodic[1])
		if framed.Right-framed.Left != v.Right-v.Left || framed.Top-framed.Bottom != v.Top-v.Bottom {
			framed.tick = 0
		}
		if framed.share(points) >= leastFramed {
			break
		}
	}
	return framed
}

// ends of an angle start from −180 up to 180.
func (s span) ends(periodic bool) (low, high float64) {
	if periodic && s.length >= 360 {
		return -180, 180
	}
	low = s.middle - s.length/2
	if periodic {
		low = turnedTo(low, -180)
	}
	return low, low + s.length
}

// turnedTo is the same angle within the turn that starts at low.
func turnedTo(angle, low float64) float64 { return angle - 360*math.Floor((angle-low)/360) }

// share is that of the points which lie in the box.
func (v View) share(points cloud.Cloud) float64 {
	xs, ys := v.flattenAll(points)
	inside := 0
	for i, x := range xs {
		if x >= v.Left && x <= v.Right && ys[i] >= v.Bottom && ys[i] <= v.Top {
			inside++
		}
	}
	return float64(inside) / float64(len(xs))
}

// anyBox gives each axis of a plane its own range.
func anyBox(x, y span) (span, span) {
	x.length, y.length = max(x.length, 1e-9), max(y.length, 1e-9)
	return x, y
}

// torusBox gives each angle its own range.
func torusBox(x, y span) (span, span) {
	fit := func(s span) span {
		if s.length > mostCloseUp*360 {
			return span{0, 360}
		}
		return span{s.middle, max(s.length, leastSpan)}
	}
	return fit(x), fit(y)
}

func squareTorusBox(x, y span) (span, span) {
	side := max(x.length, y.length)
	return torusBox(span{x.middle, side}, span{y.middle, side})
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

// closeUp narrows a map of the globe or of two angles to the points' region, if that is small.
func (v View) closeUp(points cloud.Cloud) View {
	if v.periodic[1] {
		return v.around(points, torusBox)
	}
	v = v.around(points, globeBox)
	onGround := (v.Right - v.Left) * math.Cos((v.Bottom+v.Top)/2*degree) / (v.Top - v.Bottom)
	v.Aspect = min(max(onGround, 1), 2)
	return v
}
