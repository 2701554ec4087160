package scene

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// Above directDim coordinates the covariance costs too much to form and diagonalise. The axes are then
	// sought in a subspace of searchDim, which some rounds of power iteration turn towards them.
	directDim, searchDim, searchRounds = 64, 8, 6
	searchValues                       = 2_000_000
)

// leadingAxes finds the first three principal axes of a cloud with that mean.
func leadingAxes(points cloud.Cloud, mean []float64) (cloud.Cloud, error) {
	if points.Dim <= directDim {
		principal, err := points.PrincipalAxes()
		if err != nil {
			return cloud.Cloud{}, err
		}
		return principal.Directions.Slice(0, 3), nil
	}
	offsets := cloud.Cloud{Dim: points.Dim}
	for i := 0; i < points.Len(); i += 1 + len(points.Coords)/searchValues {
		offsets.Coords = append(offsets.Coords, floats.SubTo(make([]float64, points.Dim), points.At(i), mean)...)
	}
	unit(offsets.Coords)
	basis, random := cloud.New(searchDim, points.Dim), rand.New(rand.NewPCG(1, 1))
	for i := range basis.Coords {
		basis.Coords[i] = random.NormFloat64()
	}
	for range searchRounds {
		turn(basis, offsets)
	}
	within, err := coordinates(offsets, basis).PrincipalAxes()
	if err != nil {
		return cloud.Cloud{}, err
	}
	axes := cloud.New(3, points.Dim)
	for k, axis := range axes.Rows() {
		for j, weight := range within.Directions.At(k) {
			floats.AddScaled(axis, weight, basis.At(j))
		}
	}
	return axes, nil
}

// turn multiplies a basis by the offsets' covariance, and makes it orthonormal. A trace of the old
// basis is kept, so that it stays one where the offsets span fewer dimensions.
func turn(basis, offsets cloud.Cloud) {
	weights := coordinates(offsets, basis)
	for k, vector := range basis.Rows() {
		floats.Scale(1e-6, vector)
		for i, offset := range offsets.Rows() {
			floats.AddScaled(vector, weights.At(i)[k], offset)
		}
		for earlier := range k {
			floats.AddScaled(vector, -floats.Dot(vector, basis.At(earlier)), basis.At(earlier))
		}
		unit(vector)
	}
}

func coordinates(offsets, basis cloud.Cloud) cloud.Cloud {
	found := cloud.New(offsets.Len(), basis.Len())
	for i, offset := range offsets.Rows() {
		for k := range basis.Len() {
			found.At(i)[k] = floats.Dot(offset, basis.At(k))
		}
	}
	return found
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
