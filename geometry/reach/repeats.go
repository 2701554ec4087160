package reach

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// Repeats are sought among the repeatNeighbours nearest to each probe. A wide cloud, in which each
	// search reads every point, gets fewer probes.
	repeatNeighbours, repeatProbes, wideRepeatProbes = 24, 400, 24
	// fewestRepeats is the least mean number of repeats of a point that chance does not explain.
	fewestRepeats = 0.15
	// A ball three times as wide holds three times the points of a curve, and more of anything else.
	// One that gains less than plateauGain holds repeats.
	plateauGain = 1.8
	// fewestPlaces is the least number of places that merging may leave. Fewer are clusters.
	fewestPlaces = 50
	// Two steps are alike if 2·|a·b|/(‖a‖² + ‖b‖²) is over alikeSteps. Jitter, even along one line, passes under a third.
	alikeSteps = 0.9
)

// withRepeatsMerged replaces each set of points that record one place, with jitter, by their mean.
// Repeats share their noise, which would otherwise pass for a feature of the shape.
func (f *fit) withRepeatsMerged(ctx context.Context) (*fit, error) {
	radius, err := f.repeatRadius(ctx)
	if err != nil || radius == 0 {
		return f, err
	}
	place := slices.Repeat([]int32{unplaced}, f.points.Len())
	means, search, scatter := cloud.Cloud{Dim: f.points.Dim}, f.index.NewSearcher(), 0.0
	for point := range place {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if place[point] != unplaced {
			continue
		}
		var repeats []int
		for _, neighbour := range search.Within(f.points.At(point), radius) {
			if place[neighbour.Index] == unplaced {
				place[neighbour.Index], repeats = int32(means.Len()), append(repeats, neighbour.Index)
			}
		}
		mean := f.points.Pick(repeats).Mean()
		for _, repeat := range repeats {
			scatter += kernel.SquaredDistance(f.points.At(repeat), mean)
		}
		means.Coords = append(means.Coords, mean...)
	}
	if means.Len() < fewestPlaces {
		return f, nil
	}
	merged := f.replacing(means, place)
	merged.jitter = math.Sqrt(scatter / float64(len(f.points.Coords)))
	return newFit(merged), nil
}

// repeatRadius is the distance within which points are repeats, or 0 if there are none.
func (f *fit) repeatRadius(ctx context.Context) (float64, error) {
	if f.points.Len() <= fewestPlaces {
		return 0, nil
	}
	probes := repeatProbes
	if f.points.Dim > mostAxes {
		probes = wideRepeatProbes
	}
	near := make([][]neighbours.Neighbour, min(probes, f.points.Len()))
	err := parallel.For(ctx, len(near), 1, func(_, i, _ int) {
		near[i] = f.index.NewSearcher().Nearest(f.points.At(i), repeatNeighbours)[1:]
	})
	if err != nil {
		return 0, err
	}
	var distances, furthest []float64
	for _, list := range near {
		for _, neighbour := range list {
			distances = append(distances, neighbour.Distance)
		}
		furthest = append(furthest, list[len(list)-1].Distance)
	}
	slices.Sort(distances)
	slices.Sort(furthest)
	// Wider balls than this hold more points than were counted.
	widest, radius, least := furthest[len(furthest)/10], 0.0, plateauGain
	for inner := int(fewestRepeats * repeatProbes); inner < len(distances) && 3*distances[inner] < widest; inner++ {
		outer, _ := slices.BinarySearch(distances, 3*distances[inner])
		if gain := float64(outer) / float64(inner+1); gain < least {
			radius, least = math.Sqrt(3)*distances[inner], gain
		}
	}
	if radius == 0 || f.pairedSheets(near, radius) {
		return 0, nil
	}
	return radius, nil
}

// pairedSheets reports close pairs that are no repeats, but two sheets sampled on one grid: the step
// from a point to its partner is then much the same at the next point.
func (f *fit) pairedSheets(near [][]neighbours.Neighbour, radius float64) bool {
	search := f.index.NewSearcher()
	step := func(point int) []float64 {
		x := f.points.At(point)
		return floats.SubTo(make([]float64, len(x)), f.points.At(search.Nearest(x, 2)[1].Index), x)
	}
	pairs, alike := 0, 0
	for point, list := range near {
		next := slices.IndexFunc(list, func(other neighbours.Neighbour) bool { return other.Distance > radius })
		if next < 1 {
			continue
		}
		own, other := step(point), step(list[next].Index)
		pairs++
		if 2*math.Abs(kernel.Dot(own, other)) > alikeSteps*(kernel.Dot(own, own)+kernel.Dot(other, other)) {
			alike++
		}
	}
	return 3*alike > 2*pairs
}
