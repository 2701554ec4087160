package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/pipeline"
)

// An experiment is a synthetic data set of "The Geometry of Phase Transitions in Diffusion Models".
type experiment struct {
	name, title, spec string
	ambient           int
	// published is its row of the paper's tables 1 and 2, at tableShares. Table 3, of the arcs,
	// repeats the circle's row, so is left out.
	published []float64
}

var tableShares = []float64{0.1, 0.5, 0.9, 0.95, 0.99, 0.999, 1}

var experiments = []experiment{
	{"s1", "S¹ in R¹⁶", "circle", 16, []float64{0.283, 0.073, 0.020, 0.019, 0.018, 0.019, 0.018}},
	{"s2", "S² in R¹⁶", "sphere:n=2", 16, []float64{1.344, 0.343, 0.058, 0.038, 0.030, 0.030, 0.031}},
	{"s20-24", "S²⁰ in R²⁴", "sphere:n=20", 24, []float64{3.895, 1.858, 0.970, 0.882, 0.807, 0.781, 0.759}},
	{"s20-48", "S²⁰ in R⁴⁸", "sphere:n=20", 48, []float64{21.754, 13.380, 7.964, 6.978, 5.366, 3.900, 0.752}},
	{"ellipse-3", "Ellipse 3, 1", "ellipse:a=3,b=1", 16, []float64{7.762, 5.893, 4.016, 3.601, 2.936, 2.184, 0.479}},
	{"ellipse-2", "Ellipse 2, 1", "ellipse:a=2,b=1", 16, nil},
	{"torus-3", "Torus 3, 1", "torus:R=3,r=1", 16, []float64{2.597, 1.888, 1.433, 1.335, 1.167, 0.872, 0.272}},
	{"torus-2", "Torus 2, 1", "torus:R=2,r=1", 16, nil},
	{"arcs-1-2", "Arcs 1, 2", "arcs:a=1,b=2", 16, nil},
	{"arcs-3-1", "Arcs 3, 1", "arcs:a=3,b=1", 16, nil},
	{"arcs-1.5-0.5", "Arcs 1.5, 0.5", "arcs:a=1.5,b=0.5", 16, nil},
}

func (e experiment) shapeArgs() []string {
	return []string{"--shape", e.spec, "--ambient", strconv.Itoa(e.ambient)}
}

// paperRun holds the settings of one run of the experiments.
type paperRun struct {
	lab
	only                   string
	steps, particles, jobs int
	everyStep, trainOnly   bool
}

// An outcome is an experiment's analysis under one denoiser.
type outcome struct {
	experiment
	denoiser string
	phase.Result
}

func benchPapers(ctx context.Context, args []string) (err error) {
	run := paperRun{lab: lab{ctx: ctx}}
	flags := flag.NewFlagSet("papers", flag.ContinueOnError)
	flags.IntVar(&run.steps, "steps", 20_000, "training steps for each network; 0 runs the exact denoisers alone")
	flags.IntVar(&run.particles, "particles", phase.DefaultParticles, "samples in each late start")
	flags.IntVar(&run.jobs, "jobs", 1, "networks to train at once")
	flags.StringVar(&run.device, "device", "auto", "where to train: auto, cpu or cuda")
	flags.StringVar(&run.only, "only", "", "run the experiments whose names begin so, such as s1, torus or arcs")
	flags.BoolVar(&run.everyStep, "every-step", false, "take every DDPM step in the late starts")
	flags.BoolVar(&run.trainOnly, "train-only", false, "stop once the networks are trained")
	if err := flags.Parse(args); err != nil {
		return err
	}
	chosen := slices.DeleteFunc(slices.Clone(experiments), func(e experiment) bool { return !strings.HasPrefix(e.name, run.only) })
	if len(chosen) == 0 {
		return fmt.Errorf("no experiment's name begins with %q; try s1, s2, ellipse, torus or arcs", run.only)
	}
	if run.dir, err = workFolder("papers"); err != nil {
		return err
	}
	fmt.Printf("\nBudget: %d training steps at batch 32 for each of %d shapes, and %d particles. Models and reports are kept in %s.\n", run.steps, len(chosen), run.particles, run.dir)
	if err := run.trainAll(chosen); err != nil || run.trainOnly {
		return err
	}
	outcomes, err := run.analyseAll(ctx, chosen)
	if err != nil {
		return err
	}
	printDistances(outcomes)
	printTransitions(outcomes)
	printScoreTurns(outcomes)
	return nil
}

func (r paperRun) modelFolder(e experiment) string { return r.folder(e.name, r.steps, 1) }

// trainAll trains the networks that are not finished. An interrupted one goes on from its checkpoint.
func (r paperRun) trainAll(chosen []experiment) error {
	if r.steps == 0 {
		return nil
	}
	var group errgroup.Group
	group.SetLimit(max(r.jobs, 1))
	for _, e := range chosen {
		group.Go(func() error {
			known, err := shape.ParseIn(e.spec, e.ambient)
			if err != nil {
				return err
			}
			return only(r.model(e.name, trainingSet{shape: &known}, pipeline.Flat{Network: "unet", Raw: true}, r.steps, 1))
		})
	}
	return group.Wait()
}

func (r paperRun) analyseAll(ctx context.Context, chosen []experiment) (outcomes []outcome, err error) {
	for _, e := range chosen {
		if r.steps > 0 {
			trained, err := r.analyse(ctx, r.modelFolder(e), r.modelFolder(e))
			if err != nil {
				return nil, err
			}
			outcomes = append(outcomes, outcome{e, "U-Net", trained})
		}
		exact, err := r.analyse(ctx, filepath.Join(r.dir, e.name+"-exact"), e.shapeArgs()...)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, outcome{e, "exact", exact})
	}
	return outcomes, nil
}

// analyse runs `tubular phase`, unless a finished report is newer than the program and the model.
func (r paperRun) analyse(ctx context.Context, stem string, subject ...string) (result phase.Result, err error) {
	dir := fmt.Sprintf("%s-report%d", stem, r.particles)
	args := append([]string{"phase", "--seed", "1", "--particles", strconv.Itoa(r.particles)}, subject...)
	if r.everyStep {
		dir, args = dir+"-every-step", append(args, "--every-step")
	}
	if page := filepath.Join(dir, "report.html"); modified(page) > max(modified(filepath.Join(testfiles.Root(), "bin", "tubular")), modified(stem)) {
		contents, err := os.ReadFile(filepath.Join(dir, "phase.json"))
		if err != nil {
			return result, err
		}
		return result, json.Unmarshal(contents, &result)
	}
	fmt.Fprintln(os.Stderr, "analysing", filepath.Base(stem))
	_, err = runTubular(ctx, &result, append(args, "-o", dir)...)
	return result, err
}
