package foreign

import (
	"strconv"

	"github.com/gomlx/compute-onnx/support/protos"
)

// A builder adds operations to a graph. They are written alike in every opset from leastOpset on.
type builder struct {
	graph *protos.GraphProto
	// prefix keeps its values' names apart from those of other graphs.
	prefix string
}

func (b builder) fresh() string {
	return b.prefix + strconv.Itoa(len(b.graph.Node)+len(b.graph.Initializer))
}

func (b builder) op(op string, inputs ...string) string { return b.opWith(op, nil, inputs...) }

func (b builder) opWith(op string, attribute *protos.AttributeProto, inputs ...string) string {
	node := &protos.NodeProto{OpType: op, Input: inputs, Output: []string{b.fresh()}}
	if attribute != nil {
		node.Attribute = append(node.Attribute, attribute)
	}
	b.graph.Node = append(b.graph.Node, node)
	return node.Output[0]
}

// name makes a value known under another name too.
func (b builder) name(value, name string) {
	b.graph.Node = append(b.graph.Node, &protos.NodeProto{OpType: "Identity", Input: []string{value}, Output: []string{name}})
}

func (b builder) array(array *protos.TensorProto) string {
	array.Name = b.fresh()
	b.graph.Initializer = append(b.graph.Initializer, array)
	return array.Name
}

func (b builder) floats(values []float64, sizes ...int) string {
	array := &protos.TensorProto{DataType: float, Dims: longs(sizes)}
	for _, v := range values {
		array.FloatData = append(array.FloatData, float32(v))
	}
	return b.array(array)
}

func (b builder) number(value float64) string { return b.floats([]float64{value}) }

func (b builder) list(values ...int) string {
	return b.array(&protos.TensorProto{DataType: long, Dims: []int64{int64(len(values))}, Int64Data: longs(values)})
}

func (b builder) cast(value string, dataType int32) string {
	return b.opWith("Cast", whole("to", int(dataType)), value)
}

func (b builder) reshape(value string, sizes ...int) string {
	return b.op("Reshape", value, b.list(sizes...))
}

func (b builder) transpose(value string, order ...int) string {
	return b.opWith("Transpose", &protos.AttributeProto{Name: "perm", Type: protos.AttributeProto_INTS, Ints: longs(order)}, value)
}

func (b builder) clip(value string, low, high float64) string {
	return b.op("Clip", value, b.number(low), b.number(high))
}

// head keeps the first entries along an axis.
func (b builder) head(value string, axis, count int) string {
	return b.op("Slice", value, b.list(0), b.list(count), b.list(axis))
}

func whole(name string, value int) *protos.AttributeProto {
	return &protos.AttributeProto{Name: name, Type: protos.AttributeProto_INT, I: int64(value)}
}

func longs(values []int) (converted []int64) {
	for _, v := range values {
		converted = append(converted, int64(v))
	}
	return converted
}

// declare describes a graph's input or output. A size of 0 is left open.
func declare(name string, dataType int32, sizes ...int) *protos.ValueInfoProto {
	shape := new(protos.TensorShapeProto)
	for _, size := range sizes {
		dimension := new(protos.TensorShapeProto_Dimension)
		if size > 0 {
			dimension.Value = &protos.TensorShapeProto_Dimension_DimValue{DimValue: int64(size)}
		}
		shape.Dim = append(shape.Dim, dimension)
	}
	tensor := &protos.TypeProto_TensorType{TensorType: &protos.TypeProto_Tensor{ElemType: dataType, Shape: shape}}
	return &protos.ValueInfoProto{Name: name, Type: &protos.TypeProto{Value: tensor}}
}
