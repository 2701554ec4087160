package trainer

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// The CNN has these channels at a half and at a quarter of the image's side. It moves between the
// two by reshapes, which GoMLX runs far faster than strided and transposed convolutions.
const halfChannels, quarterChannels = 16, 32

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
		x = silu(convolve(scope.At("half"), spaceToDepth(x), halfChannels, 3))
		x = silu(convolve(scope.At("quarter"), spaceToDepth(x), quarterChannels, 1.5))
		x = silu(convolve(scope.At("deep"), x, quarterChannels, 1.5))
		x = regroup(x, x.Shape().Dim(1)*x.Shape().Dim(2)*quarterChannels)
	}
	width, blocks := a.hiddenSize()
	return silu(residualTrunk(scope, x, width, blocks))
}

// writeData takes a code to a number for each of the data's, all zero at first.
func (a Autoencoder) writeData(scope *model.Scope, code *Node) *Node {
	hiddenWidth, blocks := a.hiddenSize()
	x := silu(residualTrunk(scope, MulScalar(code, 0.5), hiddenWidth, blocks))
	if !a.Convolutional {
		return dense(scope.At("output"), x, len(a.Mean), 0)
	}
	height, width := a.Design.Image.Height, a.Design.Image.Width
	rows, columns := (height+3)/4, (width+3)/4
	x = regroup(silu(dense(scope.At("map"), x, rows*columns*quarterChannels, 1.5)), rows, columns, quarterChannels)
	x = silu(convolve(scope.At("deep"), x, quarterChannels, 1.5))
	x = depthToSpace(silu(convolve(scope.At("quarter"), x, 4*halfChannels, 1.5)))
	x = depthToSpace(convolve(scope.At("half"), x, 4*a.Design.Image.Channels, 0))
	if height != 4*rows || width != 4*columns {
		x = Slice(x, AxisRange(), AxisRange(0, height), AxisRange(0, width))
	}
	return regroup(x, len(a.Mean))
}

// padSide adds zeros to an axis until four divides its length.
func padSide(x *Node, axis int) *Node {
	zeros := MulScalar(SliceAxis(x, axis, AxisRange(0, 1)), 0)
	for x.Shape().Dim(axis)%4 != 0 {
		x = Concatenate([]*Node{x, zeros}, axis)
	}
	return x
}

// spaceToDepth folds each 2×2 square of x [batch, height, width, channels] into its channels.
func spaceToDepth(x *Node) *Node {
	height, width, channels := x.Shape().Dim(1)/2, x.Shape().Dim(2)/2, x.Shape().Dim(3)
	return regroup(Transpose(regroup(x, height, 2, width, 2*channels), 2, 3), height, width, 4*channels)
}

// depthToSpace is the inverse of spaceToDepth.
func depthToSpace(x *Node) *Node {
	height, width, channels := x.Shape().Dim(1), x.Shape().Dim(2), x.Shape().Dim(3)/4
	return regroup(Transpose(regroup(x, height, width, 2, 2*channels), 2, 3), 2*height, 2*width, channels)
}

// convolve is a convolution of width 3 along every axis of x [batch, positions..., channels].
func convolve(scope *model.Scope, x *Node, outputs int, gain float64) *Node {
	g, inputs := x.Graph(), x.Shape().Dim(-1)
	kernelDims, biasDims, taps := []int{inputs, outputs}, []int{1, outputs}, inputs
	for range x.Rank() - 2 {
		kernelDims, biasDims, taps = append([]int{3}, kernelDims...), append([]int{1}, biasDims...), 3*taps
	}
	kernel := weight(scope, g, "kernel", gain/math.Sqrt(float64(taps)), kernelDims...)
	return Add(Convolve(x, kernel).PadSame().Done(), weight(scope, g, "bias", 0, biasDims...))
}
