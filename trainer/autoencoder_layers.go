package trainer

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/schema"
)

// The CNN works on square cells of pixels, and has these channels for each. GoMLX's convolutions are
// near the processor's limit on multiples of 32 channels, and several times slower on fewer or with strides.
const cellSide, cellChannels = 4, 32

// hiddenSize is the width of the dense layers, and the number of their residual blocks.
func (a Autoencoder) hiddenSize() (width, blocks int) {
	switch {
	case a.Convolutional:
		return 256, 0
	case len(a.Mean) <= 64 && a.Design.CodeWidth() <= 32:
		return 128, 2
	}
	return 256, 2
}

// readData takes centred data to the encoder's last hidden layer.
func (a Autoencoder) readData(scope *model.Scope, x *Node) *Node {
	if grid := a.Design.Grid; grid != nil {
		// Pixels differ from their mean by about a quarter.
		return gridTrunk(scope, MulScalar(toCells(x, *a.Design.Image, grid.Side), 4), nil, encoderBlocks)
	}
	if a.Convolutional {
		x = silu(convolve(scope.At("first"), toCells(x, *a.Design.Image, cellSide), cellChannels, 3))
		x = silu(convolve(scope.At("second"), x, cellChannels, 1.5))
		x = silu(convolve(scope.At("third"), x, cellChannels, 1.5))
		x = regroup(x, x.Shape().Dim(1)*x.Shape().Dim(2)*cellChannels)
	}
	width, blocks := a.hiddenSize()
	return silu(residualTrunk(scope, x, width, blocks))
}

// head takes the encoder's last hidden layer to so many numbers a row.
func (a Autoencoder) head(scope *model.Scope, hidden *Node, width int, gain float64) *Node {
	if grid := a.Design.Grid; grid != nil {
		return offGrid(scope, hidden, *grid, width, gain)
	}
	return dense(scope, hidden, width, gain)
}

// writeData takes a code to a number for each of the data's.
func (a Autoencoder) writeData(scope *model.Scope, code *Node) *Node {
	if grid := a.Design.Grid; grid != nil {
		return fromCells(scope, gridTrunk(scope, onGrid(code, *grid), nil, decoderBlocks), *a.Design.Image, grid.Side, 0.2)
	}
	hiddenWidth, blocks := a.hiddenSize()
	x := silu(residualTrunk(scope, MulScalar(code, 0.5), hiddenWidth, blocks))
	if !a.Convolutional {
		return dense(scope.At("output"), x, len(a.Mean), 0)
	}
	cells := latent.CellsOf(*a.Design.Image, cellSide)
	x = regroup(silu(dense(scope.At("map"), x, cells.Cells()*cellChannels, 1.5)), cells.Rows, cells.Columns, cellChannels)
	x = silu(convolve(scope.At("first"), x, cellChannels, 1.5))
	x = silu(convolve(scope.At("second"), x, 2*cellChannels, 1.5))
	// So few weights would be slow to grow from zero, and until then nothing would reach the encoder.
	return fromCells(scope, x, *a.Design.Image, cellSide, 1)
}

// toCells takes rows of pixels to [batch, rows, columns, the numbers of one square cell].
func toCells(x *Node, size schema.Image, side int) *Node {
	x = regroup(x, size.Height, size.Width, size.Channels)
	x = padSide(padSide(x, 1, side), 2, side)
	cells, line := latent.CellsOf(size, side), side*size.Channels
	x = Transpose(regroup(x, cells.Rows, side, cells.Columns, line), 2, 3)
	return regroup(x, cells.Rows, cells.Columns, side*line)
}

// fromCells has an output layer paint each cell of hidden [batch, rows, columns, channels], and gives rows of pixels.
func fromCells(scope *model.Scope, hidden *Node, size schema.Image, side int, gain float64) *Node {
	cells, line := latent.CellsOf(size, side), side*size.Channels
	x := dense(scope.At("output"), hidden, side*line, gain)
	x = Transpose(regroup(x, cells.Rows, cells.Columns, side, line), 2, 3)
	x = regroup(x, side*cells.Rows, side*cells.Columns, size.Channels)
	if size.Height != side*cells.Rows || size.Width != side*cells.Columns {
		x = Slice(x, AxisRange(), AxisRange(0, size.Height), AxisRange(0, size.Width))
	}
	return regroup(x, size.Size())
}

// padSide adds zeros to an axis until side divides its length.
func padSide(x *Node, axis, side int) *Node {
	zeros := MulScalar(SliceAxis(x, axis, AxisRange(0, 1)), 0)
	for x.Shape().Dim(axis)%side != 0 {
		x = Concatenate([]*Node{x, zeros}, axis)
	}
	return x
}
