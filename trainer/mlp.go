package trainer

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// residualMLP maps features [batch, inputs] to [batch, outputs] through blocks of two layers.
// Its output starts at zero.
func residualMLP(scope *model.Scope, features *Node, width, blocks, outputs int) *Node {
	return outerDense(scope.At("output"), residualTrunk(scope, features, width, blocks), outputs, 0)
}

// residualTrunk is residualMLP without its last layer.
func residualTrunk(scope *model.Scope, features *Node, width, blocks int) *Node {
	hidden := outerDense(scope.At("input"), features, width, 2)
	for block := range blocks {
		inner := silu(dense(scope.At("block%d_in", block), hidden, width, 1))
		hidden = Add(hidden, dense(scope.At("block%d_out", block), inner, width, 1/math.Sqrt(float64(blocks))))
	}
	return hidden
}

// levelFeatures describes noise levels [batch, 1] by log σ and a few of its sines and cosines.
func levelFeatures(sigma *Node) *Node {
	level := MulScalar(AddScalar(Log(sigma), 1.5), 0.5)
	phases := Mul(level, Const(sigma.Graph(), [][]float32{{1, 2}}))
	return Concatenate([]*Node{level, Sin(phases), Cos(phases)}, 1)
}

// classFeatures takes classes [batch, 1], numbered from 0, to a feature for each, of which one is not zero.
func classFeatures(labels *Node, classes int) *Node {
	// The one feature must hold its own beside some dozens of coordinates.
	const height = 3
	numbers := make([]float64, classes)
	for k := range numbers {
		numbers[k] = float64(k)
	}
	return MulScalar(MaxScalar(OneMinus(Abs(Sub(labels, constant(labels.Graph(), numbers, 1)))), 0), height)
}
