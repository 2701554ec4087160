// Package stroke turns a line drawn by hand into points on a smooth curve.
//
// A pointer reports a polygon that trembles, sits on a grid of pixels and is dense where the hand
// was slow, so it has no radius of its own. Smooth spaces it evenly and convolves it with a Gaussian,
// which leaves a curve with every derivative. Crossings stay, and corners become tight bends.
package stroke

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// Points is the number of points in a smoothed curve.
	Points = 2000
	// The Gaussian's standard deviation is at least smoothing times the drawing's size, and a stroke is a loop
	// if its ends come within closing times that size.
	smoothing, closing = 0.045, 0.15
	// The pixels of a phone still show in the curvature at that width. So it is widened by √2, up to mostWidenings times,
	// for as long as that moves no point by more than tremor times the size, which only a drawing without tight bends allows.
	mostWidenings, tremor = 2, 0.01
	// A Gaussian is below float64's precision beyond this many standard deviations.
	gaussianWidth = 8.5
)

// Curve is a smoothed stroke.
type Curve struct {
	Points cloud.Cloud `json:"-"`
	// Closed says that the ends were joined.
	Closed bool `json:"closed"`
	// Smoothing is the standard deviation of the Gaussian, as a length along the stroke.
	Smoothing float64 `json:"smoothing"`
}

// Smooth smooths the polygon through the points, in their order. Where it ends near its start, any
// overshoot is cut off and the ends are joined. It fails for a stroke of no length.
func Smooth(drawn cloud.Cloud) (Curve, error) {
	size := diameter(drawn.Rows())
	if !(size > 0) || math.IsInf(size, 0) {
		return Curve{}, errors.New("the stroke has no length; keep pressing while you draw")
	}
	path, _ := resample(drawn.Rows(), Points)
	from, to := closestEnds(path)
	closed := overshoots(path, from, to, closing*size)
	var spacing float64
	if closed {
		path, spacing = resample(append(path[from:to+1], path[from]), Points+1)
	} else {
		path, spacing = resample(path, Points)
	}
	least := blur(path, closed, smoothing*size/spacing)
	curve := Curve{least, closed, smoothing * size}
	for range mostWidenings {
		width := math.Sqrt2 * curve.Smoothing
		wider := blur(path, closed, width/spacing)
		if furthestMove(least, wider) > tremor*size {
			break
		}
		curve = Curve{wider, closed, width}
	}
	return curve, nil
}

// blur convolves an evenly spaced path with a Gaussian whose deviation is so many of its spacings.
func blur(path [][]float64, closed bool, deviation float64) cloud.Cloud {
	weights := gaussian(deviation)
	columns := cloud.New(len(path[0]), Points+len(weights))
	for k := range columns.Dim {
		i := k - len(weights)/2
		point := path[(i%Points+Points)%Points]
		if !closed {
			point = mirrored(path, i)
		}
		for j, v := range point {
			columns.At(j)[k] = v
		}
	}
	blurred := cloud.New(Points, columns.Len())
	for i, point := range blurred.Rows() {
		for j := range point {
			point[j] = kernel.Dot(weights, columns.At(j)[i:])
		}
	}
	return blurred
}

func furthestMove(before, after cloud.Cloud) (furthest float64) {
	for i := range before.Len() {
		furthest = max(furthest, floats.Distance(before.At(i), after.At(i), 2))
	}
	return furthest
}

// diameter is at least half the greatest distance between the points, and usually all of it.
func diameter(points [][]float64) (longest float64) {
	if len(points) == 0 {
		return 0
	}
	furthest := points[0]
	for range 2 {
		from := furthest
		for _, point := range points {
			if distance := floats.Distance(from, point, 2); !(distance <= longest) {
				furthest, longest = point, distance
			}
		}
	}
	return longest
}

// resample returns count points evenly spaced along a polygon, from one end to the other.
func resample(polygon [][]float64, count int) (points [][]float64, spacing float64) {
	along := make([]float64, len(polygon))
	for i := 1; i < len(polygon); i++ {
		along[i] = along[i-1] + floats.Distance(polygon[i], polygon[i-1], 2)
	}
	spacing = along[len(along)-1] / float64(count-1)
	for i := range count {
		wanted := min(float64(i)*spacing, along[len(along)-1])
		next, exact := slices.BinarySearch(along, wanted)
		point := slices.Clone(polygon[next])
		if !exact {
			back := (along[next] - wanted) / (along[next] - along[next-1])
			floats.Scale(1-back, point)
			floats.AddScaled(point, back, polygon[next-1])
		}
		points = append(points, point)
	}
	return points, spacing
}

// closestEnds finds the nearest two points of which one is in the path's first eighth and one in its last.
func closestEnds(path [][]float64) (from, to int) {
	gap := math.Inf(1)
	for i, early := range path[:len(path)/8] {
		for j := len(path) - len(path)/8; j < len(path); j++ {
			if distance := floats.Distance(early, path[j], 2); distance < gap {
				from, to, gap = i, j, distance
			}
		}
	}
	return from, to
}

// overshoots reports whether the path before from and after to only goes over the loop between them again, to within
// a gap. The feet of an Ω lead away from its loop, and are part of the drawing.
func overshoots(path [][]float64, from, to int, gap float64) bool {
	for k := -from; to+k < len(path); k++ {
		if floats.Distance(path[from+k], path[to+k], 2) >= gap {
			return false
		}
	}
	return true
}

// mirrored is point i of a path that is continued by half turns about its ends, so that smoothing keeps those.
func mirrored(path [][]float64, i int) []float64 {
	end := min(max(i, 0), len(path)-1)
	if i == end {
		return path[i]
	}
	point := floats.ScaleTo(make([]float64, len(path[end])), 2, path[end])
	floats.Sub(point, mirrored(path, 2*end-i))
	return point
}

// gaussian returns an odd number of weights that sum to 1.
func gaussian(deviation float64) []float64 {
	half := int(gaussianWidth * deviation)
	weights := make([]float64, 2*half+1)
	for k := range weights {
		offset := float64(k-half) / deviation
		weights[k] = math.Exp(-offset * offset / 2)
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}
