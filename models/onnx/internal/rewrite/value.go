package rewrite

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/gomlx/compute-onnx/support/protos"
)

// batch stands for the number of rows in a shape. It is also what Reshape takes for a size to work out.
const batch = -1

// A value is a tensor of a graph: an input, an array, or the result of an operation.
// The nil value is one whose shape cannot be worked out, and all that is computed from it is nil too.
type value struct {
	op         string
	inputs     []*value
	attributes attributes
	array      *protos.TensorProto
	// port is the name of an input.
	port string

	shape []int64
	// sizes holds the contents of a short list of whole numbers, which may include batch.
	sizes []int64
	// fixed is set if no input changes the value. ONNX Runtime computes such values as it loads.
	fixed bool
}

type attributes []*protos.AttributeProto

func (a attributes) find(name string) *protos.AttributeProto {
	i := slices.IndexFunc(a, func(attribute *protos.AttributeProto) bool { return attribute.Name == name })
	if i < 0 {
		return nil
	}
	return a[i]
}

func (a attributes) number(name string, otherwise int64) int64 {
	if found := a.find(name); found != nil {
		return found.I
	}
	return otherwise
}

func (a attributes) String() string { return fmt.Sprint([]*protos.AttributeProto(a)) }

func attribute(name string, number int64) attributes {
	return attributes{{Name: name, Type: protos.AttributeProto_INT, I: number}}
}

// A builder makes each distinct value once.
type builder map[string]*value

func (b builder) once(key string, v *value) *value {
	if b[key] == nil {
		b[key] = v
	}
	return b[key]
}

// node is the result of an operation, just as it is given.
func (b builder) node(op string, attributes attributes, inputs ...*value) *value {
	if len(inputs) == 0 || slices.Contains(inputs, nil) {
		return nil
	}
	v := &value{op: op, attributes: attributes, inputs: inputs, fixed: true}
	if !v.infer() {
		return nil
	}
	var key strings.Builder
	fmt.Fprint(&key, op, attributes)
	for _, input := range inputs {
		fmt.Fprintf(&key, " %p", input)
		v.fixed = v.fixed && input.fixed
	}
	return b.once(key.String(), v)
}

// longestList bounds the arrays that are read as sizes or axes, and compared by their contents.
const longestList = 8

func (b builder) array(array *protos.TensorProto) *value {
	count, known := count(array.Dims)
	// The empty list is the shape of a scalar.
	known = known || slices.Equal(array.Dims, []int64{0})
	if !known || slices.Contains(array.Dims, batch) {
		return nil
	}
	v := &value{array: array, shape: array.Dims, fixed: true}
	if count > longestList || array.DataType != int32(protos.TensorProto_INT64) {
		return v
	}
	v.sizes = slices.Clone(array.Int64Data)
	for raw := array.RawData; len(raw) >= 8; raw = raw[8:] {
		v.sizes = append(v.sizes, int64(binary.LittleEndian.Uint64(raw)))
	}
	if int64(len(v.sizes)) != count {
		return nil
	}
	return b.once(fmt.Sprint(v.shape, v.sizes), v)
}

func (b builder) list(sizes ...int64) *value {
	return b.array(&protos.TensorProto{
		DataType: int32(protos.TensorProto_INT64), Dims: []int64{int64(len(sizes))}, Int64Data: sizes,
	})
}

func (b builder) scalar(x float64) *value {
	return b.array(&protos.TensorProto{DataType: int32(protos.TensorProto_FLOAT), FloatData: []float32{float32(x)}})
}

// visit calls f once for each value that the outputs need, after it has done so for the value's inputs.
func visit(outputs []*value, f func(*value)) {
	seen := map[*value]bool{}
	var descend func(*value)
	descend = func(v *value) {
		if seen[v] {
			return
		}
		seen[v] = true
		for _, input := range v.inputs {
			descend(input)
		}
		f(v)
	}
	for _, output := range outputs {
		descend(output)
	}
}
