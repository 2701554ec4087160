package transport

import (
	"context"
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// Below storedDim dimensions a cost is quicker to compute again than to fetch from memory.
	storedDim = 8
	// storedCosts caps the costs kept in memory, at 400 MB.
	storedCosts = 50_000_000
	bandRows    = 16
)

// costTable gives the rows of the table of costs ‖source − sink‖^order, without holding it whole.
type costTable struct {
	sources, sinks cloud.Cloud
	block          kernel.Block
	order          int
	// stored holds the first storedRows rows, stride apart.
	stored             []float64
	storedRows, stride int
	bands              [][]float64
}

func newCostTable(ctx context.Context, sources, sinks cloud.Cloud, order int) (*costTable, error) {
	c := &costTable{sources: sources, sinks: sinks, block: kernel.NewBlock(sinks), order: order, stride: kernel.Padded(sinks.Len())}
	c.bands = make([][]float64, parallel.Workers())
	if sources.Dim >= storedDim {
		c.storedRows = min(sources.Len(), storedCosts/c.stride/bandRows*bandRows)
	}
	c.stored = make([]float64, c.storedRows*c.stride)
	return c, parallel.For(ctx, c.storedRows, bandRows, func(_, from, to int) {
		c.compute(c.stored[from*c.stride:to*c.stride], from, to, c.stride)
	})
}

// compute fills dst with the first width costs of rows from to to−1.
func (c *costTable) compute(dst []float64, from, to, width int) {
	c.block.Slice(0, width).SquaredDistanceRows(dst, width, c.sources.Slice(from, to))
	if c.order == 1 {
		kernel.Sqrt(dst)
	}
}

// eachRow visits the first rows rows in parallel, each cut to width costs, a multiple of kernel.Tile.
func (c *costTable) eachRow(ctx context.Context, rows, width int, visit func(worker, row int, costs []float64)) error {
	return parallel.For(ctx, rows, bandRows, func(worker, from, to int) {
		if to <= c.storedRows {
			for row := from; row < to; row++ {
				visit(worker, row, c.stored[row*c.stride:][:width])
			}
			return
		}
		if c.bands[worker] == nil {
			c.bands[worker] = make([]float64, bandRows*c.stride)
		}
		step := bandRows
		if c.sources.Dim < storedDim {
			step = 1
		}
		for ; from < to; from += step {
			end := min(from+step, to)
			band := c.bands[worker][:(end-from)*width]
			c.compute(band, from, end, width)
			for row := from; row < end; row++ {
				visit(worker, row, band[(row-from)*width:][:width])
			}
		}
	})
}

func (c *costTable) at(row, column int) float64 {
	if row < c.storedRows {
		return c.stored[row*c.stride+column]
	}
	squared := kernel.SquaredDistance(c.sources.At(row), c.sinks.At(column))
	if c.order == 1 {
		return math.Sqrt(squared)
	}
	return squared
}
