package dimension

import (
	"context"
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

// Wider neighbourhoods than a list can hold are taken among ever fewer of the points, thinning times at each level.
const thinning = 4

// space is the points under a metric.
type space struct {
	*census
	*metric
	// held has the first points, which are read most often.
	held cloud.Cloud
}

// heldValues is the memory, in numbers, for points that are kept ready.
const heldValues = 1 << 22

func newSpace(c *census, m *metric) (*space, error) {
	_, columns := c.rows.Size()
	rows, err := c.head(max(mostAnchors, heldValues/columns))
	return &space{c, m, m.applyAll(rows)}, err
}

// gather copies count of the listed points, evenly spread, or all if there are fewer.
func (s *space) gather(list []neighbours.Neighbour, count int) (cloud.Cloud, error) {
	points, row := cloud.New(min(count, len(list)), s.held.Dim), make([]float64, len(s.unit))
	for i := range points.Len() {
		point := list[i*len(list)/points.Len()].Index
		if point < s.held.Len() {
			copy(points.At(i), s.held.At(point))
			continue
		}
		if err := s.rows.ReadRows(row, int(s.rowOf[point])); err != nil {
			return points, err
		}
		s.apply(points.At(i), row)
	}
	return points, nil
}

// A shortlist keeps the nearest of the points that it is offered.
type shortlist struct {
	list   []neighbours.Neighbour
	cutoff float32
}

func (s *shortlist) add(point int32, squared float32, size int) {
	s.list = append(s.list, neighbours.Neighbour{Index: int(point), Distance: float64(squared)})
	if len(s.list) == 2*size {
		neighbours.Sort(s.list)
		s.list, s.cutoff = s.list[:size], float32(s.list[size-1].Distance)
	}
}

func (s *shortlist) finish(size int) []neighbours.Neighbour {
	neighbours.Sort(s.list)
	list := append([]neighbours.Neighbour(nil), s.list[:min(size, len(s.list))]...)
	for i := range list {
		list[i].Distance = math.Sqrt(list[i].Distance)
	}
	s.list = nil
	return list
}

// surroundings are an anchor's nearest points at each level, among the first n/thinningˡᵉᵛᵉˡ.
type surroundings struct {
	levels [][]neighbours.Neighbour
	// twins counts the points that equal the anchor in single precision, itself included. They are in no list.
	twins int
}

// search finds the surroundings of the first points, with size neighbours at each level.
func (s *space) search(ctx context.Context, anchors, levels, size int, progress func(float64)) ([]surroundings, error) {
	near, lists := make([]surroundings, anchors), make([]shortlist, anchors*levels)
	for i := range lists {
		lists[i].cutoff = math.MaxFloat32
	}
	all := int32(s.len())
	err := s.scan(ctx, anchors, progress, func(_, anchor int, points []int32, squared []float32) {
		own := lists[anchor*levels:][:levels]
		for i, point := range points {
			if squared[i] == 0 {
				near[anchor].twins++
				continue
			}
			among := all
			for level := 0; level < levels && point < among; level++ {
				if squared[i] < own[level].cutoff {
					own[level].add(point, squared[i], size)
				}
				among /= thinning
			}
		}
	})
	for i := range lists {
		near[i/levels].levels = append(near[i/levels].levels, lists[i].finish(size))
	}
	return near, err
}

// scan reads the rows once, and tells visit the squared distances from each of the first points, the anchors,
// to all the points, a few at a time. No anchor is in two calls at once. A tree would save nothing in many dimensions.
func (s *space) scan(ctx context.Context, anchors int, progress func(float64), visit func(worker, anchor int, points []int32, squared []float32)) error {
	dim := s.held.Dim
	queries := make([]float32, (anchors+kernel.Queries)*dim)
	for k, v := range s.held.Head(anchors).Coords {
		queries[k] = float32(v)
	}
	block, point := kernel.NewSingleBlock(min(s.len(), batchRows(len(s.unit))), dim), make([]float64, dim)
	var points []int32
	return eachBatch(ctx, s.rows, func(first int, batch cloud.Cloud) error {
		progress(float64(first) / float64(len(s.pointOf)))
		points = points[:0]
		for i := range batch.Len() {
			if number := s.pointOf[first+i]; int(s.rowOf[number]) == first+i {
				s.apply(point, batch.At(i))
				block.Set(len(points), point)
				points = append(points, number)
			}
		}
		return parallel.For(ctx, anchors, 8*kernel.Queries, func(worker, from, to int) {
			var squared [kernel.Queries * kernel.Tile]float32
			for start := 0; start < len(points); start += kernel.Tile {
				tile := points[start:min(start+kernel.Tile, len(points))]
				for anchor := from; anchor < to; anchor += kernel.Queries {
					block.SquaredDistances(&squared, queries[anchor*dim:], start)
					for q := range min(kernel.Queries, to-anchor) {
						visit(worker, anchor+q, tile, squared[q*kernel.Tile:])
					}
				}
			}
		})
	})
}
