package scene

import (
	"math"
	"slices"
)

// flatLength is the radius, in the scene's units, from which a shape counts as flat.
const flatLength = 1000

// Scale places a length for each shown point on a logarithmic colour scale.
type Scale struct {
	// Levels run from 0, at Low or less, to 1, at High or more. A point with no length has −1.
	Levels []float32 `json:"levels"`
	Low    float64   `json:"low"`
	High   float64   `json:"high"`
	// Percentiles holds the length at 0, 1, … 100 percent of the shown points that have one.
	Percentiles []float64 `json:"percentiles"`
}

// Shade scales the length at each point of the cloud. It returns nil if the shape is flat at all of them.
func (s *Scene) Shade(length func(point int) float64) *Scale {
	var lengths []float64
	for _, point := range s.shown {
		if value := length(point); value > 0 {
			lengths = append(lengths, min(value, flatLength*s.Unit))
		}
	}
	slices.Sort(lengths)
	bent, _ := slices.BinarySearch(lengths, flatLength*s.Unit)
	if bent == 0 {
		return nil
	}
	scale := &Scale{Levels: make([]float32, len(s.shown)), Low: lengths[bent/100]}
	// Spanning a factor of 2 at least keeps rounding errors in a constant length from looking like structure.
	scale.High = max(lengths[bent*9/10], 2*scale.Low)
	for percent := range 101 {
		scale.Percentiles = append(scale.Percentiles, lengths[(len(lengths)-1)*percent/100])
	}
	for i, point := range s.shown {
		scale.Levels[i] = -1
		if value := length(point); value >= 0 {
			scale.Levels[i] = float32(min(max(math.Log(value/scale.Low)/math.Log(scale.High/scale.Low), 0), 1))
		}
	}
	return scale
}
