package trainer

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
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
	if a.Convolutional {
		height, width, channels := a.Design.Image.Height, a.Design.Image.Width, a.Design.Image.Channels
		x = padSide(padSide(regroup(x, height, width, channels), 1), 2)
		x = silu(convolve(scope.At("first"), spaceToDepth(x), cellChannels, 3))
		x = silu(convolve(scope.At("second"), x, cellChannels, 1.5))
		x = silu(convolve(scope.At("third"), x, cellChannels, 1.5))
		x = regroup(x, x.Shape().Dim(1)*x.Shape().Dim(2)*cellChannels)
	}
	width, blocks := a.hiddenSize()
	return silu(residualTrunk(scope, x, width, blocks))
}

// writeData takes a code to a number for each of the data's.
func (a Autoencoder) writeData(scope *model.Scope, code *Node) *Node {
	hiddenWidth, blocks := a.hiddenSize()
	x := silu(residualTrunk(scope, MulScalar(code, 0.5), hiddenWidth, blocks))
	if !a.Convolutional {
		return dense(scope.At("output"), x, len(a.Mean), 0)
	}
	height, width := a.Design.Image.Height, a.Design.Image.Width
	rows, columns := (height+cellSide-1)/cellSide, (width+cellSide-1)/cellSide
	x = regroup(silu(dense(scope.At("map"), x, rows*columns*cellChannels, 1.5)), rows, columns, cellChannels)
	x = silu(convolve(scope.At("first"), x, cellChannels, 1.5))
	x = silu(convolve(scope.At("second"), x, 2*cellChannels, 1.5))
	// So few weights would be slow to grow from zero, and until then nothing would reach the encoder.
	x = depthToSpace(dense(scope.At("output"), x, cellSide*cellSide*a.Design.Image.Channels, 1))
	if height != cellSide*rows || width != cellSide*columns {
		x = Slice(x, AxisRange(), AxisRange(0, height), AxisRange(0, width))
	}
	return regroup(x, len(a.Mean))
}

// padSide adds zeros to an axis until cellSide divides its length.
func padSide(x *Node, axis int) *Node {
	zeros := MulScalar(SliceAxis(x, axis, AxisRange(0, 1)), 0)
	for x.Shape().Dim(axis)%cellSide != 0 {
		x = Concatenate([]*Node{x, zeros}, axis)
	}
	return x
}

// spaceToDepth folds each cell of x [batch, height, width, channels] into its channels.
func spaceToDepth(x *Node) *Node {
	rows, columns, line := x.Shape().Dim(1)/cellSide, x.Shape().Dim(2)/cellSide, cellSide*x.Shape().Dim(3)
	return regroup(Transpose(regroup(x, rows, cellSide, columns, line), 2, 3), rows, columns, cellSide*line)
}

// depthToSpace is the inverse of spaceToDepth.
func depthToSpace(x *Node) *Node {
	rows, columns, line := x.Shape().Dim(1), x.Shape().Dim(2), x.Shape().Dim(3)/cellSide
	return regroup(Transpose(regroup(x, rows, columns, cellSide, line), 2, 3), cellSide*rows, cellSide*columns, line/cellSide)
}
