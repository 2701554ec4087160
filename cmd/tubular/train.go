package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/pipeline"
	"github.com/tubular/tubular/plots"
)

// noGroups is the --group that says that rows are independent.
const noGroups = "none"

const mostMinutes = 366 * 24 * 60

type trainFlags struct {
	recipeFlags
	options     pipeline.Options
	minutes     float64
	plot, group string
	seed        *uint64
}

func trainCommand() *cobra.Command {
	var t trainFlags
	cmd := &cobra.Command{
		Use:   "train FILE | --shape SPEC  -o DIR",
		Short: "Train a diffusion model, and write it to a folder",
		Long: `Train a diffusion model, and write it to a folder.

A file is learned as it is: a point cloud in one unit keeps its proportions, and each column of a table gets a type of its own.
A checkpoint is saved every few seconds. If training is stopped, the same command goes on from there.`,
		Example: "  tubular train points.csv -o model --minutes 1\n  tubular train --shape torus:R=3,r=1 --ambient 16 -o torus\n" +
			"  tubular train places.csv --angles latlon -o places\n  tubular train images/ -o pictures",
		Args: argumentCount(0, 1),
		RunE: func(_ *cobra.Command, args []string) error { return t.train(args) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&t.options.Dir, "output", "o", "", "the model's folder")
	flags.Float64Var(&t.minutes, "minutes", 1, "time to train for; an autoencoder and its prior get 5 by default")
	flags.IntVar(&t.options.Steps, "steps", 0, "steps to train for, in place of a time; with --seed, the run repeats exactly on the CPU")
	flags.IntVar(&t.options.PriorSteps, "prior-steps", 0, "steps to train the prior for (default: half of --steps, or a fifth of --minutes)")
	flags.StringVar(&t.options.Device, "device", "auto", "where to train: auto, cpu or cuda")
	flags.BoolVar(&t.options.Overwrite, "overwrite", false, "replace the folder's model, or its unfinished run of other data or settings")
	flags.StringVar(&t.options.About, "about", "", "a line to keep with the model, such as the credit for its data")
	flags.StringVar(&t.group, "group", "", "the column that names each row's track or subject, which validation keeps whole; none for independent rows (default: found)")
	flags.StringVar(&t.plot, "plot", "", "draw an rdm model's density, as PNG, SVG or PDF")
	t.seed = seedFlag(cmd)
	t.add(cmd)
	columnsFlag(cmd)
	return cmd
}

func (t *trainFlags) train(args []string) error {
	cmd := t.cmd
	t.options.Began, t.options.Frame = time.Now(), t.frame
	if err := t.check(args); err != nil {
		return err
	}
	progress := newProgress(cmd)
	defer progress.clear()
	t.options.Progress, t.options.Note = progress.update, progress.note
	progress.update("reading", 0)
	table, err := t.read(args)
	if err != nil {
		return err
	}
	choice, err := untilInterrupted(cmd.Context(), 0, func() (pipeline.Choice, error) { return t.choose(table, args) })
	if err != nil {
		return err
	}
	table, recipe := choice.Table, choice.Recipe
	for _, note := range choice.Notes {
		progress.note(note)
	}
	if err := t.checkPlot(recipe); err != nil {
		return err
	}
	model, err := untilInterrupted(cmd.Context(), trainingPatience, func() (models.Model, error) { return t.run(table, recipe) })
	progress.clear()
	if err != nil {
		return err
	}
	defer model.Close()
	if err := t.draw(model, table); err != nil {
		return fmt.Errorf("the model is in %s, but: %w", t.options.Dir, err)
	}
	return report(cmd, model.Summary(), func(w io.Writer) {
		fmt.Fprint(w, model.Summary())
		if verdict := model.Info().Verdict; verdict != nil {
			fmt.Fprint(w, verdict)
		}
	})
}

// trainingPatience is the time that a run gets to save its checkpoint after Ctrl-C. It is safe to stop at any moment.
const trainingPatience = time.Second

func (t *trainFlags) check(args []string) error {
	given := t.cmd.Flags().Changed
	switch {
	case t.options.Dir == "":
		return errors.New("name the model's folder with -o DIR")
	case given("shape") == (len(args) == 1):
		return errors.New("give either a file of points or --shape SPEC")
	case given("steps") && given("minutes"):
		return errors.New("give --minutes or --steps, not both")
	case given("steps") && t.options.Steps < 1:
		return errors.New("--steps must be at least 1")
	case given("prior-steps") && t.options.PriorSteps < 1:
		return errors.New("--prior-steps must be at least 1")
	case !(t.minutes > 0 && t.minutes <= mostMinutes):
		return fmt.Errorf("--minutes must be above 0 and at most %d", mostMinutes)
	}
	for _, flag := range []string{"pixels", "columns", "group", "type", "labels", "label-names"} {
		if given("shape") && given(flag) {
			return fmt.Errorf("--%s says how to read a file, and --shape reads none; leave one out", flag)
		}
	}
	if given("minutes") {
		t.options.Time = max(time.Duration(t.minutes*float64(time.Minute)), 1)
	}
	if given("seed") {
		t.options.Seed = t.seed
	}
	t.options.Independent = t.group == noGroups
	return t.prepare()
}

// read returns nil for a known shape.
func (t *trainFlags) read(args []string) (*pointfile.Table, error) {
	if len(args) == 0 {
		return nil, nil
	}
	if t.isFolder = namesImages(args[0]); !t.isFolder {
		if t.kind != "" && !strings.EqualFold(t.kind, "table") {
			return readPoints(t.cmd, args[0])
		}
		return readCells(t.cmd, args[0])
	}
	if t.group != "" && t.group != noGroups {
		return nil, fmt.Errorf("%s holds images, which have no columns; leave out --group", args[0])
	}
	if _, err := t.chooseKind(nil); err != nil {
		return nil, err
	}
	images, err := readImages(t.cmd, args[0], t.latent.Pixels)
	t.imageFiles = images.imageFiles
	return images.Table, err
}

func (t *trainFlags) run(table *pointfile.Table, recipe pipeline.Recipe) (models.Model, error) {
	if table != nil {
		return pipeline.Train(t.cmd.Context(), table, recipe, t.options)
	}
	known, err := t.shape.known()
	if err != nil {
		return nil, err
	}
	return pipeline.TrainOnShape(t.cmd.Context(), *known, recipe, t.options)
}

func (t *trainFlags) checkPlot(recipe pipeline.Recipe) error {
	if whole, ok := recipe.(pipeline.Table); ok {
		recipe = whole.Body
	}
	curved, ok := recipe.(pipeline.Riemannian)
	if !ok {
		return nil
	}
	s, err := curved.Space()
	if err != nil {
		return err
	}
	return plots.CheckDensity(t.plot, s)
}

// draw plots the model's density beside the table's points or, with a shape, some of the shape's.
func (t *trainFlags) draw(model models.Model, table *pointfile.Table) error {
	if t.plot == "" {
		return nil
	}
	if table == nil {
		known, _ := t.shape.known()
		table = &pointfile.Table{Points: known.Sample(plots.MostDensityDots, diffusion.Stream(*t.seed, 0))}
	}
	points, err := model.Schema().Points(table)
	if err != nil {
		return err
	}
	return plotDensity(t.cmd, t.plot, model, points)
}
