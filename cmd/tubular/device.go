package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
)

// deviceFlag adds --device to a command that runs trained networks.
func deviceFlag(cmd *cobra.Command) {
	cmd.Flags().String("device", "auto", "where to run the networks: auto, cpu, cuda or webgpu")
}

// openDevice opens the device of deviceFlag.
func openDevice(cmd *cobra.Command) (onnx.Device, error) {
	return onnx.OpenDevice(cmd.Flag("device").Value.String())
}

// openModel opens a model folder or a ready-trained model on the device of deviceFlag.
func openModel(cmd *cobra.Command, name string) (models.Model, error) {
	model, err := models.Open(name)
	if err != nil {
		return nil, err
	}
	if model.Info().Device, err = openDevice(cmd); err != nil {
		return nil, err
	}
	return model, nil
}

// whyNotWebGPU gives the cause and the cure if "auto" would not take WebGPU.
func whyNotWebGPU() error {
	adapter, err := onnx.FindAdapter()
	if err == nil && adapter.Software {
		return fmt.Errorf("%s is a software adapter, far slower than the CPU; install your GPU's Vulkan driver", adapter.Name)
	}
	return onnx.WebGPU.Usable()
}
