package phase

import (
	"context"
	"math"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

// Arrows is the score through the whole chain, at some places in the plane of the first two coordinates.
type Arrows struct {
	// Steps falls from the last to 1.
	Steps []int `json:"steps"`
	// Places holds two coordinates for each place.
	Places []float32 `json:"-"`
	// Pulls holds, for each step and then each place, the score's two components in the plane,
	// times the noise's variance. That is the move to where the denoiser would put the particle.
	Pulls []float32 `json:"-"`
}

// MapScore finds the score on a square grid of the given spacing, within reach of the origin.
// The shape must lie in at least two coordinates.
func MapScore(ctx context.Context, known shape.Known, reach, spacing float64) (Arrows, error) {
	s := study{Subject: OfShape(known), ctx: ctx}
	arrows, grid := Arrows{Steps: s.strides(diffusion.Steps)}, cloud.Cloud{Dim: known.Dim()}
	// Places at half steps keep off the axes of symmetry, where the score jumps.
	edge := (math.Ceil(reach/spacing) + 0.5) * spacing
	for y := -edge; y < edge; y += spacing {
		for x := -edge; x < edge; x += spacing {
			if math.Hypot(x, y) <= reach {
				arrows.Places = append(arrows.Places, float32(x), float32(y))
				grid.Coords = append(append(grid.Coords, x, y), make([]float64, grid.Dim-2)...)
			}
		}
	}
	for _, step := range arrows.Steps {
		at := s.level(float64(step))
		score, err := s.score(grid, at)
		if err != nil {
			return Arrows{}, err
		}
		for _, arrow := range score.Rows() {
			arrows.Pulls = append(arrows.Pulls, float32(arrow[0]*at.variance()), float32(arrow[1]*at.variance()))
		}
	}
	return arrows, nil
}
