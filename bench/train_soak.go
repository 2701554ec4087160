package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/pipeline"
)

// mostSoakGrowth is the rise in peak memory from a run's second quarter to its last that counts as a leak.
// The garbage collector's timing alone moves a peak by about a tenth.
const mostSoakGrowth = 1.25

// benchTrainingSoak trains every kind and network for a time, and fails if the memory of one keeps growing.
func benchTrainingSoak(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("train-soak", flag.ContinueOnError)
	minutes := flags.Float64("minutes", 2, "the budget of each run")
	if err := flags.Parse(args); err != nil {
		return err
	}
	dir, err := workFolder("train-soak")
	if err != nil {
		return err
	}
	pixels := schema.Image{Height: 28, Width: 28}
	number := schema.Column{Type: schema.Number}
	var leaking []string
	printHeader("Model", "Network", "Steps", "Seconds in all", "Peak MB in quarter 1", "2", "3", "4")
	for _, run := range []struct {
		source string
		recipe pipeline.Recipe
	}{
		{"doughnut", pipeline.Flat{}},
		{"doughnut", pipeline.Flat{Network: "unet"}},
		{"doughnut", pipeline.Table{Types: []schema.Column{number, number, number}}},
		{"doughnut", pipeline.Riemannian{Manifold: "e3", Objective: "elbo"}},
		{"earthquakes", pipeline.Riemannian{Angles: space.LatLon, Components: 8}},
		{"fashion", pipeline.Latent{Preset: "vae", Network: "cnn", Pixels: pixels, NoPrior: true}},
		{"fashion", pipeline.Latent{Preset: "svae", Pixels: pixels, NoPrior: true}},
		{"fashion", pipeline.Latent{Preset: "mvae", Curvature: "learned", Pixels: pixels, NoPrior: true}},
		{"fashion", pipeline.Latent{Preset: "ae", Pixels: pixels, NoPrior: true}},
	} {
		options := pipeline.Options{Dir: dir, Overwrite: true, Time: time.Duration(*minutes * float64(time.Minute))}
		name, peaks, err := soakTraining(ctx, run.source, run.recipe, options)
		if err != nil {
			return err
		}
		if peaks[3] > mostSoakGrowth*slices.Max(peaks[:2]) {
			leaking = append(leaking, name)
		}
	}
	if leaking != nil {
		return fmt.Errorf("memory grows with the steps in %v", leaking)
	}
	return nil
}

// soakTraining learns a ready-trained model's samples, and prints the peak memory in each quarter of the steps.
func soakTraining(ctx context.Context, source string, recipe pipeline.Recipe, options pipeline.Options) (name string, peaks [4]float64, _ error) {
	const rows = 5000
	ready, err := models.OpenReady(source)
	if err != nil {
		return "", peaks, err
	}
	points, err := defaultSamples(ctx, ready, rows)
	ready.Close()
	if err != nil {
		return "", peaks, err
	}
	forgetOwnPeak()
	options.Progress = func(stage string, done float64) {
		if quarter := min(int(4*done), 3); strings.HasPrefix(stage, "training") {
			peaks[quarter] = max(peaks[quarter], statusMegabytes(os.Getpid(), "VmRSS"))
		}
	}
	began := time.Now()
	model, err := pipeline.Train(ctx, &pointfile.Table{Points: points}, recipe, options)
	if err != nil {
		return "", peaks, err
	}
	defer model.Close()
	info := model.Info()
	printRow(info.Kind, info.Training.Network, info.Training.Steps, time.Since(began).Seconds(), peaks[0], peaks[1], peaks[2], peaks[3])
	return info.Kind + " " + info.Training.Network, peaks, nil
}
