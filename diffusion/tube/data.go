package tube

import (
	"iter"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

// Data is what is known of the training data, in the denoiser's units.
type Data struct {
	Points cloud.Cloud
	Axes   cloud.Axes
	// Distinct lists one point of each set of twins. Left nil, it is found.
	Distinct []int
	// Shape, its injectivity Radius and the Noise round it are zero where the radius is not resolved.
	Shape         shape.Shape
	Radius, Noise float64
}

const (
	// negligible is the share of the widest spread below which float32 cannot carry a column.
	negligible = 1e-6
	// A last call at σ shrinks a spread s by s/√(s² + σ²), which is 1% at this σ/s.
	faithfulLevel = 0.15
	// Under noise of this share of the radius, the denoiser is the projection onto the shape.
	insideTube = 0.1
)

// Finest is the lowest noise level that sampling needs. It is that of the DDPM's last step, or
// less where the tube is thin or a column's spread would be smoothed away.
func (d Data) Finest() float64 {
	finest := diffusion.SigmaAt(1) * min(1, d.spread())
	if d.Radius > 0 {
		finest = min(finest, insideTube*d.Radius)
	}
	for _, spread := range d.Points.Spreads() {
		if d.matters(spread) {
			finest = min(finest, faithfulLevel*spread)
		}
	}
	return finest
}

func (d Data) spread() float64 { return d.Axes.Spread[0] }

// matters reports whether a column of this spread holds more than noise and rounding.
func (d Data) matters(spread float64) bool { return spread > max(negligible*d.spread(), 2*d.Noise) }

// LostColumns yields the number, from 0, and the spread of each column that varies by more than
// float64's rounding, but by too little beside the others for a model to reproduce.
func (d Data) LostColumns() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for j, spread := range d.Points.Spreads() {
			if spread > 1e-14*d.spread() && spread <= negligible*d.spread() && !yield(j, spread) {
				return
			}
		}
	}
}
