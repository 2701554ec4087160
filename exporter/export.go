// Package exporter turns a trained network into an ONNX file, and checks the file against GoMLX.
package exporter

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/gomlx/compute"
	onnxbackend "github.com/gomlx/compute-onnx"
	"github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"google.golang.org/protobuf/proto"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/trainer"
)

// A Spec is a network to export.
type Spec struct {
	Network   trainer.Network
	Weights   trainer.Weights
	Signature onnx.Signature
	// Examples draws n rows of typical inputs, a cloud for each input.
	Examples func(random *rand.Rand, n int) []cloud.Cloud
	// Metadata is stored in the file, for programs that use it without its folder.
	Metadata map[string]string
}

// Export returns a self-contained ONNX file that takes batches of any size, and the largest
// difference from GoMLX that the check found. A file that fails the check is not returned.
func Export(spec Spec) (file []byte, difference float64, err error) {
	if file, err = translate(spec); err != nil {
		return nil, 0, fmt.Errorf("cannot export to ONNX: %w", err)
	}
	if file, err = annotate(file, spec); err != nil {
		return nil, 0, err
	}
	if difference, err = check(file, spec); err != nil {
		return nil, 0, fmt.Errorf("the ONNX export failed its check: %w", err)
	}
	return file, difference, nil
}

func translate(spec Spec) ([]byte, error) {
	backend, err := openTranslator()
	if err != nil {
		return nil, err
	}
	defer backend.Finalize()
	exec, err := spec.Weights.Compile(backend, spec.Network)
	if err != nil {
		return nil, err
	}
	defer exec.Finalize()
	exec.Store().WithVariableAsConst(true)
	var inputs []shapes.Shape
	for _, port := range spec.Signature.Inputs {
		inputs = append(inputs, shapes.MakeDynamic(dtypes.Float32, []int{shapes.DynamicDim, port.Width}, []string{"batch", ""}))
	}
	graph, err := exec.CompileStandalone(inputs...)
	if err != nil {
		return nil, err
	}
	defer graph.Finalize()
	var file bytes.Buffer
	inputNames, outputNames := spec.Signature.Names()
	err = onnxbackend.SaveModel(backend.Backend, backend.compiled, &file, inputNames, outputNames)
	return file.Bytes(), err
}

// A translator is GoMLX's ONNX backend, made to remember what it compiled. GoMLX's own way to
// reach that needs a build tag, without which the plain go commands would not build this module.
type translator struct {
	*onnxbackend.Backend
	compiled compute.Executable
}

type rememberingBuilder struct {
	compute.Builder
	translator *translator
}

func (t *translator) Builder(name string) compute.Builder {
	return rememberingBuilder{t.Backend.Builder(name), t}
}

func (b rememberingBuilder) Compile() (executable compute.Executable, err error) {
	b.translator.compiled, err = b.Builder.Compile()
	return b.translator.compiled, err
}

func openTranslator() (*translator, error) {
	runtime, err := onnx.LoadRuntime()
	if err != nil {
		return nil, err
	}
	onnxbackend.EnableAutoInstall(false)
	// The configuration string would split a path at a comma; the variable takes any.
	if err := os.Setenv("ONNXRUNTIME_SHARED_LIBRARY_PATH", runtime.Path); err != nil {
		return nil, err
	}
	backend, err := onnxbackend.New("cpu,intra_op_num_threads=1")
	if err != nil {
		return nil, err
	}
	t := &translator{Backend: backend.(*onnxbackend.Backend)}
	t.SetKeepModelProto(true)
	return t, nil
}

func annotate(file []byte, spec Spec) ([]byte, error) {
	var model protos.ModelProto
	if err := proto.Unmarshal(file, &model); err != nil {
		return nil, err
	}
	model.ProducerName = "tubular"
	onnx.Simplify(&model, spec.Signature)
	halveWeights(model.Graph)
	for _, key := range slices.Sorted(maps.Keys(spec.Metadata)) {
		model.MetadataProps = append(model.MetadataProps, &protos.StringStringEntryProto{Key: key, Value: spec.Metadata[key]})
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(&model)
}
