package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/dimension"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots"
)

// curveBudget is the processor time that a model's curve aims for, in seconds.
const curveBudget models.Cost = 120

// modelDimension is one run of `dimension MODEL [FILE]`.
type modelDimension struct {
	cmd   *cobra.Command
	flags *dimensionFlags
	seed  *uint64
	scale float64
}

// modelDimensionReport is what it prints.
type modelDimensionReport struct {
	*dimension.Result
	Subject string `json:"subject"`
	Seed    uint64 `json:"seed"`
	// RowScale is the scale of the rows that -o wrote.
	RowScale float64 `json:"row_scale,omitempty"`
}

// addModelForm lets the command `dimension` take a model in place of its file.
func addModelForm(cmd *cobra.Command, flags *dimensionFlags) {
	run := &modelDimension{cmd: cmd, flags: flags, seed: seedFlag(cmd)}
	cmd.Flags().Float64Var(&run.scale, "scale", 0, "the noise level at which a model reads the rows of -o (default: the plateau's, or the finest)")
	classFlag(cmd)
	deviceFlag(cmd)
	cmd.Use, cmd.Args = "dimension FILE | MODEL [FILE]", argumentCount(1, 2)
	cmd.Long += "\nA model's denoiser gives it too, at the file's rows or else at the model's own samples."
	cmd.Example += "\n  tubular dimension doughnut"
	ofFile := cmd.RunE
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 2 || namesFinishedModel(args[0]) {
			return run.execute(args[0], args[1:])
		}
		for _, name := range []string{"seed", "scale", "class", "device"} {
			if cmd.Flags().Changed(name) {
				return fmt.Errorf("--%s applies to a model, and %s is none; leave it out", name, args[0])
			}
		}
		return ofFile(cmd, args)
	}
}

// namesFinishedModel tells a model from a file, and from a folder of something else.
func namesFinishedModel(name string) bool {
	_, noManifest := os.Stat(filepath.Join(name, models.ManifestFile))
	_, absent := os.Stat(name)
	return noManifest == nil || absent != nil && slices.Contains(models.Ready(), name)
}

func (r *modelDimension) checkFlags(withFile bool) error {
	switch changed := r.cmd.Flags().Changed; {
	case changed("labels"):
		return errors.New("--labels applies to a file alone; -o gives a model's dimension at each row")
	case changed("columns") && !withFile:
		return errors.New("--columns applies to a file; name one after the model")
	case changed("scale") && r.flags.output == "":
		return errors.New("--scale sets the scale of the rows that -o writes; give -o FILE too")
	}
	return r.flags.checkOutputs(r.cmd)
}

func (r *modelDimension) execute(name string, files []string) error {
	if err := r.checkFlags(len(files) > 0); err != nil {
		return err
	}
	opened, err := openModel(r.cmd, name)
	if err != nil {
		return err
	}
	defer opened.Close()
	model, err := chooseClass(r.cmd, opened, len(files) > 0)
	if err != nil {
		return err
	}
	bar := newProgress(r.cmd)
	defer bar.clear()
	reader, err := models.NewDimensionReader(model, *r.seed, curveBudget, bar.update)
	if err != nil {
		return err
	}
	if r.cmd.Flags().Changed("scale") {
		if err := reader.CheckScale(r.scale); err != nil {
			return fmt.Errorf("--%w", err)
		}
	}
	var data dataset
	var points cloud.Cloud
	if len(files) > 0 {
		data, err = readFor(r.cmd, models.BodyOf(model), files[0])
	} else {
		points, err = reader.OwnPoints(r.cmd.Context())
	}
	if err != nil {
		return err
	}
	if data.Table != nil {
		points = data.Points
	}
	summary := modelDimensionReport{Subject: models.DenoiserName(model), Seed: *r.seed}
	summary.Result, err = reader.Measure(r.cmd.Context(), points)
	if err != nil {
		return err
	}
	if r.flags.plot != "" {
		if err := plots.Dimension(r.flags.plot, summary.Result); err != nil {
			return err
		}
	}
	if r.flags.output != "" {
		summary.RowScale = reader.RowScale(summary.Result, r.scale)
		locals, err := reader.PerRow(r.cmd.Context(), points, summary.RowScale)
		bar.clear()
		if err != nil {
			return err
		}
		if err := r.writeRows(model, data, points, locals); err != nil {
			return err
		}
	}
	bar.clear()
	if r.flags.output == standardStream {
		return nil
	}
	return report(r.cmd, summary, summary.print)
}

// writeRows keeps to a file's rows. The model's own samples are in no file, so they are written too.
func (r *modelDimension) writeRows(model models.Model, data dataset, points, locals cloud.Cloud) error {
	if data.Table != nil {
		return writePoints(r.cmd, r.flags.output, models.LocalColumns, data.InFileRows(locals))
	}
	rows, names := models.WithLocals(model, points, locals)
	return writePoints(r.cmd, r.flags.output, names, rows)
}

func (r modelDimensionReport) print(w io.Writer) {
	printConclusion(w, r.Result)
	fmt.Fprintf(w, "points\t%d, under the denoiser of %s (seed %d)\n", r.PointsUsed, r.Subject, r.Seed)
	if r.RowScale > 0 {
		fmt.Fprintf(w, "rows\tread at the scale %.3g\n", r.RowScale)
	}
	printScales(w, r.Scales)
}
