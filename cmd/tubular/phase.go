package main

import (
	"errors"
	"fmt"
	"io"
	"math"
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

// defaultPhaseMinutes of processor time are ten minutes on two cores.
const defaultPhaseMinutes = 20

// phaseRun is one run of `phase`: its flags, and what it has learnt of its subject so far.
type phaseRun struct {
	phase.Case
	cmd          *cobra.Command
	shape        *shapeChoice
	scale        *smoothingScale
	equation     *equationChoice
	seed         *uint64
	output, data string
	starts       []string
	minutes      float64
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
	run := &phaseRun{cmd: cmd, shape: shapeFlags(cmd), scale: scaleFlag(cmd), equation: equationFlags(cmd), seed: seedFlag(cmd)}
	flags := cmd.Flags()
	flags.StringVarP(&run.output, "output", "o", "", "the folder to write")
	flags.StringVar(&run.data, "data", "", "the points that MODEL was trained on (default: its known shape, or else its own samples)")
	flags.IntVarP(&run.Options.Particles, "particles", "n", 0,
		"samples in each reverse run; more resolve smaller transitions (default: 1000, or as many as fit --cpu-minutes)")
	flags.Float64Var(&run.minutes, "cpu-minutes", defaultPhaseMinutes,
		"the processor time to aim for; a slow denoiser gets fewer particles, and then --brief")
	flags.BoolVar(&run.Options.Brief, "brief", false, "only the ridges, the forward shares and a few late starts; a tenth of the calls")
	flags.Float64SliceVar(&run.Options.TubeRadii, "tube", nil, "more tube radii to watch, in the data's units")
	flags.StringSliceVar(&run.starts, "starts", nil, "laws to start late from: standard, scaled, gaussian (default: all)")
	flags.BoolVar(&run.Options.EveryStep, "every-step", false,
		"take every DDPM step in the late starts, as the paper does; about ten times the calls")
	classFlag(cmd)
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
	ofModel := known == nil && (r.data != "" || namesModel(args[0]))
	if *r.scale != 0 && (known != nil || ofModel) {
		return errScaleNeedsFile
	}
	if r.equation.given() && (known != nil || ofModel || *r.scale != 0) {
		return errors.New("--equation gives its tube to a file of points, and goes with no model, --shape or --scale")
	}
	if err := r.checkFlags(ofModel); err != nil {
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
	var model models.Model
	switch {
	case known != nil:
		r.UseShape(*known)
		r.announceEffort(known.Dim(), r.Subject.CallSeconds)
	case ofModel:
		model, err = openModel(r.cmd, args[0])
		if err != nil {
			return err
		}
		defer model.Close()
		model, err = chooseClass(r.cmd, model, r.data != "")
		if err != nil {
			return err
		}
		err = r.useModel(model)
	default:
		err = r.useFile(args[0])
	}
	if err != nil {
		return err
	}
	return r.analyse(progress, model)
}

func (r *phaseRun) useFile(path string) error {
	table, err := readShape(r.cmd, path)
	if err != nil {
		return err
	}
	if err := r.UseCloud(filepath.Base(path), table.Points); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	r.announceEffort(table.Points.Dim, r.Subject.CallSeconds)
	if !r.equation.given() {
		return r.UseTubeOf(r.cmd.Context(), table.Points, table.Faces, float64(*r.scale))
	}
	measured, err := r.equation.measure(r.cmd)
	if err != nil {
		return err
	}
	if len(measured.Variables) != table.Points.Dim {
		return fmt.Errorf("the equation has %d variables and %s has %d coordinates; pick the same ones with --columns",
			len(measured.Variables), path, table.Points.Dim)
	}
	r.UseTube(measured)
	return nil
}

func (r *phaseRun) useModel(model models.Model) error {
	flat, err := models.PhaseSubject(model)
	if err != nil {
		return err
	}
	r.announceEffort(flat.Info().Dimension, float64(flat.CallCost()))
	var points cloud.Cloud
	if r.data != "" {
		data, err := readFor(r.cmd, models.BodyOf(model), r.data)
		if err != nil {
			return err
		}
		points = data.Points
	}
	return models.PreparePhase(r.cmd.Context(), model, &r.Case, points)
}

// announceEffort says beforehand what the budget has cut, and how long the rest may take.
func (r *phaseRun) announceEffort(dim int, callSeconds float64) {
	asked := r.Options
	asked.Budget = 0
	asked, fitted := asked.Fitted(dim, callSeconds), r.Options.Fitted(dim, callSeconds)
	if fitted.Brief == asked.Brief && fitted.Particles == asked.Particles {
		return
	}
	kind := "full"
	if fitted.Brief {
		kind = "brief"
	}
	const notice = "The denoiser is slow, so this is a %s analysis of %d particles, of about %.0f CPU minutes; --cpu-minutes allows more."
	notifyAll(r.cmd, []string{fmt.Sprintf(notice, kind, fitted.Particles, math.Ceil(fitted.Seconds(dim, callSeconds)/60))})
}

func classFlag(cmd *cobra.Command) {
	cmd.Flags().Int("class", 0, "for a network with a class input, the class to take; any data must be of that class")
}

// chooseClass applies classFlag.
func chooseClass(cmd *cobra.Command, model models.Model, withData bool) (models.Model, error) {
	var class *int
	if cmd.Flags().Changed("class") {
		number, err := cmd.Flags().GetInt("class")
		if err != nil {
			return nil, err
		}
		class = &number
	}
	chosen, err := models.OneClass(model, class, withData)
	if err != nil {
		return nil, fmt.Errorf("--%w", err)
	}
	return chosen, nil
}

// namesModel reports whether name is a folder, or a ready-trained model that no file hides.
func namesModel(name string) bool {
	if info, err := os.Stat(name); err == nil {
		return info.IsDir()
	}
	return slices.Contains(models.Ready(), name)
}

func (r *phaseRun) checkFlags(ofModel bool) error {
	for _, name := range []string{"data", "class"} {
		if r.cmd.Flags().Changed(name) && !ofModel {
			return fmt.Errorf("--%s applies to a model; leave it out, or name a model's folder", name)
		}
	}
	r.Options.Seed = *r.seed
	for _, start := range r.starts {
		r.Options.Starts = append(r.Options.Starts, phase.Start(strings.ToLower(strings.TrimSpace(start))))
	}
	if r.cmd.Flags().Changed("particles") && r.Options.Particles == 0 {
		return errors.New("-n 0 leaves no particles to follow; leave it out for the default")
	}
	if !(r.minutes > 0) {
		return fmt.Errorf("--cpu-minutes must be positive, not %g", r.minutes)
	}
	r.Options.Budget = 60 * r.minutes
	return r.Options.Check()
}

// analyse takes the model that is the subject, if one is.
func (r *phaseRun) analyse(progress *progress, model models.Model) (err error) {
	r.report.Report, err = r.Analyse(r.cmd.Context())
	progress.clear()
	if err != nil {
		return err
	}
	if model != nil {
		if err := r.report.DrawStrips(r.cmd.Context(), model); err != nil {
			return err
		}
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
