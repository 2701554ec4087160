package exact

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// A tile is left out where all its weights are below e^−weightless of the largest, which is 1e-13.
const weightless = 30

// tileBounds holds a ball round each tile of a cloud's block. Its centre is one of the tile's points.
type tileBounds struct {
	points  int
	centres kernel.Block
	radii   []float64
}

func boundTiles(points cloud.Cloud) tileBounds {
	var centres []int
	var radii []float64
	for from := 0; from < points.Len(); from += kernel.Tile {
		tile := points.Slice(from, min(from+kernel.Tile, points.Len()))
		block, squared := kernel.NewBlock(tile), make([]float64, tile.Len())
		block.SquaredDistances(squared, tile.Mean())
		centre := floats.MinIdx(squared)
		block.SquaredDistances(squared, tile.At(centre))
		centres = append(centres, from+centre)
		radii = append(radii, math.Sqrt(floats.Max(squared)))
	}
	return tileBounds{points.Len(), kernel.NewBlock(points.Pick(centres)), radii}
}

// A span is the points from one up to another, which starts a tile.
type span struct{ from, to int }

// A tileSearch is one goroutine's memory for finding tiles.
type tileSearch struct {
	tileBounds
	squared []float64
	reached []bool
	spans   []span
}

func (b tileBounds) newSearch() *tileSearch {
	return &tileSearch{tileBounds: b, squared: make([]float64, len(b.radii)), reached: make([]bool, len(b.radii))}
}

// inReach sets and returns the spans of the tiles that can hold weight for any of the queries.
func (s *tileSearch) inReach(queries cloud.Cloud, sigma float64) []span {
	clear(s.reached)
	for i := range queries.Len() {
		s.centres.SquaredDistances(s.squared, queries.At(i))
		// The margin keeps the nearest centre's tile through rounding.
		reach := math.Sqrt(kernel.Min(s.squared)+2*weightless*sigma*sigma) * (1 + 1e-12)
		for k, radius := range s.radii {
			if !(s.squared[k] > (reach+radius)*(reach+radius)) {
				s.reached[k] = true
			}
		}
	}
	s.spans = s.spans[:0]
	for k, reached := range s.reached {
		if !reached {
			continue
		}
		if k == 0 || !s.reached[k-1] {
			s.spans = append(s.spans, span{from: k * kernel.Tile})
		}
		s.spans[len(s.spans)-1].to = min((k+1)*kernel.Tile, s.points)
	}
	return s.spans
}
