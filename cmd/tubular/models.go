package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/diffusion/tube"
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
			var summaries []modelSummary
			for _, name := range names {
				model, err := open(name)
				if err != nil {
					return err
				}
				summaries = append(summaries, summariseModel(model))
			}
			return report(cmd, map[string]any{"models": summaries}, func(w io.Writer) {
				for i, summary := range summaries {
					if i > 0 {
						fmt.Fprintln(w)
					}
					summary.print(w)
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
		if err := model.Export(*output, *overwrite); err != nil {
			return err
		}
		return report(cmd, map[string]string{"output": *output}, func(w io.Writer) { fmt.Fprintln(w, "wrote", *output) })
	}
	return cmd
}

// A modelSummary is a manifest without its long arrays. Lengths are in the data's units.
type modelSummary struct {
	Name      string           `json:"name"`
	Kind      string           `json:"kind"`
	About     string           `json:"about,omitempty"`
	Dimension int              `json:"dimension"`
	Columns   []string         `json:"columns,omitempty"`
	Geometry  *models.Geometry `json:"geometry,omitempty"`
	models.Training
	Sampler     *samplerSummary     `json:"sampler,omitempty"`
	Riemannian  *models.Riemannian  `json:"rdm,omitempty"`
	Autoencoder *models.Autoencoder `json:"autoencoder,omitempty"`
	Prior       *modelSummary       `json:"prior,omitempty"`
}

type samplerSummary struct {
	Calls     int          `json:"calls"`
	Quality   tube.Quality `json:"quality"`
	Reference tube.Quality `json:"reference"`
}

func summariseModel(m *models.Model) modelSummary {
	summary := modelSummary{Name: m.Name, Kind: m.Kind, About: m.About, Dimension: m.Dimension, Columns: m.Columns, Geometry: m.Geometry, Training: m.Training, Riemannian: m.Riemannian}
	if summary.Autoencoder = m.Autoencoder; m.Prior != nil {
		summary.Prior = new(summariseModel(m.PriorModel()))
	}
	if schedule := m.Sampler; schedule != nil {
		inDataUnits := func(q tube.Quality) tube.Quality {
			return tube.Quality{SlicedW1: m.Scale * q.SlicedW1, OffShape: m.Scale * q.OffShape}
		}
		summary.Sampler = &samplerSummary{schedule.Calls, inDataUnits(schedule.Rung(schedule.Calls).Quality), inDataUnits(schedule.Reference)}
	}
	return summary
}

func (s modelSummary) print(w io.Writer) {
	fmt.Fprintf(w, "model\t%s, of kind %s\n", s.Name, s.Kind)
	if s.About != "" {
		fmt.Fprintf(w, "about\t%s\n", s.About)
	}
	fmt.Fprintf(w, "data\t%d points of %d columns", s.Points, s.Dimension)
	if len(s.Columns) > 0 && len(s.Columns) <= 8 {
		fmt.Fprintf(w, " (%s)", strings.Join(s.Columns, ", "))
	}
	fmt.Fprintf(w, ", %d held out\n", s.HeldOut)
	if a := s.Autoencoder; a != nil {
		if a.Image != nil {
			fmt.Fprintf(w, "images\t%s\n", a.Image)
		}
		fmt.Fprintf(w, "latents\t%s, with a %s posterior and a %s likelihood\n", a.Space, a.Family, a.Likelihood)
	}
	if s.printTraining(w); s.Prior != nil {
		fmt.Fprintf(w, "prior\t%s, on %d coordinates\n", s.Prior.Kind, s.Prior.Dimension)
		s.Prior.printTraining(w)
	}
}

func (s modelSummary) printTraining(w io.Writer) {
	from := "the nearest point"
	if g := s.Geometry; g != nil && g.Radius != nil {
		from = "the shape"
		fmt.Fprintf(w, "geometry\tdimension %d, radius %.4g\n", g.Dimension, *g.Radius)
	} else if g != nil {
		fmt.Fprintf(w, "geometry\tdimension %d, no radius (%s)\n", g.Dimension, g.Verdict)
	}
	fmt.Fprintf(w, "training\t%s of %d weights, %d steps in %.0f s on the %s, seed %d\n", s.Network, s.Weights, s.Steps, s.Seconds, s.Device, s.Seed)
	if s.ValidationLoss != nil {
		fmt.Fprintf(w, "kept\tstep %d, with validation loss %.4g\n", s.KeptStep, *s.ValidationLoss)
	}
	fmt.Fprintf(w, "export\tONNX Runtime matches GoMLX to %.1g\n", s.ExportError)
	if r := s.Riemannian; r != nil {
		fmt.Fprintf(w, "density\ton %s, from a mixture of %d: validation NLL %.3f on the held-out rows, and %.3f without the network\n", r.Space, r.Components, r.ValidationNLL, r.MixtureNLL)
	}
	if t := s.Sampler; t != nil {
		fmt.Fprintf(w, "sampler\t%d network calls: sliced W1 %.3g, mean distance from %s %.3g (fine-grained: %.3g, %.3g)\n",
			t.Calls, t.Quality.SlicedW1, from, t.Quality.OffShape, t.Reference.SlicedW1, t.Reference.OffShape)
	}
}
