// Package trainer holds the networks, their losses, and the one loop that trains them with GoMLX.
package trainer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gomlx/compute"
	cuda "github.com/gomlx/compute-cuda"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/gomlx/core/graph"
)

// noArenas keeps the CPU backend's buffers on Go's heap. Its arenas hand syscall.Munmap a part of
// what they mapped, which it refuses, so every chunk that they retire stays in memory for good.
const noArenas = "constant_arena=false,activation_arena=false"

// A Device is where GoMLX computes.
type Device struct {
	Backend compute.Backend
	// Name is "cpu" or "cuda".
	Name string
	// WhyNotCUDA is set when "auto" fell back to the CPU.
	WhyNotCUDA error
}

// OpenDevice opens "cpu", "cuda", or "auto", which is CUDA where it works and else the CPU.
func OpenDevice(name string) (*Device, error) {
	switch strings.ToLower(name) {
	case "cpu":
		backend, err := gobackend.New(noArenas)
		return &Device{Backend: backend, Name: "cpu"}, err
	case "cuda":
		device, err := openCUDA()
		if err != nil {
			return nil, fmt.Errorf("CUDA is not usable (%w); install the NVIDIA driver and cuBLAS, or use --device cpu", err)
		}
		return device, nil
	case "auto":
		device, whyNot := openCUDA()
		if whyNot == nil {
			return device, nil
		}
		device, err := OpenDevice("cpu")
		device.WhyNotCUDA = whyNot
		return device, err
	case "webgpu":
		return nil, errors.New("training needs CUDA or the CPU, and WebGPU only runs trained models; use --device auto, cpu or cuda")
	}
	return nil, fmt.Errorf("there is no device %q; use auto, cpu or cuda", name)
}

// Close frees the device.
func (d *Device) Close() { d.Backend.Finalize() }

func openCUDA() (*Device, error) {
	// TF32 keeps ten bits of each product, too few for a denoiser at low noise.
	backend, err := cuda.New("notf32")
	if err != nil {
		return nil, firstLine(err)
	}
	// The driver alone opens the backend; only a product shows that cuBLAS is there too.
	_, err = graph.CallOnce(backend, func(x *graph.Node) *graph.Node { return graph.DotProduct(x, x) }, [][]float32{{1, 2}, {3, 4}})
	if err != nil {
		backend.Finalize()
		return nil, firstLine(err)
	}
	return &Device{Backend: backend, Name: "cuda"}, nil
}

// firstLine drops the page of search paths that follows the cause in GoMLX's CUDA errors.
func firstLine(err error) error {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return errors.New(line)
}
