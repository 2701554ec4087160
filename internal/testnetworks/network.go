package testnetworks

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/compute/dtypes/float16"
	"gonum.org/v1/gonum/floats"
	"google.golang.org/protobuf/proto"
)

// A Network is a mixture as one kind of file. Its means are in the network's own order.
type Network struct {
	Mixture
	// Prediction has diffusers' name. Sigmas are the levels of the timesteps from 0; a flow's run to 1,000.
	Prediction string
	Sigmas     []float64
	// Shape is that of a sample, by default a row. OpenShape leaves its sizes out of the file.
	Shape     []int
	OpenShape bool
	// Batch, if positive, is the only size of batch. Traced has a size of 1, and declares it open.
	Batch  int
	Traced bool
	// RealTime takes the timestep as a float, and SharedTime as a scalar.
	RealTime, SharedTime bool
	// Classes adds a class input, Variance doubles the answer's channels, Half computes in float16,
	// and Unnamed names the inputs as an exporter does when it is given no names.
	Classes, Variance, Half, Unnamed bool
	// Extra, if set, names one more input, of shape [batch, 77, 8].
	Extra string
	// External, if set, is where the file says that its weights are. Write puts them in weights.data.
	External string
}

// Write saves the network in a folder, and returns its path.
func (n Network) Write(t testing.TB, dir string) string {
	t.Helper()
	file, weights, err := n.Files()
	if err != nil {
		t.Fatal(err)
	}
	for name, contents := range map[string][]byte{"network.onnx": file, "weights.data": weights} {
		if err := os.WriteFile(filepath.Join(dir, name), contents, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, "network.onnx")
}

// Files gives the ONNX file, and any weights that are outside it.
func (n Network) Files() (file, weights []byte, err error) {
	g := n.graph()
	for _, array := range g.Initializer {
		if n.External == "" || array.RawData == nil {
			continue
		}
		array.DataLocation, array.ExternalData = protos.TensorProto_EXTERNAL, []*protos.StringStringEntryProto{
			{Key: "location", Value: n.External},
			{Key: "offset", Value: strconv.Itoa(len(weights))}, {Key: "length", Value: strconv.Itoa(len(array.RawData))},
		}
		weights, array.RawData = append(weights, array.RawData...), nil
	}
	file, err = proto.Marshal(&protos.ModelProto{IrVersion: 8, OpsetImport: []*protos.OperatorSetIdProto{{Version: 14}}, Graph: g})
	return file, weights, err
}

func (n Network) graph() *protos.GraphProto {
	g := graph{&protos.GraphProto{Name: "mixture"}, int32(protos.TensorProto_FLOAT)}
	if n.Half {
		g.real = int32(protos.TensorProto_FLOAT16)
	}
	if n.Shape == nil {
		n.Shape = []int{n.Dim()}
	}
	sample, time, label := n.declareInputs(g)
	rows := -1
	if n.Batch > 0 || n.Traced {
		rows = max(n.Batch, 1)
	}
	seen := g.op("Reshape", sample, g.list(rows, n.Dim()))
	signal, noise := n.shares(g, g.op("Reshape", time, g.list(-1, 1)))
	// seen = signal·clean + noise·ε has this variance about signal·mean.
	variance := g.op("Add", g.op("Mul", noise, noise), g.op("Mul", g.op("Mul", signal, signal), g.number(n.Spread*n.Spread)))
	means := g.reals(n.Means.Coords, n.Means.Len(), n.Dim())
	var mean string
	if n.Classes {
		mean = g.op("Gather", means, label)
	} else {
		var halfSquares []float64
		for _, m := range n.Means.Rows() {
			halfSquares = append(halfSquares, floats.Dot(m, m)/2)
		}
		along := g.op("Sub", g.op("MatMul", seen, g.op("Transpose", means)), g.op("Mul", signal, g.reals(halfSquares, len(halfSquares))))
		mean = g.op("MatMul", g.op("Softmax", g.op("Div", g.op("Mul", along, signal), variance)), means)
	}
	scaled := g.op("Div", g.op("Sub", seen, g.op("Mul", signal, mean)), variance)
	epsilon, clean := g.op("Mul", noise, scaled), g.op("Add", mean, g.op("Mul", g.op("Mul", signal, g.number(n.Spread*n.Spread)), scaled))
	answer := map[string]string{
		"epsilon": epsilon, "sample": clean, "flow_prediction": g.op("Sub", epsilon, clean),
		"v_prediction": g.op("Sub", g.op("Mul", signal, epsilon), g.op("Mul", noise, clean)),
	}[n.Prediction]
	shape := slices.Concat([]int{rows}, n.Shape)
	if n.Variance {
		answer, shape[1] = g.with("axis", 1, g.op("Concat", answer, seen)), 2*shape[1]
	}
	g.Output = append(g.Output, declare(g.op("Reshape", answer, g.list(shape...)), g.real, slices.Concat([]int{n.Batch}, shape[1:])))
	return g.GraphProto
}

func (n Network) declareInputs(g graph) (sample, time, label string) {
	sample, time, label = "sample", "timestep", "class_labels"
	if n.Unnamed {
		// The first is also the name of the wrapped file's own input.
		sample, time, label = "x", "onnx::Cast_1", "input.3"
	}
	shape, timeType, timeShape := n.Shape, long, []int{n.Batch}
	if n.OpenShape {
		shape = make([]int, len(shape))
	}
	if n.RealTime {
		timeType = g.real
	}
	if n.SharedTime {
		timeShape = nil
	}
	g.Input = append(g.Input, declare(sample, g.real, slices.Concat([]int{n.Batch}, shape)), declare(time, timeType, timeShape))
	if n.Classes {
		g.Input = append(g.Input, declare(label, long, []int{n.Batch}))
	}
	if n.Extra != "" {
		g.Input = append(g.Input, declare(n.Extra, g.real, []int{n.Batch, 77, 8}))
	}
	return sample, time, label
}

// shares gives the weights of the clean point and of the noise in what the network sees.
func (n Network) shares(g graph, time string) (signal, noise string) {
	time = g.with("to", int(g.real), g.op("Cast", time))
	if n.Prediction == "flow_prediction" {
		noise = g.op("Div", time, g.number(1000))
		return g.op("Sub", g.number(1), noise), noise
	}
	var signals, noises []float64
	for _, sigma := range n.Sigmas {
		signals, noises = append(signals, 1/math.Hypot(1, sigma)), append(noises, sigma/math.Hypot(1, sigma))
	}
	step := g.with("to", int(long), g.op("Cast", g.op("Round", time)))
	return g.op("Gather", g.reals(signals, len(signals)), step), g.op("Gather", g.reals(noises, len(noises)), step)
}

const long = int32(protos.TensorProto_INT64)

// A graph computes with real numbers of one type.
type graph struct {
	*protos.GraphProto
	real int32
}

func (g graph) op(op string, inputs ...string) string {
	name := "node" + strconv.Itoa(len(g.Node))
	g.Node = append(g.Node, &protos.NodeProto{OpType: op, Input: inputs, Output: []string{name}})
	return name
}

// with gives the last node, whose value is passed through, an attribute.
func (g graph) with(name string, value int, last string) string {
	g.Node[len(g.Node)-1].Attribute = []*protos.AttributeProto{{Name: name, Type: protos.AttributeProto_INT, I: int64(value)}}
	return last
}

func (g graph) array(dataType int32, data []byte, sizes ...int) string {
	array := &protos.TensorProto{Name: "array" + strconv.Itoa(len(g.Initializer)), DataType: dataType, RawData: data}
	for _, size := range sizes {
		array.Dims = append(array.Dims, int64(size))
	}
	g.Initializer = append(g.Initializer, array)
	return array.Name
}

func (g graph) reals(values []float64, sizes ...int) string {
	var data []byte
	for _, v := range values {
		if g.real == int32(protos.TensorProto_FLOAT16) {
			data = binary.LittleEndian.AppendUint16(data, float16.FromFloat64(v).Bits())
		} else {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(v)))
		}
	}
	return g.array(g.real, data, sizes...)
}

func (g graph) number(value float64) string { return g.reals([]float64{value}) }

func (g graph) list(values ...int) string {
	var data []byte
	for _, v := range values {
		data = binary.LittleEndian.AppendUint64(data, uint64(v))
	}
	return g.array(long, data, len(values))
}

// declare leaves a size of 0 open.
func declare(name string, dataType int32, sizes []int) *protos.ValueInfoProto {
	tensor := &protos.TypeProto_Tensor{ElemType: dataType, Shape: new(protos.TensorShapeProto)}
	for axis, size := range sizes {
		dimension := &protos.TensorShapeProto_Dimension{Value: &protos.TensorShapeProto_Dimension_DimValue{DimValue: int64(size)}}
		if size == 0 {
			dimension.Value = &protos.TensorShapeProto_Dimension_DimParam{DimParam: "axis" + strconv.Itoa(axis)}
		}
		tensor.Shape.Dim = append(tensor.Shape.Dim, dimension)
	}
	return &protos.ValueInfoProto{Name: name, Type: &protos.TypeProto{Value: &protos.TypeProto_TensorType{TensorType: tensor}}}
}
