package onnx

import (
	"fmt"
	"math"

	"github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"github.com/tubular/tubular/geometry/cloud"
)

// newTrial loads a small network. A provider may load and yet lack the driver, cuBLAS, cuDNN or code
// for the card, so the network has a product and a convolution.
func (d Device) newTrial() (*Session, error) {
	file, err := proto.Marshal(trialNetwork())
	if err != nil {
		return nil, err
	}
	return d.NewSession(file, trialSignature)
}

// runTrial checks the trial's answer. It goes round Session.Run, which would answer a failure with another trial.
func runTrial(trial *Session) error {
	x, y := cloud.Cloud{Dim: 2, Coords: []float64{1, 2}}, cloud.New(1, 1)
	if err := trial.batcher.do([]cloud.Cloud{x, y}); err != nil {
		return err
	}
	if want := 5.0*7 + 6*10; !(math.Abs(y.Coords[0]-want) < 1e-3) {
		return fmt.Errorf("a trial network gave %g in place of %g", y.Coords[0], want)
	}
	return nil
}

var trialSignature = Signature{Inputs: []Port{{"x", 2}}, Outputs: []Port{{"y", 1}}}

// trialNetwork multiplies x by the matrix [1 2; 3 4], and convolves the result with [5 6].
func trialNetwork() *protos.ModelProto {
	float, long := int32(protos.TensorProto_FLOAT), int32(protos.TensorProto_INT64)
	port := func(name string) []*protos.ValueInfoProto {
		tensor := &protos.TypeProto_TensorType{TensorType: &protos.TypeProto_Tensor{ElemType: float}}
		return []*protos.ValueInfoProto{{Name: name, Type: &protos.TypeProto{Value: tensor}}}
	}
	return &protos.ModelProto{IrVersion: 9, OpsetImport: []*protos.OperatorSetIdProto{{Version: 17}}, Graph: &protos.GraphProto{
		Name: "trial", Input: port("x"), Output: port("y"),
		Initializer: []*protos.TensorProto{
			{Name: "matrix", DataType: float, Dims: []int64{2, 2}, FloatData: []float32{1, 2, 3, 4}},
			{Name: "shape", DataType: long, Dims: []int64{4}, Int64Data: []int64{-1, 1, 1, 2}},
			{Name: "kernel", DataType: float, Dims: []int64{1, 1, 1, 2}, FloatData: []float32{5, 6}},
		},
		Node: []*protos.NodeProto{
			{OpType: "MatMul", Input: []string{"x", "matrix"}, Output: []string{"product"}},
			{OpType: "Reshape", Input: []string{"product", "shape"}, Output: []string{"image"}},
			{OpType: "Conv", Input: []string{"image", "kernel"}, Output: []string{"filtered"}},
			{OpType: "Flatten", Input: []string{"filtered"}, Output: []string{"y"}},
		},
	}}
}
