package neighbours

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// A cloud of at most plainDim dimensions is its own key; a larger one is projected on maxAxes.
	plainDim = 4
	maxAxes  = 12
	// axisSample is about the number of points that choose the axes.
	axisSample = 512
)

// frame maps a point to the key that the tree sorts. Keys are never further apart than their points.
type frame struct {
	// scale is a power of two that brings the cloud's size near 1, so that squares neither overflow
	// nor vanish.
	scale  float64
	keyDim int
	origin []float64
	axes   [][]float64
}

func newFrame(points cloud.Cloud) frame {
	f := frame{scale: 1, keyDim: points.Dim, origin: make([]float64, points.Dim)}
	if points.Len() == 0 {
		return f
	}
	_, exponent := math.Frexp(max(floats.Max(points.Coords), -floats.Min(points.Coords)))
	f.scale = math.Ldexp(1, min(max(-exponent, -1000), 1000))
	if points.Dim <= plainDim {
		return f
	}
	f.rescale(f.origin, points.At(0))
	var offsets [][]float64
	for i := 0; i < points.Len(); i += 1 + points.Len()/axisSample {
		offset := make([]float64, points.Dim)
		f.rescale(offset, points.At(i))
		floats.Sub(offset, f.origin)
		offsets = append(offsets, offset)
	}
	if f.axes = spanningAxes(offsets); f.axes != nil {
		f.keyDim = len(f.axes)
	}
	return f
}

// spanningAxes is Gram–Schmidt, each time on the offset that the axes so far explain least.
// It leaves the residuals in offsets.
func spanningAxes(offsets [][]float64) [][]float64 {
	var axes [][]float64
	negligible := 1e-200
	for len(axes) < maxAxes {
		longest, squared := offsets[0], 0.0
		for _, offset := range offsets {
			if s := kernel.Dot(offset, offset); s > squared {
				longest, squared = offset, s
			}
		}
		if squared <= negligible {
			break
		}
		negligible = max(negligible, 1e-14*squared)
		axis := append([]float64(nil), longest...)
		// A second pass takes out what rounding left of the earlier axes.
		for _, earlier := range axes {
			kernel.Axpy(axis, -kernel.Dot(axis, earlier), earlier)
		}
		floats.Scale(1/floats.Norm(axis, 2), axis)
		for _, offset := range offsets {
			kernel.Axpy(offset, -kernel.Dot(offset, axis), axis)
		}
		axes = append(axes, axis)
	}
	return axes
}

func (f *frame) rescale(dst, point []float64) {
	for j := range dst {
		dst[j] = f.scale * point[j]
	}
}

// key sets dst to the key of a rescaled point, and returns a bound on its rounding error.
// offset is scratch space.
func (f *frame) key(dst, scaled, offset []float64) (slack float64) {
	if f.axes == nil {
		copy(dst, scaled)
		return 0
	}
	floats.SubTo(offset, scaled, f.origin)
	for j, axis := range f.axes {
		dst[j] = kernel.Dot(offset, axis)
	}
	return 1e-12 * math.Sqrt(kernel.Dot(offset, offset))
}
