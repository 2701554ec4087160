package onnx

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gomlx/compute-onnx/support/protos"
	ort "github.com/yalue/onnxruntime_go"
	"google.golang.org/protobuf/proto"

	"github.com/tubular/tubular/geometry/cloud"
)

// ErrCPUBuild is why CUDA is not used with the ONNX Runtime library that comes with the program.
var ErrCPUBuild = errors.New("this ONNX Runtime has no CUDA provider; set " + LibraryVariable + " to a CUDA build, as docs/gpu.md shows")

func appendCUDA(options *ort.SessionOptions) error {
	provider, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer func() { _ = provider.Destroy() }()
	// TF32 keeps ten bits of each product, too few for a denoiser at low noise. The default search
	// times every convolution algorithm, at every batch size, while a request waits.
	if err := provider.Update(map[string]string{"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}); err != nil {
		return err
	}
	return options.AppendExecutionProviderCUDA(provider)
}

// tryCUDA gives the cause and the cure if the CUDA provider cannot run a network.
func (r Runtime) tryCUDA() error {
	// ONNX Runtime looks for the provider in its own folder.
	folder, _ := filepath.Split(r.Path)
	if _, err := os.Stat(folder + "libonnxruntime_providers_cuda.so"); folder != "" && err != nil {
		return ErrCPUBuild
	}
	if err := cuda.try(); err != nil {
		return explainCUDA(err)
	}
	return nil
}

// explainCUDA picks the cause out of ONNX Runtime's page of C++ signatures. It leaves out the paths
// and the host's name.
func explainCUDA(err error) error {
	message := regexp.MustCompile(`/\S*/`).ReplaceAllString(err.Error(), "")
	if found := regexp.MustCompile(`(\S+): cannot open shared object`).FindStringSubmatch(message); found != nil {
		return fmt.Errorf("the CUDA provider lacks %s; install it as docs/gpu.md shows, and put its folder in LD_LIBRARY_PATH", found[1])
	}
	if cause := regexp.MustCompile(`\w+ failure \d+: [^;]*[^; ]`).FindString(message); cause != "" {
		message = cause
	}
	message, _, _ = strings.Cut(message, "\n")
	return fmt.Errorf("the CUDA provider cannot run (%s); check that nvidia-smi shows a GPU with free memory and a driver for this CUDA version", message)
}

// try runs a small network and checks its answer. A provider may load and yet lack the driver,
// cuBLAS, cuDNN or code for the card, so the network has a product and a convolution.
func (d Device) try() error {
	file, err := proto.Marshal(trialNetwork())
	if err != nil {
		return err
	}
	session, err := d.NewSession(file, trialSignature)
	if err != nil {
		return err
	}
	defer session.Close()
	x, y := cloud.Cloud{Dim: 2, Coords: []float64{1, 2}}, cloud.New(1, 1)
	if err := session.Run([]cloud.Cloud{y}, []cloud.Cloud{x}); err != nil {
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
