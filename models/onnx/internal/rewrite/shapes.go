package rewrite

import (
	"math"
	"slices"
	"strings"
)

// elementwise lists the operations that broadcast their inputs against each other.
var elementwise = strings.Fields(`Abs Add And Cast Clip Cos Div Equal Erf Exp Floor Greater GreaterOrEqual Identity
	Less LessOrEqual Log Max Min Mul Neg Not Or Pow Reciprocal Relu Sigmoid Sign Sin Sqrt Sub Tanh Where`)

var reductions = strings.Fields("ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum")

// count is the number of elements in one row of the batch. It is not known for an empty or absurd shape.
func count(shape []int64) (elements int64, known bool) {
	elements, batches := 1, 0
	for _, size := range shape {
		switch {
		case size == batch:
			batches++
		case size < 1 || size > math.MaxInt32/elements:
			return 0, false
		default:
			elements *= size
		}
	}
	return elements, batches <= 1
}

// infer works out the shape of an operation's result, by the rules of ONNX's opset 18 and later.
func (v *value) infer() bool {
	first, known := v.inputs[0], false
	switch arity := len(v.inputs); {
	case slices.Contains(elementwise, v.op):
		v.shape, known = broadcastAll(v.inputs)
	case slices.Contains(reductions, v.op) && arity == 2:
		known = v.inferReduction()
	case v.op == "Shape":
		known = v.inferShape()
	case v.op == "Concat":
		known = v.inferConcat()
	case v.op == "Transpose":
		known = v.inferTranspose()
	case v.op == "Slice" && arity == 5:
		known = v.inferSlice()
	case v.op == "Conv" && arity >= 2:
		known = v.inferConv()
	case v.op == "Reshape" && arity == 2:
		v.shape, v.sizes = v.inputs[1].sizes, first.sizes
		known = v.inputs[1].isList() && sameCount(first.shape, v.shape)
	case v.op == "Expand" && arity == 2 && v.inputs[1].isList():
		v.shape, known = broadcast(first.shape, v.inputs[1].sizes)
	case v.op == "Gather" && arity == 2 && len(first.shape) > 0:
		v.shape, known = slices.Concat(v.inputs[1].shape, first.shape[1:]), v.attributes.number("axis", 0) == 0
	case v.op == "MatMul" && arity == 2 && len(first.shape) >= 2 && len(v.inputs[1].shape) == 2:
		last, matrix := len(first.shape)-1, v.inputs[1].shape
		v.shape, known = slices.Concat(first.shape[:last], matrix[1:]), first.shape[last] == matrix[0]
	}
	_, sane := count(v.shape)
	return known && sane
}

func (v *value) isList() bool { return len(v.shape) == 1 && int64(len(v.sizes)) == v.shape[0] }

func sameCount(a, b []int64) bool {
	inA, _ := count(a)
	inB, _ := count(b)
	return inA == inB && slices.Contains(a, batch) == slices.Contains(b, batch)
}

// padded puts ones before a shape, up to the rank.
func padded(shape []int64, rank int) []int64 {
	return slices.Concat(slices.Repeat([]int64{1}, max(rank-len(shape), 0)), shape)
}

func broadcast(a, b []int64) (shape []int64, known bool) {
	shape = padded(a, len(b))
	for axis, size := range padded(b, len(a)) {
		if shape[axis] == 1 {
			shape[axis] = size
		}
		if size != 1 && size != shape[axis] {
			return nil, false
		}
	}
	return shape, true
}

func broadcastAll(values []*value) (shape []int64, known bool) {
	for _, v := range values {
		shape, known = broadcast(shape, v.shape)
		if !known {
			break
		}
	}
	return shape, known
}

// areAxes accepts distinct axes, counted from the first.
func areAxes(axes []int64, shape []int64) bool {
	for i, axis := range axes {
		if axis < 0 || axis >= int64(len(shape)) || slices.Contains(axes[:i], axis) {
			return false
		}
	}
	return len(axes) > 0
}

func (v *value) inferReduction() bool {
	shape, axes := v.inputs[0].shape, v.inputs[1].sizes
	for axis, size := range shape {
		if !slices.Contains(axes, int64(axis)) {
			v.shape = append(v.shape, size)
		} else if v.attributes.number("keepdims", 1) != 0 {
			v.shape = append(v.shape, 1)
		}
	}
	return areAxes(axes, shape)
}

func (v *value) inferShape() bool {
	shape := v.inputs[0].shape
	start, end := v.attributes.number("start", 0), v.attributes.number("end", int64(len(shape)))
	if start < 0 || start >= end || end > int64(len(shape)) {
		return false
	}
	v.shape, v.sizes = []int64{end - start}, shape[start:end]
	return true
}

func (v *value) inferConcat() bool {
	axis, first := v.attributes.number("axis", -1), v.inputs[0].shape
	if !areAxes([]int64{axis}, first) {
		return false
	}
	v.shape = slices.Clone(first)
	v.shape[axis] = 0
	for _, input := range v.inputs {
		if len(input.shape) != len(first) || input.shape[axis] == batch ||
			!slices.Equal(input.shape[:axis], first[:axis]) || !slices.Equal(input.shape[axis+1:], first[axis+1:]) {
			return false
		}
		v.shape[axis] += input.shape[axis]
		v.sizes = append(v.sizes, input.sizes...)
	}
	if !v.isList() || len(v.sizes) > longestList {
		v.sizes = nil
	}
	return true
}

func (v *value) inferTranspose() bool {
	shape, order := v.inputs[0].shape, v.attributes.find("perm").GetInts()
	if len(order) != len(shape) || !areAxes(order, shape) {
		return false
	}
	for _, axis := range order {
		v.shape = append(v.shape, shape[axis])
	}
	return true
}

// inferSlice accepts slices that run forwards and keep the whole batch.
func (v *value) inferSlice() bool {
	v.shape = slices.Clone(v.inputs[0].shape)
	starts, ends, axes, steps := v.inputs[1].sizes, v.inputs[2].sizes, v.inputs[3].sizes, v.inputs[4].sizes
	if !areAxes(axes, v.shape) || len(starts) != len(axes) || len(ends) != len(axes) || len(steps) != len(axes) {
		return false
	}
	for i, axis := range axes {
		start, end, step := starts[i], min(ends[i], v.shape[axis]), steps[i]
		switch {
		case start == 0 && ends[i] == math.MaxInt64 && step == 1:
		case start < 0 || start >= end || step < 1:
			return false
		default:
			v.shape[axis] = 1 + (end-start-1)/step
		}
	}
	return true
}

// inferConv accepts convolutions that keep the size of their input.
func (v *value) inferConv() bool {
	image, kernel, pads := v.inputs[0].shape, v.inputs[1].shape, v.attributes.find("pads").GetInts()
	axes := len(image) - 2
	if axes < 1 || len(kernel) != len(image) || len(pads) != 2*axes || v.attributes.find("auto_pad") != nil {
		return false
	}
	for i := range axes {
		if pads[i]+pads[axes+i] != kernel[2+i]-1 {
			return false
		}
	}
	v.shape = slices.Concat(image[:1], kernel[:1], image[2:])
	steps := slices.Concat(v.attributes.find("strides").GetInts(), v.attributes.find("dilations").GetInts())
	return !slices.ContainsFunc(steps, func(step int64) bool { return step != 1 })
}
