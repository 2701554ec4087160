package scene

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/principal"
)

// Above exactDim coordinates the covariance costs too much to form and diagonalise, and the axes are
// sought in a subspace of searchDim.
const exactDim, searchDim = 64, 16

// leadingAxes finds the first three principal axes of a cloud. Those that it lacks are zero.
func leadingAxes(points cloud.Cloud) (cloud.Cloud, error) {
	count := points.Dim
	if count > exactDim {
		count = searchDim
	}
	found, err := principal.Leading(context.Background(), points, count)
	axes := cloud.New(3, points.Dim)
	copy(axes.Coords, found.Directions.Coords)
	return axes, err
}

// heldVariance is the share of the points' variance about the centre that the scene's axes hold.
func (s *Scene) heldVariance(points cloud.Cloud) float64 {
	var held, whole float64
	for _, point := range points.Rows() {
		held, whole = math.Hypot(held, floats.Norm(s.project(point), 2)), math.Hypot(whole, floats.Distance(point, s.centre, 2))
	}
	if whole == 0 {
		return 1
	}
	return held / whole * held / whole
}
