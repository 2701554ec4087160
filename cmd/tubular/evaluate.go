package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/internal/atomicfile"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/pipeline"
	"github.com/tubular/tubular/plots"
	"github.com/tubular/tubular/plots/modelreport"
)

const mostPaths, mostDraws = 10_000, 100_000

type evaluateFlags struct {
	options                  pipeline.EvaluateOptions
	output, plot, page, data string
	seed                     *uint64
}

func evaluateCommand() *cobra.Command {
	var e evaluateFlags
	cmd := &cobra.Command{
		Use:   "evaluate MODEL FILE",
		Short: "Judge a model on rows that it was not trained on",
		Long: `Judge a model on rows that it was not trained on.

A detector learns to tell the model's samples from the rows; its AUC is 0.5 where it cannot, and 1
where it always can. The share of samples that copy a training row stands beside that of real rows.

A table gets its exact likelihood. So does an rdm model, with the CT-ELBO and the K-sample bound, in
nats a point against the manifold's volume. A ddpm model gets its samples' distance to the points.
An autoencoder gets no detector, but its log-likelihood, ELBO and KL in nats an image, and the same
bounds with its diffusion as the prior.`,
		Example: "  tubular evaluate model held-out.csv --report model.html\n" +
			"  tubular evaluate model held-out.csv --given carat,cut -o scores.csv\n" +
			"  tubular evaluate earthquakes places.csv -o densities.csv --plot map.png",
		Args: argumentCount(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error { return e.evaluate(cmd, args[0], args[1]) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&e.output, "output", "o", "", "write each row, identifiers included, with its log-density")
	flags.StringSliceVar(&e.options.Given, "given", nil, "score the other columns given these, such as carat,cut")
	flags.StringVar(&e.page, "report", "", "write an HTML page with the figures, each column and pair, and the loss curve")
	flags.StringVar(&e.data, "data", "", "the training file, in which to look for copies afresh (default: what training found)")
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
	options := e.options
	if e.data != "" {
		training, err := readAsFor(cmd, model, e.data)
		if err != nil {
			return err
		}
		options.Training, options.TrainingName = training.Table, e.data
	}
	progress := newProgress(cmd)
	defer progress.clear()
	var notes []string
	options.Name, options.Seed, options.Binarise = path, *e.seed, strings.ToLower(options.Binarise)
	options.EachRow, options.Progress = e.output != "", progress.update
	options.Note = func(text string) {
		notes = append(notes, text)
		progress.note(text)
	}
	result, err := pipeline.Evaluate(cmd.Context(), model, data.Table, options)
	progress.clear()
	if err == nil && e.output != "" {
		err = writeDensities(cmd, e.output, model.Schema(), data.Table, result.LogDensity)
	}
	if err == nil && e.plot != "" {
		err = plotDensity(cmd, e.plot, model, result.Points)
	}
	if err == nil && e.page != "" {
		page := modelreport.Report{
			Model: model.Info().Name, File: filepath.Base(inputName(path)), Figures: result.String(), Notes: notes,
			Schema: model.Schema(), Real: result.Real, Samples: result.Samples, Training: model.Info().Training,
		}
		err = atomicfile.Write(e.page, page.Write)
	}
	if err != nil {
		return err
	}
	return reportText(cmd, result)
}

func (e evaluateFlags) check(cmd *cobra.Command, model models.Model) error {
	_, isCurved := models.BodyOf(model).(models.Curved)
	_, isCoder := model.(models.Coder)
	_, isDensity := model.(models.Density)
	kind := model.Info().Kind
	switch {
	case e.options.Draws < 1 || e.options.Draws > mostDraws:
		return fmt.Errorf("--draws must be from 1 to %d", mostDraws)
	case e.options.Paths < 0 || e.options.Paths > mostPaths:
		return fmt.Errorf("--paths must be from 0 to %d", mostPaths)
	case e.output != "" && (isCoder || !isDensity):
		return fmt.Errorf("-o needs an exact density, and a %s model has none; leave it out", kind)
	case e.plot != "" && !isCurved:
		return fmt.Errorf("--plot needs the density of a curved space, and a %s model has none; leave it out, or train with --kind rdm", kind)
	case e.page != "" && isCoder:
		return fmt.Errorf("--report compares columns, and a %s model is judged by its bounds; leave it out", kind)
	}
	if err := e.checkPage(); err != nil {
		return err
	}
	if e.output != "" {
		if err := checkPointsPath(cmd, e.output, model.Info().Dimension+1); err != nil {
			return err
		}
	}
	if e.plot == "" {
		return nil
	}
	return plots.CheckDensity(e.plot, models.BodyOf(model).Schema().Curved.Space)
}

func (e evaluateFlags) checkPage() error {
	if e.page == "" {
		return nil
	}
	if !slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(e.page))) {
		return fmt.Errorf("--report writes a web page, and %s names none; end it with .html", e.page)
	}
	return atomicfile.Check(e.page)
}

// writeDensities puts each row's score after its cells. A format that holds text also gets the file's other columns.
func writeDensities(cmd *cobra.Command, path string, columns schema.Schema, table *pointfile.Table, logDensity []float64) error {
	names := slices.Clone(table.Columns)
	for len(names) < table.Points.Dim {
		names = append(names, fmt.Sprint("x", len(names)+1))
	}
	names = append(names, "log_density")
	rows := cloud.Cloud{Dim: len(names)}
	for i, value := range logDensity {
		rows.Coords = append(append(rows.Coords, table.Points.At(i)...), value)
	}
	var forms []pointfile.Form
	if path == standardStream || pointfile.HoldsText(path) {
		names, forms, rows = table.Beside(names, rows)
	}
	if own := columns.Forms(); own != nil {
		others := len(names) - len(own) - 1
		forms = slices.Concat(forms[:others], own, []pointfile.Form{{}})
	}
	return writeCells(cmd, path, names, forms, rows)
}
