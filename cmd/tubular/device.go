package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/models"
)

// deviceFlag adds --device to a command that runs trained networks.
func deviceFlag(cmd *cobra.Command) {
	cmd.Flags().String("device", "auto", "where to run the networks: auto, cpu or cuda")
}

// openDevice opens the device of deviceFlag.
func openDevice(cmd *cobra.Command) (models.Device, error) {
	return models.OpenDevice(cmd.Flag("device").Value.String())
}

// openModel opens a model folder or a ready-trained model on the device of deviceFlag. It says why
// "auto" fell back to the CPU, except to those who neither named a device nor installed a CUDA build.
func openModel(cmd *cobra.Command, name string) (models.Model, error) {
	model, err := models.Open(name)
	if err != nil {
		return nil, err
	}
	if model.Info().Device, err = openDevice(cmd); err != nil {
		return nil, err
	}
	if why := model.Info().Device.WhyNotCUDA; why != nil && (cmd.Flags().Changed("device") || !errors.Is(why, models.ErrCPUBuild)) {
		notify(cmd, "using the CPU: %v", why)
	}
	return model, nil
}
