package dimension

import (
	"context"
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// An anchor is read together with its nearest others, pooledAnchors in all.
	pooledAnchors = 7
	// Local neighbourhoods have at most localMembers members, and so show up to a third as many tangents.
	localMembers = 128
	// localWork bounds anchors × columns, which keeps wide data to seconds, though fewestAnchors are always taken.
	localWork, fewestAnchors = 100_000, 384
)

// LocalColumn names the column of PerRow's answers in a file.
const LocalColumn = "dimension"

// PerRow gives the local dimension at each of the measured rows, as a cloud of one column. It is read as the
// whole cloud's is, at up to 1,536 anchors, and every row takes that of its nearest.
func (r *Result) PerRow(ctx context.Context, options Options) (cloud.Cloud, error) {
	s := r.space
	anchors := min(s.len(), mostAnchors, max(fewestAnchors, localWork/s.held.Dim))
	local := effort{
		anchors: anchors, members: localMembers, angles: anchors,
		spectra: anchors, widest: r.localWidest(),
	}
	v, err := s.survey(ctx, local, options.progress)
	if err != nil {
		return cloud.Cloud{}, err
	}
	findings, pooled, block := make([]finding, anchors), make([][]int, anchors), kernel.NewBlock(s.held.Head(anchors))
	err = parallel.For(ctx, anchors, 8, func(_, from, to int) {
		for anchor := from; anchor < to; anchor++ {
			pooled[anchor] = nearestOf(block, s.held.At(anchor))
			findings[anchor] = v.concludeLocally(v.read(pooled[anchor]))
		}
	})
	if err != nil {
		return cloud.Cloud{}, err
	}
	nearest, err := s.nearestAnchors(ctx, anchors, options)
	if err != nil {
		return cloud.Cloud{}, err
	}
	if err := r.settle(ctx, findings, partsOf(pooled), nearest); err != nil {
		return cloud.Cloud{}, err
	}
	rows := cloud.New(len(s.pointOf), 1)
	for row, point := range s.pointOf {
		rows.Coords[row] = findings[nearest[point]].dimension
	}
	return rows, nil
}

// localWidest reaches past the noise, wherever the whole cloud's tangents first show.
func (r *Result) localWidest() int {
	widest := max(4*localMembers, r.PointsUsed/16)
	for _, scale := range r.Scales {
		if scale.OnPlateau {
			return max(widest, 2*scale.Neighbours)
		}
	}
	return widest
}

// nearestOf lists the pooledAnchors points of the block that are nearest to x.
func nearestOf(block kernel.Block, x []float64) []int {
	squared := make([]float64, block.Len())
	block.SquaredDistances(squared, x)
	list := make([]neighbours.Neighbour, len(squared))
	for i, distance := range squared {
		list[i] = neighbours.Neighbour{Index: i, Distance: distance}
	}
	neighbours.Sort(list)
	nearest := make([]int, pooledAnchors)
	for i := range nearest {
		nearest[i] = list[i].Index
	}
	return nearest
}

// nearestAnchors finds each point's.
func (s *space) nearestAnchors(ctx context.Context, anchors int, options Options) ([]int32, error) {
	type best struct {
		anchor  int32
		squared float32
	}
	bests := make([][]best, parallel.Workers())
	for worker := range bests {
		bests[worker] = make([]best, s.len())
		for point := range bests[worker] {
			bests[worker][point].squared = math.MaxFloat32
		}
	}
	progress := func(done float64) { options.progress("placing each point", done) }
	err := s.scan(ctx, anchors, progress, func(worker, anchor int, points []int32, squared []float32) {
		for i, point := range points {
			if squared[i] < bests[worker][point].squared {
				bests[worker][point] = best{int32(anchor), squared[i]}
			}
		}
	})
	nearest := make([]int32, s.len())
	for point := range nearest {
		found := bests[0][point]
		for _, own := range bests[1:] {
			other := own[point]
			if other.squared < found.squared || other.squared == found.squared && other.anchor < found.anchor {
				found = other
			}
		}
		nearest[point] = found.anchor
	}
	return nearest, err
}
