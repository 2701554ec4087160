package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/geometry/transport"
	"github.com/tubular/tubular/internal/testfiles"
)

// A curvedSet is a public data set, and the best published test NLL of a neural model on it.
type curvedSet struct {
	name, file, manifold, angles, published string
	steps                                   int
	// twinsApart keeps all copies of a row on one side of the split.
	twinsApart bool
}

var curvedSets = []curvedSet{
	{name: "quake", file: "quakes_all.csv", manifold: "s2", angles: "latlon", published: "-0.40", steps: 2000},
	{name: "flood", file: "flood.csv", manifold: "s2", angles: "latlon", published: "0.42", steps: 2000},
	{name: "volcano", file: "volerup.csv", manifold: "s2", angles: "latlon", published: "-7.93", steps: 300},
	{name: "volcano-apart", file: "volerup.csv", manifold: "s2", angles: "latlon", published: "", steps: 300, twinsApart: true},
	{name: "rna", file: "rna.tsv", manifold: "t7", angles: "degrees", published: "-5.20", steps: 300},
}

func benchCurved(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("curved", flag.ContinueOnError)
	steps := flags.Int("steps", 0, "training steps (default: each data set's own)")
	splits := flags.Int("splits", 3, "random 80/10/10 splits of each data set")
	if err := flags.Parse(args); err != nil {
		return err
	}
	for _, name := range flags.Args() {
		if !slices.ContainsFunc(curvedSets, func(set curvedSet) bool { return set.name == name }) {
			return fmt.Errorf("there is no data set %q; use quake, flood, volcano, volcano-apart or rna", name)
		}
	}
	printHeader("data", "split", "test NLL", "without the network", "kernel density", "published", "seconds to train")
	for _, set := range curvedSets {
		if flags.NArg() > 0 && !slices.Contains(flags.Args(), set.name) {
			continue
		}
		if *steps > 0 {
			set.steps = *steps
		}
		mean := make([]float64, 4)
		for split := range *splits {
			figures, err := set.measure(ctx, split)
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

func (set curvedSet) printFigures(split string, figures []float64) {
	cells := []any{set.name, split}
	for _, nll := range figures[:3] {
		if cells = append(cells, fmt.Sprintf("%.3f", nll)); math.IsNaN(nll) {
			cells[len(cells)-1] = ""
		}
	}
	printRow(append(cells, set.published, figures[3])...)
}

// A curvedSplit names the files of one split. Tubular gets the training and validation rows
// together, and holds out its own tenth of them.
type curvedSplit struct{ training, validation, both, test, model string }

func (set curvedSet) split(number int) (curvedSplit, error) {
	dir, err := workFolder("curved")
	if err != nil {
		return curvedSplit{}, err
	}
	rows, err := readCloud(testfiles.DataPath("curved/" + set.file))
	if err != nil {
		return curvedSplit{}, err
	}
	random := diffusion.Stream(2020, number)
	order := random.Perm(rows.Len())
	if set.twinsApart {
		groups := map[string][]int{}
		for _, i := range order {
			groups[fmt.Sprint(rows.At(i))] = append(groups[fmt.Sprint(rows.At(i))], i)
		}
		order = nil
		// A group's place is its first row's in a second shuffle, so large groups come no earlier.
		for _, i := range random.Perm(rows.Len()) {
			if group := groups[fmt.Sprint(rows.At(i))]; group[0] == i {
				order = append(order, group...)
			}
		}
	}
	rows = rows.Pick(order)
	cut := func(at int) int {
		for set.twinsApart && slices.Equal(rows.At(at), rows.At(at-1)) {
			at++
		}
		return at
	}
	first, second, stem := cut(rows.Len()/10), cut(rows.Len()/5), filepath.Join(dir, fmt.Sprint(set.name, number+1))
	s := curvedSplit{stem + "-80.csv", stem + "-validation.csv", stem + "-90.csv", stem + "-test.csv", stem}
	for path, part := range map[string]cloud.Cloud{
		s.test: rows.Slice(0, first), s.validation: rows.Slice(first, second), s.training: rows.Slice(second, rows.Len()), s.both: rows.Slice(first, rows.Len()),
	} {
		if err := writeCloud(path, part); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (set curvedSet) train(ctx context.Context, s curvedSplit) (cost, error) {
	return runTubular(ctx, nil, "train", s.both, "--kind", "rdm", "--manifold", set.manifold, "--angles", set.angles,
		"--steps", fmt.Sprint(set.steps), "--seed", "1", "--overwrite", "-o", s.model)
}

// curvedScore is what evaluate and the kernel density print.
type curvedScore struct {
	NLL               float64 `json:"nll"`
	NLLWithoutNetwork float64 `json:"nll_without_network"`
}

// measure returns the test NLL with and without the network, the kernel density's, and the time to train.
func (set curvedSet) measure(ctx context.Context, number int) ([]float64, error) {
	s, err := set.split(number)
	if err != nil {
		return nil, err
	}
	spent, err := set.train(ctx, s)
	if err != nil {
		return nil, err
	}
	ours, kernels := curvedScore{}, curvedScore{NLL: math.NaN()}
	if _, err = runTubular(ctx, &ours, "evaluate", s.model, s.test, "--paths", "0"); err == nil && set.angles == "latlon" {
		_, err = runPeer(ctx, &kernels, "kernel_density.py", s.training, s.validation, s.test)
	}
	return []float64{ours.NLL, ours.NLLWithoutNetwork, kernels.NLL, spent.seconds}, err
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
		if _, err := set.train(ctx, s); err != nil {
			return err
		}
	}
	distance := func(path string) (float64, error) {
		var places [2]cloud.Cloud
		globe, err := space.Parse(set.manifold)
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
