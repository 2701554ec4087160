package transport

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// Below storedDim dimensions a straight cost is quicker to compute again than to fetch from memory.
	storedDim = 40
	// StoredCosts is the most costs that are kept, in 512 MB.
	StoredCosts = 64_000_000
)

// costTable gives the costs, a row for each source.
type costTable struct {
	sources, sinks cloud.Cloud
	block          kernel.Block
	cost
	// stored holds the rows stride apart. Where it is nil, each worker computes bandRows rows at a
	// time into its band.
	stored           []float64
	stride, bandRows int
	bands            [][]float64
}

func newCostTable(ctx context.Context, sources, sinks cloud.Cloud, each cost) (*costTable, error) {
	c := &costTable{
		sources: sources, sinks: sinks, block: kernel.NewBlock(sinks), cost: each,
		stride: kernel.Padded(sinks.Len()), bandRows: 4, bands: make([][]float64, parallel.Workers()),
	}
	if sources.Dim < storedDim && c.geodesic == nil {
		return c, nil
	}
	// The sinks may not fit the cache, so more rows share each reading of them.
	c.bandRows = 32
	if sources.Len() > StoredCosts/c.stride {
		return c, nil
	}
	c.stored = make([]float64, sources.Len()*c.stride)
	return c, parallel.For(ctx, sources.Len(), c.bandRows, func(_, from, to int) {
		c.compute(c.stored[from*c.stride:to*c.stride], from, to, c.stride)
	})
}

// compute fills dst with the first width costs of rows from to to−1.
func (c *costTable) compute(dst []float64, from, to, width int) {
	if c.geodesic != nil && c.sphere == 0 {
		for row := from; row < to; row++ {
			c.fill(dst[(row-from)*width:][:width], c.sources.At(row), c.sinks)
		}
		return
	}
	c.block.Slice(0, width).SquaredDistanceRows(dst, width, c.sources.Slice(from, to))
	if c.sphere > 0 {
		squareArcs(dst, c.sphere)
	}
	c.fromSquares(dst)
}

// squareArcs turns squared chords into squared arcs. They err on the short side, so a lower bound stays one.
func squareArcs(squares []float64, curvature float64) {
	var slopes [1024]float64
	halvings := kernel.Halvings(curvature, math.Inf(1))
	for some := range slices.Chunk(squares, len(slopes)) {
		kernel.Arcs(some, slopes[:len(some)], curvature, halvings)
	}
}

// fromSquares turns squared distances into costs.
func (c cost) fromSquares(squares []float64) {
	if c.order == 1 {
		kernel.Sqrt(squares)
	}
}

// eachRow visits the first rows rows in parallel, each cut to width costs, a multiple of kernel.Tile.
func (c *costTable) eachRow(ctx context.Context, rows, width int, visit func(worker, row int, costs []float64)) error {
	return parallel.For(ctx, rows, c.bandRows, func(worker, from, to int) {
		if c.stored != nil {
			for row := from; row < to; row++ {
				visit(worker, row, c.stored[row*c.stride:][:width])
			}
			return
		}
		if c.bands[worker] == nil {
			c.bands[worker] = make([]float64, c.bandRows*c.stride)
		}
		band := c.bands[worker][:(to-from)*width]
		c.compute(band, from, to, width)
		for row := from; row < to; row++ {
			visit(worker, row, band[(row-from)*width:][:width])
		}
	})
}

func (c *costTable) at(row, column int) float64 {
	// A plan's own arcs get every digit.
	if c.stored != nil && c.sphere == 0 {
		return c.stored[row*c.stride+column]
	}
	if c.geodesic != nil {
		return c.between(c.sources.At(row), c.sinks.At(column))
	}
	squared := kernel.SquaredDistance(c.sources.At(row), c.sinks.At(column))
	if c.order == 1 {
		return math.Sqrt(squared)
	}
	return squared
}
