package reach

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach/internal/atlas"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// A direction along which a cloud 1 across spreads less than roundingSpread holds only rounding error.
	roundingSpread = 1e-6
	// The span is sought among mostAxes principal axes of the first axisPoints points.
	mostAxes, axisPoints = 64, 2048
	// ceilingMargin allows for the error of an estimated noise level.
	ceilingMargin = 1.2
	// fewestFloorAxes is the least number of equal spreads that are taken for noise before a shape is seen.
	// Fewer may be a thin tube's, and hide little.
	fewestFloorAxes = 8
	// Noise is white if near points differ by at least whiteShare of the variance that independent ones would.
	whiteShare = 0.8
	// A point is compared with its whiteNeighbour, since nearer ones may be its repeats.
	whiteNeighbour = 6
	// Neighbours that stick out together differ by under alikeShare of that. More than mostAlike are a feature.
	alikeShare, mostAlike = 0.1, 4
)

// principalAxes are those of a sample's first points.
type principalAxes struct {
	cloud.Axes
	head cloud.Cloud
}

func (s *sample) principalAxes() principalAxes {
	head := atlas.BoundedHead(s.points, axisPoints)
	return principalAxes{atlas.LeadingAxes(head, mostAxes), head}
}

// noiseCeiling is Marchenko and Pastur's bound on the spreads of pure noise, with a margin.
func (p principalAxes) noiseCeiling(deviation float64) float64 {
	return ceilingMargin * deviation * (1 + math.Sqrt(float64(p.head.Dim)/float64(p.head.Len())))
}

// noiseFloor is the deviation of the noise that explains all but the kept axes, as in probabilistic
// PCA, or 0 if the spreads end in no such floor.
func (p principalAxes) noiseFloor() (floor float64, kept int) {
	rest := 0.0
	for _, x := range p.head.Rows() {
		rest += kernel.SquaredDistance(x, p.Mean) / float64(p.head.Len())
	}
	for kept := 1; kept < len(p.Spread) && kept+fewestFloorAxes <= p.head.Dim; kept++ {
		rest -= square(p.Spread[kept-1])
		floor := math.Sqrt(max(rest, 0) / float64(p.head.Dim-kept))
		if ceiling := p.noiseCeiling(floor); p.robustSpread(kept) <= ceiling && p.Spread[0] > ceiling {
			return floor, kept
		}
	}
	return 0, 0
}

// robustSpread is the deviation along an axis, from the median offset. A few wild points do not raise it.
func (p principalAxes) robustSpread(axis int) float64 {
	direction, offsets := p.Directions.At(axis), make([]float64, p.head.Len())
	centre := kernel.Dot(p.Mean, direction)
	for i, x := range p.head.Rows() {
		offsets[i] = math.Abs(kernel.Dot(x, direction) - centre)
	}
	return atlas.Median(offsets) / distuv.UnitNormal.Quantile(0.75)
}

// narrowestSpread is the deviation of the points along their last principal axis.
func (s *sample) narrowestSpread() float64 { return slices.Min(s.principalAxes().Spread) }

// aboveNoiseFloor drops the many directions that hold only white noise, or returns s itself. Together
// they can outweigh the distances between neighbours, and hide the shape in the other directions.
func (s *sample) aboveNoiseFloor(ctx context.Context) (*sample, error) {
	if s.points.Dim <= fewestFloorAxes {
		return s, nil
	}
	axes := s.principalAxes()
	floor, kept := axes.noiseFloor()
	if floor == 0 {
		return s, ctx.Err()
	}
	reduced, err := s.project(ctx, axes, kept, math.Inf(1))
	if err != nil || !s.whiteBeyond(axes, reduced) {
		return s, err
	}
	return reduced, nil
}

// whiteBeyond reports whether the parts of near points that a projection drops are independent, both
// on the whole and for each point. If they are alike, they hold some of the shape.
func (s *sample) whiteBeyond(axes principalAxes, reduced *sample) bool {
	head := reduced.points.Head(axes.head.Len())
	dropped := make([]float64, head.Len())
	for i, x := range head.Rows() {
		dropped[i] = kernel.SquaredDistance(s.points.At(i), axes.Mean) - kernel.Dot(x, x)
	}
	search, typical := neighbours.New(head).NewSearcher(), atlas.Median(dropped)
	sum, alike := 0.0, 0
	for i, x := range head.Rows() {
		nearest := search.Nearest(x, whiteNeighbour)[whiteNeighbour-1]
		apart := kernel.SquaredDistance(s.points.At(i), s.points.At(nearest.Index)) - square(nearest.Distance)
		share := apart / (dropped[i] + dropped[nearest.Index])
		sum += share
		if share < alikeShare && dropped[i] > 4*typical {
			alike++
		}
	}
	return sum > whiteShare*float64(head.Len()) && alike <= mostAlike
}

// within drops the directions in which the points spread no more than noise of the deviation, provided
// that no point lies much further out along them. Otherwise it returns s itself.
func (s *sample) within(ctx context.Context, deviation float64) (*sample, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	axes := s.principalAxes()
	deviation = axes.noiseCeiling(deviation)
	kept := max(1, floats.Count(func(spread float64) bool { return spread > deviation }, axes.Spread))
	if kept == len(axes.Spread) {
		return s, ctx.Err()
	}
	return s.project(ctx, axes, kept, deviation*(math.Sqrt(float64(s.points.Dim-kept))+4))
}

// project keeps the first axes, or returns s itself if that moves a point further than the limit.
func (s *sample) project(ctx context.Context, axes principalAxes, kept int, limit float64) (*sample, error) {
	n, dim := s.points.Len(), s.points.Dim
	directions := axes.Directions.Slice(0, kept)
	reduced := *s
	reduced.points, reduced.origin = cloud.New(n, kept), s.toInput(axes.Mean)
	var sticksOut atomic.Bool
	err := parallel.For(ctx, n, 256, func(_, from, to int) {
		rest := make([]float64, dim)
		for i := from; i < to && !sticksOut.Load(); i++ {
			floats.SubTo(rest, s.points.At(i), axes.Mean)
			for a := range kept {
				reduced.points.At(i)[a] = kernel.Dot(rest, directions.At(a))
				kernel.Axpy(rest, -reduced.points.At(i)[a], directions.At(a))
			}
			if kernel.Dot(rest, rest) > limit*limit {
				sticksOut.Store(true)
			}
		}
	})
	if err != nil || sticksOut.Load() {
		return s, err
	}
	reduced.directions = cloud.New(kept, len(s.origin))
	for a := range kept {
		s.addVector(reduced.directions.At(a), 1, directions.At(a))
	}
	return &reduced, nil
}
