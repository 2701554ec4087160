// Package atlas covers a cloud with polynomial patches, each as large as the noise and the shape
// allow, and reads curvatures, bottlenecks, edges and components from them.
//
// Every cloud here is about 1 across, has no duplicates, and is in random order, so that its first
// points are a fair sample of it.
package atlas

import (
	"context"
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach/internal/patch"
	"github.com/tubular/tubular/internal/parallel"
)

// Atlas is a set of charts that together hold a cloud's points.
type Atlas struct {
	Points cloud.Cloud
	Dim    int
	// Noise is the deviation of the points along each normal.
	Noise float64
	// Normals is the number of normal directions that the noise spreads in.
	Normals float64
	// TypicalSpacing is the median distance between neighbours.
	TypicalSpacing float64
	Charts         []*Chart
	// Components is the number of connected pieces.
	Components int

	// owner names each point's most accurate chart, or none.
	owner                 []int32
	index                 *neighbours.Index
	basis, quadraticBasis *patch.Basis
	sighted               int
	// These are medians over the patches that the noise came from.
	typicalCurvature, typicalCount, typicalError float64
	growers                                      []*grower
}

const none = -1

// New estimates the noise of a cloud that has the sighted dimension, and whose coarsest coordinates
// have rounding errors of the given deviation. The atlas has no charts until Cover.
func New(ctx context.Context, points cloud.Cloud, index *neighbours.Index, seen Sighting, rounding float64) (*Atlas, error) {
	a := &Atlas{
		Points: points, Dim: seen.Dim, index: index, sighted: seen.Neighbours, typicalCurvature: 1, typicalError: math.Inf(1), Normals: float64(points.Dim - seen.Dim),
		basis: patch.NewBasis(seen.Dim, patch.DegreeFor(seen.Dim)), quadraticBasis: patch.NewBasis(seen.Dim, 2),
	}
	for range parallel.Workers() {
		a.growers = append(a.growers, a.newGrower())
	}
	err := a.estimateNoise(ctx)
	// Coarser steps than this are those of exact points, such as a lattice's.
	if rounding < a.TypicalSpacing/20 {
		a.Noise = max(a.Noise, rounding/2)
	}
	return a, err
}

// WidestGap is about the widest gap among random points, in spacings.
func (a *Atlas) WidestGap() float64 {
	if a.Dim == 1 {
		return math.Log(float64(a.Points.Len()))
	}
	return 2
}

// ChartOf is the chart that holds a point, or nil.
func (a *Atlas) ChartOf(point int) *Chart {
	if a.owner[point] == none {
		return nil
	}
	return a.Charts[a.owner[point]]
}
