// Package parts cuts a known shape in two, where a late start shares its particles out wrongly if it does so anywhere.
package parts

import (
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/shape"
)

// The midpoint rule on so many nodes gives an ellipse's arc lengths to about 1e-6.
const arcNodes = 1000

// A Part has a Share of the shape's length or area, and so of a perfect sampler's particles.
type Part struct {
	Name  string  `json:"name"`
	Share float64 `json:"share"`
}

// A Cut divides a shape into two Parts.
type Cut struct {
	Parts   [2]Part
	inFirst func(x, y float64) bool
}

func cut(first, second string, share float64, inFirst func(x, y float64) bool) Cut {
	return Cut{[2]Part{{first, share}, {second, 1 - share}}, inFirst}
}

// Of cuts the shape.
func Of(known shape.Known) Cut {
	switch form := known.Form.(type) {
	case shape.Arcs:
		return cut("upper arc", "lower arc", form.A/(form.A+form.B), func(_, y float64) bool { return y > 0 })
	case shape.Torus:
		inner := 0.5 - form.Minor/(math.Pi*form.Major)
		return cut("inner side", "outer side", inner, func(x, y float64) bool { return math.Hypot(x, y) < form.Major })
	case shape.Ellipse:
		return cutEllipse(form)
	}
	return cut("left", "right", 0.5, func(x, _ float64) bool { return x < 0 })
}

// cutEllipse parts the quarters round the ends of the long axis from the other two.
func cutEllipse(e shape.Ellipse) Cut {
	long, short := max(e.A, e.B), min(e.A, e.B)
	var tips, whole float64
	for i := range arcNodes {
		sin, cos := math.Sincos(math.Pi / 2 * (float64(i) + 0.5) / arcNodes)
		speed := math.Hypot(long*sin, short*cos)
		whole += speed
		if i < arcNodes/2 {
			tips += speed
		}
	}
	return cut("tips", "flanks", tips/whole, func(x, y float64) bool { return (math.Abs(x)/e.A > math.Abs(y)/e.B) == (e.A >= e.B) })
}

// Count gives the number of points in each part. The points lie on the shape, and each has width values, of which x and y come first.
func (c Cut) Count(points []float32, width int) (counts [2]int) {
	for point := range slices.Chunk(points, width) {
		if c.inFirst(float64(point[0]), float64(point[1])) {
			counts[0]++
		} else {
			counts[1]++
		}
	}
	return counts
}

// EdgeGap is the least distance between the ends of two pieces, or nil for a shape without edges.
func EdgeGap(known shape.Known) *float64 {
	arcs, hasEdges := known.Form.(shape.Arcs)
	if !hasEdges {
		return nil
	}
	pieces := arcs.Pieces()
	sin, cos := math.Sincos(pieces[0].To)
	return new(pieces[1].Nearest(make([]float64, 2), []float64{arcs.A * cos, arcs.A * sin}))
}
