package trainer

import (
	"math"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/nn"
)

// dense is x·W + b over x's last axis, with W first drawn at a spread of gain/√inputs.
// It is fused, so has no second derivative.
func dense(scope *model.Scope, x *Node, outputs int, gain float64) *Node {
	matrix, bias := denseWeights(scope, x, outputs, gain)
	return nn.Dense(x, matrix, bias, compute.DenseLayoutInputOutputs)
}

func denseWeights(scope *model.Scope, x *Node, outputs int, gain float64) (matrix, bias *Node) {
	inputs := x.Shape().Dim(-1)
	return weight(scope, x.Graph(), "matrix", gain/math.Sqrt(float64(inputs)), inputs, outputs), weight(scope, x.Graph(), "bias", 0, outputs)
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

func silu(x *Node) *Node { return activation.Apply(activation.TypeSilu, x) }

// regroup reshapes all axes but the batch's.
func regroup(x *Node, dims ...int) *Node {
	specs := []DimensionSpec{DimensionSpecFor(x, 0)}
	for _, dim := range dims {
		specs = append(specs, StaticDim(dim))
	}
	return DynamicReshape(x, specs...)
}

func rowSum(x *Node) *Node { return ReduceAndKeep(x, ReduceSum, 1) }

// polynomial takes its coefficients from the constant up.
func polynomial(x *Node, coefficients ...float64) *Node {
	last := len(coefficients) - 1
	sum := MulScalar(x, coefficients[last])
	for k := last - 1; k > 0; k-- {
		sum = Mul(AddScalar(sum, coefficients[k]), x)
	}
	return AddScalar(sum, coefficients[0])
}
