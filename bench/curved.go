package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/geometry/transport"
)

// curvedOptions hold a budget in place of each set's own steps, and say whether the neural peer runs.
type curvedOptions struct {
	steps   int
	seconds float64
	flow    bool
}

func benchCurved(ctx context.Context, args []string) error {
	var options curvedOptions
	flags := flag.NewFlagSet("curved", flag.ContinueOnError)
	flags.IntVar(&options.steps, "steps", 0, "training steps (default: each data set's own)")
	flags.Float64Var(&options.seconds, "seconds", 0, "train for this long, in place of steps")
	flags.BoolVar(&options.flow, "flow", true, "also train Riemannian flow matching, for the CPU time that Tubular took")
	splits := flags.Int("splits", 3, "random 80/10/10 splits of each data set")
	if err := flags.Parse(args); err != nil {
		return err
	}
	var names []string
	for _, set := range curvedSets {
		names = append(names, set.name)
	}
	for _, name := range flags.Args() {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no data set %q; use %s", name, strings.Join(names, ", "))
		}
	}
	printHeader("data", "split", "test NLL", "without the network", "normal kernels", "heavy-tailed kernels",
		"flow matching", "published", "CPU seconds to train")
	for _, set := range curvedSets {
		if flags.NArg() > 0 && !slices.Contains(flags.Args(), set.name) {
			continue
		}
		mean := make([]float64, curvedNLLs+1)
		for split := range *splits {
			figures, err := set.measure(ctx, split, options)
			if err != nil {
				return err
			}
			set.printFigures(fmt.Sprint(split+1), figures)
			floats.AddScaled(mean, 1/float64(*splits), figures)
		}
		set.printFigures("mean", mean)
	}
	return nil
}

// curvedNLLs is the number of test NLLs among a split's figures, which end with a time.
const curvedNLLs = 5

func (set curvedSet) printFigures(split string, figures []float64) {
	cells := []any{set.name, split}
	for _, nll := range figures[:curvedNLLs] {
		cell := fmt.Sprintf("%.3f", nll)
		if math.IsNaN(nll) {
			cell = ""
		}
		cells = append(cells, cell)
	}
	printRow(append(cells, set.published, figures[curvedNLLs])...)
}

func (set curvedSet) train(ctx context.Context, s curvedSplit, options curvedOptions) (cost, error) {
	args := []string{"train", s.both, "--seed", "1", "--overwrite", "-o", s.model}
	if set.onGlobe() {
		args = append(args, "--angles", "latlon")
	} else {
		args = append(args, "--manifold", set.manifold, "--angles", "degrees")
	}
	if options.seconds > 0 {
		args = append(args, "--minutes", fmt.Sprint(options.seconds/60))
	} else {
		args = append(args, "--steps", fmt.Sprint(cmp.Or(options.steps, set.steps)))
	}
	return runTubular(ctx, nil, args...)
}

// curvedScore is what evaluate and the neural peer print.
type curvedScore struct {
	NLL               float64 `json:"nll"`
	NLLWithoutNetwork float64 `json:"nll_without_network"`
}

// measure returns the figures of one split, with NaN for a peer that did not run.
func (set curvedSet) measure(ctx context.Context, number int, options curvedOptions) ([]float64, error) {
	s, err := set.split(number)
	if err != nil {
		return nil, err
	}
	spent, err := set.train(ctx, s, options)
	if err != nil {
		return nil, err
	}
	var ours curvedScore
	if _, err := runTubular(ctx, &ours, "evaluate", s.model, s.test, "--paths", "0"); err != nil {
		return nil, err
	}
	kernels := struct {
		Normal      float64 `json:"normal"`
		HeavyTailed float64 `json:"heavy_tailed"`
	}{math.NaN(), math.NaN()}
	if set.onGlobe() {
		if _, err := runPeer(ctx, &kernels, "kernel_density.py", s.training, s.validation, s.test); err != nil {
			return nil, err
		}
	}
	flow := math.NaN()
	if options.flow {
		if flow, err = s.flowMatching(ctx, spent.cpuSeconds); err != nil {
			return nil, err
		}
	}
	return []float64{ours.NLL, ours.NLLWithoutNetwork, kernels.Normal, kernels.HeavyTailed, flow, spent.cpuSeconds}, nil
}

// flowMatching gives the neural peer all of that time for its steps alone, and returns its test NLL.
func (s curvedSplit) flowMatching(ctx context.Context, cpuSeconds float64) (float64, error) {
	python, err := pinnedPython(ctx, filepath.Dir(s.model), "curved_requirements.txt")
	if err != nil {
		return 0, err
	}
	var score curvedScore
	_, err = runProcess(ctx, &score, python, peerScript("riemannian_flow.py"), s.both, s.test, fmt.Sprint(cpuSeconds))
	return score.NLL, err
}

// benchCurvedSampling compares the samplers by W1 to held-out earthquakes, along chords of the unit sphere.
func benchCurvedSampling(ctx context.Context, _ []string) error {
	const samples = 4000
	set := curvedSets[0]
	s, err := set.split(0)
	if err != nil {
		return err
	}
	if _, missing := runTubular(ctx, nil, "models", s.model); missing != nil {
		if _, err := set.train(ctx, s, curvedOptions{}); err != nil {
			return err
		}
	}
	distance := func(path string) (float64, error) {
		var places [2]cloud.Cloud
		globe, err := space.Parse("s2")
		for i, file := range []string{path, s.test} {
			if err == nil {
				places[i], err = readCloud(file)
			}
			if err == nil {
				places[i], err = space.Units{Space: globe, Angles: space.LatLon}.Points(places[i])
			}
		}
		if err != nil {
			return 0, err
		}
		return transport.Wasserstein(ctx, places[0], places[1], 1)
	}
	printHeader("sampler", "network calls", "W1 to held-out data", "against the SDE", "seconds")
	var reference float64
	for _, sampler := range []string{"sde", "ode", "mixture"} {
		var drawn struct{ Evaluations int }
		path := s.model + "-" + sampler + ".csv"
		spent, err := runTubular(ctx, &drawn, "sample", s.model, "--sampler", sampler, "-n", fmt.Sprint(samples), "--seed", "1", "-o", path)
		if err != nil {
			return err
		}
		w1, err := distance(path)
		if err != nil {
			return err
		}
		if reference == 0 {
			reference = w1
		}
		printRow(sampler, drawn.Evaluations, w1, w1/reference, spent.seconds)
	}
	return nil
}
