// Package devicecheck trains and runs a small network of each kind of model on a machine's devices,
// and holds the results to the CPU's.
package devicecheck

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"time"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/pipeline"
)

const (
	// Steps is the length of each training run.
	Steps = 16
	// lossTolerance allows for AdamW, whose first steps turn a gradient's rounding into a whole step.
	lossTolerance = 2e-3
)

// Rows is the size of each inference on a device. A software adapter gets few, or the check would take minutes.
func Rows(device onnx.Device) int {
	if device.IsSoftware() {
		return 16
	}
	return 1024
}

// A Result compares one piece of work on a device with the same on the CPU.
type Result struct {
	Kind string `json:"kind"`
	// Work is "training", or the name of the ONNX file that was run.
	Work   string `json:"work"`
	Device string `json:"device"`
	// Difference is the largest between the validation losses or the outputs: absolute, or relative
	// for values larger than 1. It is nil if either side was not finite.
	Difference *float64 `json:"difference"`
	Agrees     bool     `json:"agrees"`
	Seconds    float64  `json:"seconds"`
	CPUSeconds float64  `json:"cpu_seconds"`
}

// An outcome is what one side computed, and how long it took once it was warm.
type outcome struct {
	values  []float64
	seconds float64
}

func compare(kind, work, device string, got, want outcome, tolerance float64) Result {
	result := Result{Kind: kind, Work: work, Device: device, Seconds: got.seconds, CPUSeconds: want.seconds}
	largest := 0.0
	for i, v := range want.values {
		largest = max(largest, math.Abs(got.values[i]-v)/max(1, math.Abs(v)))
	}
	if largest <= math.MaxFloat64 {
		result.Difference, result.Agrees = &largest, largest <= tolerance
	}
	return result
}

// Run checks training on the device of that name, and inference on another, for every kind of model.
func Run(ctx context.Context, training string, inference onnx.Device, progress func(stage string, done float64)) ([]Result, error) {
	var results []Result
	all := subjects()
	for i, s := range all {
		progress("checking "+s.kind, float64(i)/float64(len(all)))
		checked, err := s.check(ctx, training, inference)
		if err != nil {
			return nil, fmt.Errorf("checking %s: %w", s.kind, err)
		}
		results = append(results, checked...)
	}
	// The ready models' weights are far from where they began, and their layers wider.
	for _, name := range models.Ready() {
		model, err := models.OpenReady(name)
		if err != nil {
			return nil, err
		}
		checked, err := checkNetworks(name, model, inference)
		model.Close()
		if err != nil {
			return nil, fmt.Errorf("checking %s: %w", name, err)
		}
		results = append(results, checked...)
	}
	return results, nil
}

// check runs the same ONNX files, those of the CPU's weights, on both sides.
func (s subject) check(ctx context.Context, training string, inference onnx.Device) ([]Result, error) {
	model, want, err := s.train(ctx, onnx.CPU.Name)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	got := want
	if training != onnx.CPU.Name {
		var other models.Model
		other, got, err = s.train(ctx, training)
		if err != nil {
			return nil, err
		}
		other.Close()
	}
	results, err := checkNetworks(s.kind, model, inference)
	return slices.Insert(results, 0, compare(s.kind, "training", training, got, want, lossTolerance)), err
}

func (s subject) train(ctx context.Context, device string) (models.Model, outcome, error) {
	dir, err := os.MkdirTemp("", "tubular-check")
	if err != nil {
		return nil, outcome{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	options := pipeline.Options{Dir: dir, Steps: Steps, Seed: new(uint64(1)), Device: device, Independent: true}
	model, err := pipeline.Train(ctx, &pointfile.Table{Points: s.rows.Clone()}, s.recipe, options)
	if err != nil {
		return nil, outcome{}, err
	}
	record, loss := model.Info().Training, math.NaN()
	if record.ValidationLoss != nil {
		loss = *record.ValidationLoss
	}
	return model, outcome{[]float64{loss}, record.Seconds}, nil
}

func checkNetworks(kind string, model models.Model, device onnx.Device) (results []Result, _ error) {
	networks := model.Networks()
	for _, name := range slices.Sorted(maps.Keys(networks)) {
		file, signature := model.Info().File(name), networks[name]
		want, err := infer(onnx.CPU, file, signature, Rows(device))
		if err != nil {
			return nil, err
		}
		got, err := infer(device, file, signature, Rows(device))
		if err != nil {
			return nil, err
		}
		results = append(results, compare(kind, name, device.Name, got, want, onnx.Agreement))
	}
	return results, nil
}

// infer times its second run, since the first also compiles, allocates and plans.
func infer(device onnx.Device, file []byte, signature onnx.Signature, rows int) (outcome, error) {
	session, err := device.NewSession(file, signature)
	if err != nil {
		return outcome{}, err
	}
	defer session.Close()
	var inputs, outputs []cloud.Cloud
	random := diffusion.Stream(1, 0)
	for _, port := range signature.Inputs {
		// Positive rows of about unit length will do as points, pixels, codes and noise levels.
		input := cloud.New(rows, port.Width)
		for i := range input.Coords {
			input.Coords[i] = (0.05 + random.Float64()) / math.Sqrt(float64(port.Width))
		}
		inputs = append(inputs, input)
	}
	for _, port := range signature.Outputs {
		outputs = append(outputs, cloud.New(rows, port.Width))
	}
	var result outcome
	for range 2 {
		began := time.Now()
		if err := session.Run(outputs, inputs); err != nil {
			return outcome{}, err
		}
		result.seconds = time.Since(began).Seconds()
	}
	for _, output := range outputs {
		result.values = append(result.values, output.Coords...)
	}
	return result, nil
}
