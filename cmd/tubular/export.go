package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
)

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export MODEL -o DIR",
		Short: "Copy a model for deployment: its ONNX files and model.json, without the checkpoint",
		Long: `Copy a model for deployment: its ONNX files and model.json, without the checkpoint.

An imported model also gets schedule.json, with timesteps and sigmas for diffusers, and its whole plans.`,
		Args: argumentCount(1, 1),
	}
	output := cmd.Flags().StringP("output", "o", "", "the folder to write")
	overwrite := cmd.Flags().Bool("overwrite", false, "replace the model that the folder holds")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *output == "" {
			return errors.New("name the folder to write with -o DIR")
		}
		model, err := models.Open(args[0])
		if err != nil {
			return err
		}
		if err := flat.Export(model, *output, *overwrite); err != nil {
			return err
		}
		result := exportResult{Output: *output}
		if schedule := flat.ScheduleOf(model); schedule != nil {
			result.Schedule, result.Diffusers = filepath.Join(*output, flat.ScheduleFile), schedule.Diffusers
		}
		return reportText(cmd, result)
	}
	return cmd
}

type exportResult struct {
	Output    string                `json:"output"`
	Schedule  string                `json:"schedule,omitempty"`
	Diffusers []flat.CustomSchedule `json:"diffusers,omitempty"`
}

func (r exportResult) String() string {
	var lines models.Lines
	lines.Add("wrote %s", r.Output)
	if r.Schedule != "" {
		lines.Add("%s has the plans, and these for diffusers:", r.Schedule)
	}
	for _, custom := range r.Diffusers {
		lines.Add("%d calls\ttimesteps=%s", custom.Calls, strings.ReplaceAll(fmt.Sprintf("%.6g", custom.Timesteps), " ", ", "))
	}
	return lines.String()
}
