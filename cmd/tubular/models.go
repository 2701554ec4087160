package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/models"
)

func modelsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "models [MODEL...]",
		Short: "Describe model folders, or the ready-trained models",
		RunE: func(cmd *cobra.Command, names []string) error {
			open := models.Open
			if len(names) == 0 {
				names, open = models.Ready(), models.OpenReady
			}
			var summaries []fmt.Stringer
			for _, name := range names {
				model, err := open(name)
				if err != nil {
					return err
				}
				summaries = append(summaries, model.Summary())
			}
			return report(cmd, map[string]any{"models": summaries}, func(w io.Writer) {
				for i, summary := range summaries {
					if i > 0 {
						fmt.Fprintln(w)
					}
					fmt.Fprint(w, summary)
				}
			})
		},
	}
}

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export MODEL -o DIR",
		Short: "Copy a model for deployment: its ONNX files and model.json, without the checkpoint",
		Args:  argumentCount(1, 1),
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
		if err := model.Info().Export(*output, *overwrite); err != nil {
			return err
		}
		return report(cmd, map[string]string{"output": *output}, func(w io.Writer) { fmt.Fprintln(w, "wrote", *output) })
	}
	return cmd
}
