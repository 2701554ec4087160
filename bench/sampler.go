package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tubular/tubular/geometry/transport"
	"github.com/tubular/tubular/models"
)

const (
	qualitySamples, qualitySeeds = 50_000, 3
	samplerTrainingSteps         = "15000"
)

var peerSchedulers = []string{"dpmpp", "dpmpp-karras", "unipc", "unipc-karras"}

// benchSampler compares the default sampler with diffusers' schedulers at 20 calls on the same
// ONNX file, by their quality on each data set. The argument "train" only trains.
func benchSampler(ctx context.Context, args []string) error {
	dir, err := workFolder("sampler")
	if err != nil {
		return err
	}
	wanted := func(name string) bool { return len(args) == 0 || slices.Contains(args, name) }
	printHeader("Data", "Calls", "Sliced W1", "Best peer's", "Ratio", "Off the shape", "Best peer's", "Ratio")
	for _, set := range samplerDataSets() {
		if wanted(set.name) {
			if err := compareQuality(ctx, dir, set); err != nil {
				return fmt.Errorf("%s: %w", set.name, err)
			}
		} else if slices.Contains(args, "train") {
			if _, err := set.model(ctx, dir); err != nil {
				return err
			}
		}
	}
	return nil
}

// model trains the data set's model, unless an earlier run has, and returns its folder.
func (set samplerDataSet) model(ctx context.Context, dir string) (string, error) {
	folder := filepath.Join(dir, set.name)
	if _, err := os.Stat(filepath.Join(folder, models.ManifestFile)); err == nil {
		return folder, nil
	}
	source, err := set.source(dir)
	if err == nil {
		_, err = runTubular(ctx, nil, append([]string{"train", "-o", folder, "--steps", samplerTrainingSteps, "--seed", "1"}, source...)...)
	}
	return folder, err
}

func compareQuality(ctx context.Context, dir string, set samplerDataSet) error {
	data, offShape, err := set.load()
	if os.IsNotExist(err) {
		printRow(set.name, "absent")
		return nil
	} else if err != nil {
		return err
	}
	model, err := set.model(ctx, dir)
	if err != nil {
		return err
	}
	var ours struct{ Evaluations int }
	for seed := range qualitySeeds {
		output := filepath.Join(dir, fmt.Sprintf("tube-%d.npy", seed))
		if _, err := runTubular(ctx, &ours, "sample", model, "-n", strconv.Itoa(qualitySamples), "--seed", strconv.Itoa(100+seed), "-o", output); err != nil {
			return err
		}
	}
	peerArgs := append([]string{model, strconv.Itoa(qualitySamples), dir, strconv.Itoa(qualitySeeds)}, peerSchedulers...)
	if _, err := runPeer(ctx, nil, "sample.py", peerArgs...); err != nil {
		return err
	}
	measure := func(sampler string) (sliced, off float64, err error) {
		for seed := range qualitySeeds {
			samples, err := readCloud(filepath.Join(dir, fmt.Sprintf("%s-%d.npy", sampler, seed)))
			if err != nil {
				return 0, 0, err
			}
			distance, err := transport.Sliced(ctx, samples, data, 32, uint64(1+seed))
			if err != nil {
				return 0, 0, err
			}
			sliced, off = sliced+distance/qualitySeeds, off+meanDistance(samples.Slice(0, 10_000), offShape)/qualitySeeds
		}
		return sliced, off, nil
	}
	// Each measure is held to the peer that is best at it.
	bestSliced, bestOff := math.Inf(1), math.Inf(1)
	for _, scheduler := range peerSchedulers {
		sliced, off, err := measure(scheduler)
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "%s, %s: sliced W1 %.3g, off the shape %.3g\n", set.name, scheduler, sliced, off)
		bestSliced, bestOff = min(bestSliced, sliced), min(bestOff, off)
	}
	sliced, off, err := measure("tube")
	printRow(set.name, ours.Evaluations, sliced, bestSliced, sliced/bestSliced, off, bestOff, off/bestOff)
	return err
}
