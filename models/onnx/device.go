package onnx

import (
	"fmt"
	"strings"
)

// A Device is where ONNX Runtime runs networks.
type Device struct {
	// Name is "cpu" or "cuda".
	Name string
	// WhyNotCUDA is set when "auto" fell back to the CPU. It gives the cause and the cure.
	WhyNotCUDA error
}

// CPU is the device of a model that is given no other.
var CPU = Device{Name: "cpu"}

var cuda = Device{Name: "cuda"}

// OpenDevice opens "cpu", "cuda", or "auto", which is CUDA where a trial network runs on it and else the CPU.
func OpenDevice(name string) (Device, error) {
	library, err := LoadRuntime()
	if err != nil {
		return Device{}, err
	}
	return chooseDevice(name, library.tryCUDA)
}

func chooseDevice(name string, tryCUDA func() error) (Device, error) {
	switch strings.ToLower(name) {
	case "cpu":
		return CPU, nil
	case "cuda":
		if err := tryCUDA(); err != nil {
			return Device{}, fmt.Errorf("CUDA is not usable: %w, or use --device cpu", err)
		}
		return cuda, nil
	case "auto":
		if err := tryCUDA(); err != nil {
			return Device{Name: CPU.Name, WhyNotCUDA: err}, nil
		}
		return cuda, nil
	}
	return Device{}, fmt.Errorf("there is no device %q; use auto, cpu or cuda", name)
}
