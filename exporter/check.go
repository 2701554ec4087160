package exporter

import (
	"fmt"
	"math"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/trainer"
)

// Tolerance is the most that ONNX Runtime may differ from GoMLX: absolutely, or relatively for
// values larger than 1.
const Tolerance = 1e-4

// check runs the file and the network on batches of several sizes, and returns the largest difference.
func check(file []byte, spec Spec) (float64, error) {
	session, err := onnx.CPU.NewSession(file, spec.Signature)
	if err != nil {
		return 0, err
	}
	defer session.Close()
	device, err := trainer.OpenDevice("cpu")
	if err != nil {
		return 0, err
	}
	defer device.Close()
	exec, err := spec.Weights.Compile(device.Backend, spec.Network)
	if err != nil {
		return 0, err
	}
	defer exec.Finalize()
	largest := 0.0
	for _, rows := range []int{1, 2, 7, 64, 300} {
		difference, err := compare(session, exec, spec.Signature, spec.Examples(diffusion.Stream(0, rows), rows))
		if err != nil {
			return 0, err
		}
		if !(difference <= Tolerance) {
			return 0, fmt.Errorf("ONNX Runtime and GoMLX differ by %.2g on a batch of %d, and %g is allowed", difference, rows, Tolerance)
		}
		largest = max(largest, difference)
	}
	return largest, nil
}

func compare(session *onnx.Session, exec *model.Exec, signature onnx.Signature, inputs []cloud.Cloud) (float64, error) {
	rows := inputs[0].Len()
	var arguments []any
	for _, input := range inputs {
		arguments = append(arguments, trainer.Tensor(input.Coords, rows, input.Dim))
	}
	expected, err := exec.Call(arguments...)
	if err != nil {
		return 0, err
	}
	var outputs []cloud.Cloud
	for _, port := range signature.Outputs {
		outputs = append(outputs, cloud.New(rows, port.Width))
	}
	if err := session.Run(outputs, inputs); err != nil {
		return 0, err
	}
	largest := 0.0
	for p, output := range outputs {
		values, err := tensors.CopyFlatData[float32](expected[p])
		if err != nil {
			return 0, err
		}
		for i, v := range values {
			largest = max(largest, math.Abs(output.Coords[i]-float64(v))/max(1, math.Abs(float64(v))))
		}
	}
	return largest, nil
}
