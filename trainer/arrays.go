package trainer

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// Tensor rounds values to a float32 tensor of the given dimensions.
func Tensor(values []float64, dims ...int) *tensors.Tensor {
	rounded := make([]float32, len(values))
	for i, v := range values {
		rounded[i] = float32(v)
	}
	return tensors.FromFlatDataAndDimensions(rounded, dims...)
}

// constant puts values into the graph as a float32 matrix of the given number of rows.
func constant(g *Graph, values []float64, rows int) *Node {
	return ConstTensor(g, Tensor(values, rows, len(values)/rows))
}

func asArguments(inputs []*tensors.Tensor) []any {
	arguments := make([]any, len(inputs))
	for i, input := range inputs {
		arguments[i] = input
	}
	return arguments
}

// release frees tensors now, since the garbage collector cannot see a GPU's memory filling.
func release(used ...*tensors.Tensor) {
	for _, tensor := range used {
		_ = tensor.FinalizeAll()
	}
}
