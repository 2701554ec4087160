package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/internal/testgpu"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/trainer"
)

const noGPUNotice = "**This machine has no GPU, so these are no GPU figures.** The sizes are tiny, and only show that the benchmark runs."

// A gpuBench knows the machine's devices.
type gpuBench struct {
	// devices are the CPU and then every GPU provider that works.
	devices []onnx.Device
	// real is set if one of them is hardware.
	real bool
}

// benchGPU checks and times training, sampling and serving on whatever GPU there is. Without one,
// it runs the same steps on SwiftShader.
func benchGPU(ctx context.Context, _ []string) error {
	if err := fallBackOnSwiftShader(ctx); err != nil {
		return err
	}
	b := findDevices()
	if !b.real {
		fmt.Printf("\n%s\n", noGPUNotice)
	}
	for _, part := range []func(context.Context) error{b.check, b.train, b.sample, b.command, b.serve} {
		if err := part(ctx); err != nil {
			return err
		}
	}
	if !b.real {
		fmt.Printf("\n%s\n", noGPUNotice)
	}
	return nil
}

// fallBackOnSwiftShader asks another process, since this one can choose its Vulkan drivers only once.
func fallBackOnSwiftShader(ctx context.Context) error {
	var found struct {
		Provider string
		Adapter  *onnx.Adapter
	}
	if _, err := runTubular(ctx, &found, "doctor"); err != nil {
		return err
	}
	_, missing := os.Stat(testgpu.SwiftShaderDriver)
	if found.Provider != onnx.CPU.Name || found.Adapter != nil || missing != nil {
		return nil
	}
	return os.Setenv(testgpu.DriversVariable, testgpu.SwiftShaderDriver)
}

func findDevices() gpuBench {
	b := gpuBench{devices: []onnx.Device{onnx.CPU}}
	printHeader("Device", "Found")
	printRow(onnx.CPU.Name, fmt.Sprint(runtime.GOMAXPROCS(0), " cores"))
	for _, device := range []onnx.Device{onnx.CUDA, onnx.WebGPU} {
		if err := device.Usable(); err != nil {
			printRow(device.Name, err)
			continue
		}
		about := "usable"
		if device == onnx.WebGPU {
			adapter, _ := onnx.FindAdapter()
			about = adapter.Name
		}
		printRow(device.Name, about)
		b.devices = append(b.devices, device)
		b.real = b.real || !device.IsSoftware()
	}
	return b
}

// size cuts a number of samples down to what the device can draw in a moment.
func (b gpuBench) size(device onnx.Device, n int) int {
	switch {
	case device.IsSoftware():
		return smallRequest
	case !b.real:
		return max(n/100, smallRequest)
	}
	return n
}

// check runs `doctor --check`, which fails if a GPU disagrees with the CPU.
func (b gpuBench) check(ctx context.Context) error {
	printHeader("Device", "Comparisons with the CPU", "Largest difference")
	for _, device := range b.devices[1:] {
		var found struct {
			Checks []struct{ Difference float64 }
		}
		if _, err := runTubular(ctx, &found, "doctor", "--check", "--device", device.Name); err != nil {
			return err
		}
		largest := 0.0
		for _, check := range found.Checks {
			largest = max(largest, check.Difference)
		}
		printRow(device.Name, len(found.Checks), largest)
	}
	return nil
}

// train runs the race of `bench train` for one length, on the CPU and on CUDA if it is there.
func (b gpuBench) train(ctx context.Context) error {
	printHeader("Training on", "Tubular, steps a second", "Held-out loss", "PyTorch, steps a second", "Held-out loss", "Ratio")
	for _, name := range []string{"cpu", "cuda"} {
		device, err := trainer.OpenDevice(name)
		if err != nil {
			printRow(name, "not usable", "", "", "", "")
			continue
		}
		err = printTraining(ctx, device)
		device.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

func printTraining(ctx context.Context, device *trainer.Device) error {
	race, err := newRace(ctx, device, loadShape)
	if err != nil {
		return err
	}
	ours, theirs, err := race.pace()
	if err != nil {
		return err
	}
	printRow(device.Name, raceSteps/ours.Seconds, ours.Loss, raceSteps/theirs.Seconds, theirs.Loss, theirs.Seconds/ours.Seconds)
	return nil
}

func (b gpuBench) serve(ctx context.Context) error {
	printHeader("Serving on", "Clients", "Samples each", "Samples a second", "Median, ms")
	for _, device := range append(b.devices, onnx.Auto) {
		if err := b.printServing(ctx, device); err != nil {
			return err
		}
	}
	return nil
}

func (b gpuBench) printServing(ctx context.Context, device onnx.Device) error {
	program := filepath.Join(testfiles.Root(), "bin", "tubular")
	s, err := startServer(ctx, nil, program, "serve", "--addr", "127.0.0.1:0", "--models", readyFolder(loadModel), "--device", device.Name, "--json")
	if err != nil {
		return err
	}
	defer func() { _ = s.stop() }()
	// The first round is long enough for auto to hold its trial.
	rounds := []time.Duration{6 * time.Second, loadRound}
	if !b.real {
		rounds = []time.Duration{loadRound / 5}
	}
	for _, c := range []crowd{{4, b.size(device, 10*largeRequest)}, {64, smallRequest}} {
		var got throughput
		for _, round := range rounds {
			got, err = c.press(ctx, []*server{s}, round)
			if err != nil {
				return err
			}
		}
		rounds = rounds[len(rounds)-1:]
		printRow(device.Name, c.clients, c.n, got.rate*float64(c.n), got.median)
	}
	return nil
}
