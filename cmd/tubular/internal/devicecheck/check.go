// Package devicecheck trains and runs a small network of each kind of model on a machine's devices,
// and holds the results to the CPU's.
package devicecheck

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/exporter"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/trainer"
)

const (
	// Steps is the length of each training run, and Rows the size of each inference.
	Steps, Rows = 16, 1024
	// lossTolerance allows for AdamW, whose first steps turn a gradient's rounding into a whole step.
	lossTolerance = 2e-3
)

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

// Run checks training on one device and inference on another, for every kind of model.
func Run(ctx context.Context, training *trainer.Device, inference onnx.Device, progress func(stage string, done float64)) ([]Result, error) {
	cpu, err := trainer.OpenDevice("cpu")
	if err != nil {
		return nil, err
	}
	defer cpu.Close()
	all, err := subjects(ctx)
	if err != nil {
		return nil, err
	}
	var results []Result
	for i, s := range all {
		progress("checking "+s.kind, float64(i)/float64(len(all)))
		checked, err := s.check(ctx, cpu, training, inference)
		if err != nil {
			return nil, fmt.Errorf("checking %s: %w", s.kind, err)
		}
		results = append(results, checked...)
	}
	return results, nil
}

// check runs the same ONNX files, those of the CPU's weights, on both sides.
func (s subject) check(ctx context.Context, cpu, training *trainer.Device, inference onnx.Device) ([]Result, error) {
	weights, want, err := s.train(ctx, cpu)
	if err != nil {
		return nil, err
	}
	_, got, err := s.train(ctx, training)
	if err != nil {
		return nil, err
	}
	results := []Result{compare(s.kind, "training", training.Name, got, want, lossTolerance)}
	for _, file := range s.files {
		file.Weights = weights
		exported, _, err := exporter.Export(file.Spec)
		if err != nil {
			return nil, err
		}
		if inference == onnx.WebGPU {
			if err := inference.CheckPlacement(exported, file.Signature); err != nil {
				return nil, fmt.Errorf("part of %s would run on the CPU: %w", file.name, err)
			}
		}
		if want, err = infer(onnx.CPU, exported, file.Spec); err != nil {
			return nil, err
		}
		if got, err = infer(inference, exported, file.Spec); err != nil {
			return nil, err
		}
		results = append(results, compare(s.kind, file.name, inference.Name, got, want, onnx.Agreement))
	}
	return results, nil
}

func (s subject) train(ctx context.Context, device *trainer.Device) (trainer.Weights, outcome, error) {
	// A job's validation batches belong to the first device that sees them, so each run has its own.
	job := s.job()
	job.Validation = job.Validation[:1]
	last, err := trainer.Train(ctx, device, job, trainer.Checkpoint{Seed: 1}, trainer.Run{Budget: trainer.Budget{Steps: Steps}})
	if err != nil {
		return nil, outcome{}, err
	}
	return last.Best, outcome{[]float64{last.BestLoss}, last.Seconds}, nil
}

// infer times its second run, since the first also allocates and plans.
func infer(device onnx.Device, file []byte, spec exporter.Spec) (outcome, error) {
	session, err := device.NewSession(file, spec.Signature)
	if err != nil {
		return outcome{}, err
	}
	defer session.Close()
	var outputs []cloud.Cloud
	for _, port := range spec.Signature.Outputs {
		outputs = append(outputs, cloud.New(Rows, port.Width))
	}
	var result outcome
	for run := range 2 {
		inputs, began := spec.Examples(diffusion.Stream(1, run), Rows), time.Now()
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
