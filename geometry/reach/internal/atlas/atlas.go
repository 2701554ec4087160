// Package atlas covers a cloud with polynomial patches, each as large as the noise and the shape
// allow, and reads curvatures, bottlenecks, edges and components from them.
//
// Every cloud here is about 1 across, has no duplicates, and is in random order, so that its first
// points are a fair sample of it.
package atlas

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach/internal/patch"
	"github.com/tubular/tubular/internal/parallel"
)

// Atlas is a set of charts that together hold a cloud's points.
type Atlas struct {
	Points cloud.Cloud
	Dim    int
	// Noise is the deviation of the points along each normal, or its median if it is uneven.
	Noise float64
	// Normals is the number of normal directions that the noise spreads in.
	Normals float64
	// TypicalSpacing is the median distance between neighbours.
	TypicalSpacing float64
	Charts         []*Chart
	// Components is the number of connected pieces.
	Components int

	// levels holds the noise round each point, or is nil where Noise holds for all.
	levels []float64
	// probes are the points whose patches stand for the cloud's.
	probes []int
	// owner names each point's most accurate chart, or none.
	owner                 []int32
	index                 *neighbours.Index
	basis, quadraticBasis *patch.Basis
	sighted               Sighting
	// These are medians over the patches that the noise came from.
	typicalCurvature, typicalCount, typicalError float64
	growers                                      []*grower
}

const none = -1

// New estimates the noise of a cloud that has the sighted dimension, and whose coarsest coordinates
// have rounding errors of the given deviation. The atlas has no charts until Cover.
func New(ctx context.Context, points cloud.Cloud, index *neighbours.Index, seen Sighting, rounding float64) (*Atlas, error) {
	a := &Atlas{Points: points, Dim: seen.Dim, sighted: seen, Normals: float64(points.Dim - seen.Dim)}
	a.basis, a.quadraticBasis = patch.NewBasis(seen.Dim, patch.DegreeFor(seen.Dim)), patch.NewBasis(seen.Dim, 2)
	a = a.blank(points, index)
	err := a.estimateNoise(ctx)
	// Coarser steps than this are those of exact points, such as a lattice's.
	if rounding < a.TypicalSpacing/20 {
		a.Noise = max(a.Noise, rounding/2)
	}
	return a, err
}

// WithLevels returns an atlas like a, without charts, of points that each have their own noise.
func (a *Atlas) WithLevels(ctx context.Context, points cloud.Cloud, index *neighbours.Index, levels []float64) (*Atlas, error) {
	uneven := a.blank(points, index)
	uneven.levels, uneven.Noise = levels, Median(levels)
	for _, g := range uneven.growers {
		g.fitter.Levels = levels
	}
	_, err := uneven.probePatches(ctx)
	return uneven, err
}

// blank returns an atlas of a's dimension that knows nothing yet of the points.
func (a *Atlas) blank(points cloud.Cloud, index *neighbours.Index) *Atlas {
	b := &Atlas{
		Points: points, Dim: a.Dim, Normals: a.Normals, index: index, basis: a.basis, quadraticBasis: a.quadraticBasis,
		sighted: a.sighted, typicalCurvature: 1, typicalError: math.Inf(1),
	}
	for point := range min(noiseProbes, points.Len()) {
		b.probes = append(b.probes, point)
	}
	apart := slices.DeleteFunc(slices.Clone(a.sighted.probes), func(point int) bool { return point >= points.Len() })
	if len(apart) > 0 && points.Len() == a.Points.Len() {
		b.probes = apart[:min(len(apart), noiseProbes)]
	}
	for range parallel.Workers() {
		b.growers = append(b.growers, b.newGrower())
	}
	return b
}

// noiseAt is the noise round a point.
func (a *Atlas) noiseAt(point int) float64 {
	if a.levels == nil {
		return a.Noise
	}
	return a.levels[point]
}

// Uneven reports whether the noise varies from place to place.
func (a *Atlas) Uneven() bool { return a.levels != nil }

// WidestGap is about the widest gap among random points, in spacings.
func (a *Atlas) WidestGap() float64 {
	if a.Dim == 1 {
		return math.Log(float64(a.Points.Len()))
	}
	return 2
}

// Uncovered counts the points that no chart holds.
func (a *Atlas) Uncovered() (count int) {
	for _, owner := range a.owner {
		if owner == none {
			count++
		}
	}
	return count
}

// ChartOf is the chart that holds a point, or nil.
func (a *Atlas) ChartOf(point int) *Chart {
	if a.owner[point] == none {
		return nil
	}
	return a.Charts[a.owner[point]]
}

// Coiled reports pieces that wind beside themselves: over a third of the charts that have another
// strand or sheet next to them are connected to it.
func (a *Atlas) Coiled() bool {
	flanked, byItself := 0, 0
	for _, chart := range a.Charts {
		if len(chart.foreign) > 0 && a.ChartOf(chart.foreign[0]) != nil {
			flanked += chart.Count
			if a.ChartOf(chart.foreign[0]).Component == chart.Component {
				byItself += chart.Count
			}
		}
	}
	return 3*byItself > flanked
}

// StrandGaps lists, in order, how far some points lie from the next strand or sheet beside their own.
func (a *Atlas) StrandGaps() []float64 {
	var gaps []float64
	w := a.NewWalker()
	for point := range min(a.Points.Len(), 200) {
		chart := a.ChartOf(point)
		if chart == nil {
			continue
		}
		for _, neighbour := range w.search.Nearest(a.Points.At(point), 8*a.sighted.Neighbours) {
			other := a.ChartOf(neighbour.Index)
			if other != nil && other != chart && !w.liesOn(chart, a.Points.At(neighbour.Index)) {
				gaps = append(gaps, w.offset(other, a.Points.At(point)))
				break
			}
		}
	}
	slices.Sort(gaps)
	return gaps
}
