package patch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// Frame gives orthonormal coordinates about a point: the first run along a tangent plane, and the
// rest are heights. It is one Householder reflection a tangent, so its cost is linear in the
// ambient dimension.
type Frame struct {
	Origin  []float64
	mirrors cloud.Cloud
}

// NewFrame returns a frame whose plane the tangents span.
func NewFrame(origin []float64, tangents cloud.Cloud) Frame {
	f := Frame{Origin: slices.Clone(origin), mirrors: tangents.Clone()}
	for a := range tangents.Len() {
		mirror := f.mirrors.At(a)
		for before := range a {
			reflect(mirror, f.mirrors.At(before))
		}
		clear(mirror[:a])
		mirror[a] += math.Copysign(length(mirror), mirror[a])
		normalise(mirror)
	}
	return f
}

// Local sets dst to the frame's coordinates of x.
func (f Frame) Local(dst, x []float64) {
	for j, origin := range f.Origin {
		dst[j] = x[j] - origin
	}
	for a := range f.mirrors.Len() {
		reflect(dst, f.mirrors.At(a))
	}
}

// turnBack rewrites a vector in the frame's coordinates as one in the ambient coordinates.
func (f Frame) turnBack(v []float64) {
	for a := f.mirrors.Len() - 1; a >= 0; a-- {
		reflect(v, f.mirrors.At(a))
	}
}

// localRows sets row j of dst to local coordinate j of the points, divided by unit.
// Rows are width long, and padded with zeros. scratch is as long as a row.
func (f Frame) localRows(dst, scratch []float64, width int, points cloud.Cloud, unit float64) {
	n, scale := points.Len(), 1/unit
	for j, origin := range f.Origin {
		row, coords, at := dst[j*width:][:n], points.Coords, j
		for i := range row {
			row[i] = (coords[at] - origin) * scale
			at += len(f.Origin)
		}
		clear(dst[j*width+n : (j+1)*width])
	}
	for a := range f.mirrors.Len() {
		clear(scratch)
		kernel.Combine(scratch, f.mirrors.At(a), dst, width)
		for j, v := range f.mirrors.At(a) {
			kernel.Axpy(dst[j*width:(j+1)*width], -2*v, scratch)
		}
	}
}

func reflect(v, mirror []float64) { kernel.Axpy(v, -2*kernel.Dot(v, mirror), mirror) }

func length(v []float64) float64 { return math.Sqrt(kernel.Dot(v, v)) }

// normalise scales v to length 1, unless it is zero, and returns the length that it had.
func normalise(v []float64) float64 {
	size := length(v)
	if size > 0 {
		floats.Scale(1/size, v)
	}
	return size
}
