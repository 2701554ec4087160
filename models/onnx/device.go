package onnx

import (
	"fmt"
	"strings"
)

// A Device is where ONNX Runtime runs networks. The zero Device is the CPU.
type Device struct {
	// Name is "cpu", "cuda", "webgpu" or "auto".
	Name string
}

var (
	// CPU is the device of a model that is given no other.
	CPU = Device{"cpu"}
	// CUDA needs a CUDA build of ONNX Runtime.
	CUDA = Device{"cuda"}
	// WebGPU runs through Vulkan, or Metal on macOS.
	WebGPU = Device{"webgpu"}
	// Auto starts each network on the CPU, and moves its large calls to the Best device once that has proved faster.
	Auto = Device{"auto"}
)

// OpenDevice returns the device of that name. A GPU that is named must pass a trial; "auto" touches none.
func OpenDevice(name string) (Device, error) {
	if _, err := LoadRuntime(); err != nil {
		return Device{}, err
	}
	switch device := (Device{strings.ToLower(name)}); device {
	case CPU, Auto:
		return device, nil
	case CUDA, WebGPU:
		if err := device.Usable(); err != nil {
			return Device{}, fmt.Errorf("%s is not usable: %w, or use --device cpu", device.gpu().title, err)
		}
		return device, nil
	}
	return Device{}, fmt.Errorf("there is no device %q; use auto, cpu, cuda or webgpu", name)
}

// IsGPU reports whether all the device's work goes to a GPU.
func (d Device) IsGPU() bool { return d == CUDA || d == WebGPU }

// IsSoftware reports whether the device is WebGPU on a software adapter.
func (d Device) IsSoftware() bool {
	if d != WebGPU {
		return false
	}
	adapter, _ := FindAdapter()
	return adapter.Software
}

// Usable opens a GPU, once for the process. If that fails, it gives the cause, a semicolon and the cure.
func (d Device) Usable() error {
	if !d.IsGPU() {
		return nil
	}
	g := d.gpu()
	g.opening.Do(func() { g.unusable = d.open() })
	return g.unusable
}

// Best is the device itself, or for Auto the first that works of CUDA, a hardware WebGPU adapter and the CPU.
func (d Device) Best() Device {
	if d != Auto {
		return d
	}
	return best(Device.Usable, FindAdapter)
}

func best(usable func(Device) error, findAdapter func() (Adapter, error)) Device {
	if usable(CUDA) == nil {
		return CUDA
	}
	adapter, err := findAdapter()
	if err == nil && !adapter.Software && usable(WebGPU) == nil {
		return WebGPU
	}
	return CPU
}

// Lost is nil until a GPU that the device uses has stopped working. Only a new process can use that GPU again.
func (d Device) Lost() error {
	for device, g := range gpus {
		if g.lost.Load() && (d == device || d == Auto) {
			return fmt.Errorf("%w lost its %s device; start again, or use --device cpu", ErrRuntime, g.title)
		}
	}
	return nil
}
