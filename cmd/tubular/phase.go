package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/phasereport"
)

// phaseRun is one run of `phase`: its flags, and what it has learnt of its subject so far.
type phaseRun struct {
	phase.Case
	cmd          *cobra.Command
	shape        *shapeChoice
	seed         *uint64
	output, data string
	starts       []string
	report       phasereport.Report
}

func phaseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "phase MODEL | FILE | --shape SPEC  -o DIR",
		Short: "Find where a diffusion's samples take shape, and set that beside the data's tube",
		Long: "Follow particles through the tube round the data, start sampling late to find the phase transitions,\n" +
			"and map the score. A file or a known shape needs no training: it runs under its exact denoiser.\n" +
			"The folder gets report.html, phase.json and CSV files.",
		Example: "  tubular phase doughnut -o report\n" +
			"  tubular phase --shape arcs:a=1,b=2 --ambient 16 -o report\n" +
			"  tubular phase scan.ply --tube 0.05 -o report",
		Args: argumentCount(0, 1),
	}
	run := &phaseRun{cmd: cmd, shape: shapeFlags(cmd), seed: seedFlag(cmd)}
	flags := cmd.Flags()
	flags.StringVarP(&run.output, "output", "o", "", "the folder to write")
	flags.StringVar(&run.data, "data", "", "the points that MODEL was trained on (default: its known shape, or else its own samples)")
	flags.IntVarP(&run.Options.Particles, "particles", "n", phase.DefaultParticles,
		"samples in each reverse run; more resolve smaller transitions")
	flags.Float64SliceVar(&run.Options.TubeRadii, "tube", nil, "more tube radii to watch, in the data's units")
	flags.StringSliceVar(&run.starts, "starts", nil, "laws to start late from: standard, scaled, gaussian (default: all)")
	flags.BoolVar(&run.Options.EveryStep, "every-step", false,
		"take every DDPM step in the late starts, as the paper does; about ten times the calls")
	columnsFlag(cmd)
	deviceFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error { return run.execute(args) }
	return cmd
}

func (r *phaseRun) execute(args []string) error {
	known, err := r.shape.known()
	if err != nil {
		return err
	}
	if (known == nil) == (len(args) == 0) || r.output == "" {
		return errors.New("give one thing to analyse and a folder to write; usage: " + r.cmd.UseLine())
	}
	if err := r.checkFlags(known != nil); err != nil {
		return err
	}
	tidy, err := phasereport.MakeFolder(r.output)
	if err != nil {
		return err
	}
	defer tidy()
	progress := newProgress(r.cmd)
	defer progress.clear()
	r.Options.Progress = progress.update
	switch {
	case known != nil:
		r.UseShape(*known)
	case r.data != "" || namesModel(args[0]):
		var model models.Model
		model, err = openModel(r.cmd, args[0])
		if err != nil {
			return err
		}
		defer model.Close()
		err = r.useModel(model)
	default:
		err = r.useFile(args[0])
	}
	if err != nil {
		return err
	}
	return r.analyse(progress)
}

func (r *phaseRun) useFile(path string) error {
	table, err := readPoints(r.cmd, path)
	if err != nil {
		return err
	}
	if err := r.UseCloud(filepath.Base(path), table.Points); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return r.MeasureTube(r.cmd.Context(), table.Points)
}

func (r *phaseRun) useModel(model models.Model) error {
	if _, err := models.PhaseSubject(model); err != nil {
		return err
	}
	var points cloud.Cloud
	if r.data != "" {
		data, err := readFor(r.cmd, models.BodyOf(model), r.data)
		if err != nil {
			return err
		}
		points = data.Points
	}
	if err := models.PreparePhase(r.cmd.Context(), model, &r.Case, points); err != nil {
		return err
	}
	return r.report.DrawStrips(r.cmd.Context(), model, *r.seed)
}

// namesModel reports whether name is a folder, or a ready-trained model that no file hides.
func namesModel(name string) bool {
	if info, err := os.Stat(name); err == nil {
		return info.IsDir()
	}
	return slices.Contains(models.Ready(), name)
}

func (r *phaseRun) checkFlags(ofShape bool) error {
	if r.data != "" && ofShape {
		return errors.New("--data applies to a model; leave it out, or name a model's folder")
	}
	r.Options.Seed = *r.seed
	for _, start := range r.starts {
		r.Options.Starts = append(r.Options.Starts, phase.Start(strings.ToLower(strings.TrimSpace(start))))
	}
	if r.cmd.Flags().Changed("particles") && r.Options.Particles == 0 {
		return errors.New("-n 0 leaves no particles to follow; leave it out for the default")
	}
	return r.Options.Check()
}

func (r *phaseRun) analyse(progress *progress) (err error) {
	r.report.Report, err = r.Analyse(r.cmd.Context())
	progress.clear()
	if err != nil {
		return err
	}
	if err := r.report.Save(r.output); err != nil {
		return err
	}
	notifyAll(r.cmd, r.report.Notes)
	return report(r.cmd, r.report, func(w io.Writer) {
		for _, finding := range r.report.Findings() {
			fmt.Fprintf(w, "%s\t%s\n", finding.Topic, finding.Text)
		}
		fmt.Fprintf(w, "report\t%s (seed %d)\n", filepath.Join(r.output, phasereport.PageFile), *r.seed)
	})
}
