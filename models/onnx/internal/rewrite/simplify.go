package rewrite

import (
	"math"
	"slices"

	"github.com/gomlx/compute-onnx/support/protos"
)

// apply is the result of an operation, by the fewest kernels that these rules find.
func (b builder) apply(op string, attributes attributes, inputs ...*value) *value {
	v := b.node(op, attributes, inputs...)
	switch {
	case v == nil:
		return nil
	case op == "Identity", op == "Transpose" && slices.IsSorted(attributes.find("perm").GetInts()):
		return inputs[0]
	case op == "Expand" && slices.Equal(v.shape, inputs[0].shape):
		return inputs[0]
	case op == "Reshape":
		return b.reshape(inputs[0], v.shape)
	case op == "Gather":
		return b.gather(v)
	case slices.Contains(elementwise, op):
		return b.factor(b.expandLast(v))
	}
	return v
}

// reshape gives the new shape as a constant, where exported graphs compute it from the batch's size.
func (b builder) reshape(x *value, shape []int64) *value {
	if x != nil && x.op == "Reshape" {
		x = x.inputs[0]
	}
	if x == nil || slices.Equal(x.shape, shape) {
		return x
	}
	return b.node("Reshape", nil, x, b.list(shape...))
}

// expandLast computes an elementwise operation on what its inputs were expanded from. Broadcasting
// then does the expanding, in this operation or a later one.
func (b builder) expandLast(v *value) *value {
	inputs := slices.Clone(v.inputs)
	var target *value
	for i, input := range inputs {
		if input.op == "Expand" {
			inputs[i], target = input.inputs[0], input.inputs[1]
		}
	}
	if target == nil {
		return v
	}
	result := b.apply("Expand", nil, b.node(v.op, v.attributes, inputs...), target)
	if result == nil || !slices.Equal(result.shape, v.shape) {
		return v
	}
	return result
}

// factor turns g·a + (g·b)·c into g·(a + b·c). That is how a gradient g passes through SiLU, and
// the bracket is the same for every gradient.
func (b builder) factor(v *value) *value {
	isProduct := func(v *value) bool { return v.op == "Mul" && len(v.inputs) == 2 }
	if v.op != "Add" || len(v.inputs) != 2 {
		return v
	}
	left, right := v.inputs[0], v.inputs[1]
	if !isProduct(left) || !isProduct(right) || !isProduct(right.inputs[0]) {
		return v
	}
	gradient, inner := left.inputs[0], right.inputs[0]
	if inner.inputs[0] != gradient {
		return v
	}
	bracket := b.node("Add", nil, left.inputs[1], b.node("Mul", nil, inner.inputs[1], right.inputs[1]))
	return b.node("Mul", nil, gradient, bracket)
}

// gather keeps indices in 32 bits where they began so, since WebGPU has no wider whole numbers.
func (b builder) gather(v *value) *value {
	indices := b.narrow(v.inputs[1])
	if indices == nil {
		return v
	}
	return b.node("Gather", v.attributes, v.inputs[0], indices)
}

// narrow returns the same whole numbers as int32, or nil if they might not fit.
func (b builder) narrow(v *value) *value {
	to := protos.TensorProto_DataType(v.attributes.number("to", 0))
	switch {
	case v.op == "Cast" && to == protos.TensorProto_INT32:
		return v
	case v.op == "Cast" && to == protos.TensorProto_INT64:
		return b.narrow(v.inputs[0])
	case v.op == "Reshape":
		return b.reshape(b.narrow(v.inputs[0]), v.shape)
	case v.op == "Clip" && len(v.inputs) == 3:
		// CUDA has no Clip for int32.
		raised := b.node("Max", nil, b.narrow(v.inputs[0]), b.narrow(v.inputs[1]))
		return b.node("Min", nil, raised, b.narrow(v.inputs[2]))
	case v.array != nil && len(v.sizes) == 1 && v.sizes[0] >= 0 && v.sizes[0] <= math.MaxInt32:
		return b.array(&protos.TensorProto{
			DataType: int32(protos.TensorProto_INT32), Dims: v.shape, Int32Data: []int32{int32(v.sizes[0])},
		})
	}
	return nil
}
