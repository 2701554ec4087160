package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/pipeline"
	"github.com/tubular/tubular/plots"
)

const mostPaths, mostDraws = 10_000, 100_000

type evaluateFlags struct {
	options      pipeline.EvaluateOptions
	output, plot string
	seed         *uint64
}

func evaluateCommand() *cobra.Command {
	var e evaluateFlags
	cmd := &cobra.Command{
		Use:   "evaluate MODEL FILE",
		Short: "Judge a model on points that it was not trained on",
		Long: `Judge a model on points that it was not trained on.

An rdm model gets its exact likelihood, the CT-ELBO and the K-sample bound, in nats a point against
the manifold's volume. A ddpm model of a thin shape has no density, so it gets its samples' distance
to the points. An autoencoder gets its log-likelihood, ELBO and KL in nats an image, and the same
bounds with its diffusion as the prior.`,
		Example: "  tubular evaluate earthquakes places.csv -o densities.csv --plot map.png",
		Args:    argumentCount(2, 2),
		RunE:    func(cmd *cobra.Command, args []string) error { return e.evaluate(cmd, args[0], args[1]) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&e.output, "output", "o", "", "write each point with its log-density (rdm)")
	flags.StringVar(&e.plot, "plot", "", "draw the density, as PNG, SVG or PDF (rdm)")
	flags.IntVar(&e.options.Paths, "paths", 10, "K, the noising paths a point in the two bounds; 0 leaves the bounds out (rdm)")
	flags.IntVar(&e.options.Draws, "draws", models.DefaultDraws, "importance samples an image (vae, svae, mvae)")
	flags.StringVar(&e.options.Binarise, "binarise", "", "how a Bernoulli likelihood sees grey: random, the default, or threshold at one half")
	e.seed = seedFlag(cmd)
	columnsFlag(cmd)
	deviceFlag(cmd)
	return cmd
}

func (e evaluateFlags) evaluate(cmd *cobra.Command, name, path string) error {
	model, err := openModel(cmd, name)
	if err != nil {
		return err
	}
	defer model.Close()
	if err := e.check(cmd, model); err != nil {
		return err
	}
	data, err := readAsFor(cmd, model, path)
	if err != nil {
		return err
	}
	progress := newProgress(cmd)
	defer progress.clear()
	options := e.options
	options.Name, options.Seed, options.Binarise = path, *e.seed, strings.ToLower(options.Binarise)
	options.Progress, options.Note = progress.update, progress.note
	result, err := pipeline.Evaluate(cmd.Context(), model, data.Table, options)
	progress.clear()
	if err == nil && e.output != "" {
		err = writeDensities(cmd, e.output, data.Table, result.LogDensity)
	}
	if err == nil && e.plot != "" {
		err = plotDensity(cmd, e.plot, model.(models.Curved), result.Points)
	}
	if err != nil {
		return err
	}
	return reportText(cmd, result.Report)
}

func (e evaluateFlags) check(cmd *cobra.Command, model models.Model) error {
	_, isCurved := model.(models.Curved)
	switch {
	case e.options.Draws < 1 || e.options.Draws > mostDraws:
		return fmt.Errorf("--draws must be from 1 to %d", mostDraws)
	case e.options.Paths < 0 || e.options.Paths > mostPaths:
		return fmt.Errorf("--paths must be from 0 to %d", mostPaths)
	case e.output == "" && e.plot == "":
		return nil
	case !isCurved:
		return fmt.Errorf("-o and --plot need an exact density, and a %s model has none; leave them out, or train with --kind rdm", model.Info().Kind)
	case e.output != "":
		if err := checkPointsPath(cmd, e.output, model.Info().Dimension+1); err != nil {
			return err
		}
	}
	return plots.CheckDensity(e.plot, model.Schema().Curved.Space)
}

func writeDensities(cmd *cobra.Command, path string, table *pointfile.Table, logDensity []float64) error {
	names, rows := slices.Clone(table.Columns), table.Points
	for len(names) < rows.Dim {
		names = append(names, fmt.Sprint("x", len(names)+1))
	}
	out := cloud.Cloud{Dim: rows.Dim + 1}
	for i, value := range logDensity {
		out.Coords = append(append(out.Coords, rows.At(i)...), value)
	}
	return writePoints(cmd, path, append(names, "log_density"), out)
}
