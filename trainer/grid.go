package trainer

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/diffusion/latent"
)

const (
	// gridWidth is the number of channels in a cell, in every network that works on a grid of latents.
	gridWidth = 64
	// The decoder has the harder half of an autoencoder's work, and a denoiser must see across the whole grid.
	encoderBlocks, decoderBlocks, denoiserBlocks = 1, 2, 3
	// A grid's cells share their weights, so a few images already make a large batch for those.
	gridImageBatch, gridLatentBatch = 32, 64
	gridRate                        = 4e-3
)

// gridTrunk takes features [batch, rows, columns, any] through residual blocks, each of one convolution.
// context [batch, any] shifts every block alike in all cells, and may be nil.
func gridTrunk(scope *model.Scope, features, context *Node, blocks int) *Node {
	hidden := dense(scope.At("input"), features, gridWidth, 1.5)
	if context != nil {
		// Faces and products are centred, so a place says much of what is there.
		dims := hidden.Shape().Dimensions
		hidden = Add(hidden, weight(scope, hidden.Graph(), "places", 0.1, 1, dims[1], dims[2], gridWidth))
	}
	for block := range blocks {
		inner := convolve(scope.At("block%d_in", block), hidden, gridWidth, 1)
		if context != nil {
			inner = Add(inner, regroup(dense(scope.At("block%d_context", block), context, gridWidth, 1), 1, 1, gridWidth))
		}
		hidden = Add(hidden, dense(scope.At("block%d_out", block), silu(inner), gridWidth, 0.5))
	}
	return hidden
}

// onGrid unfolds codes [batch, latents] to [batch, rows, columns, depth].
func onGrid(codes *Node, grid latent.Grid) *Node {
	return regroup(codes, grid.Rows, grid.Columns, codes.Shape().Dim(1)/grid.Cells())
}

// offGrid takes hidden [batch, rows, columns, channels] to [batch, width], with the same weights in every cell.
func offGrid(scope *model.Scope, hidden *Node, grid latent.Grid, width int, gain float64) *Node {
	return regroup(dense(scope, hidden, width/grid.Cells(), gain), width)
}
