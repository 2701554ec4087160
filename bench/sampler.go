package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/transport"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/pipeline"
)

const qualitySamples, qualitySeeds, samplerTrainingSteps = 50_000, 3, 4000

var peerSchedulers = []string{"dpmpp", "dpmpp-karras", "unipc", "unipc-karras"}

// benchSampler compares the default sampler with diffusers' schedulers at 20 calls on the same ONNX file.
// The network and our start are fitted to the same points, and all samples are scored on others.
func benchSampler(ctx context.Context, args []string) error {
	lab, err := newLab(ctx, "sampler")
	if err != nil {
		return err
	}
	printHeader("Data", "Calls", "Sliced W1", "Best peer's", "Ratio", "Training points'", "Off the shape", "Best peer's", "Ratio")
	for _, set := range samplerDataSets() {
		if len(args) > 0 && !slices.Contains(args, set.name) {
			continue
		}
		if err := compareQuality(lab, set); os.IsNotExist(err) {
			printRow(set.name, "absent")
		} else if err != nil {
			return fmt.Errorf("%s: %w", set.name, err)
		}
	}
	return nil
}

// A quality is a sliced W1 to held-out points, and a mean distance from the shape.
type quality struct{ sliced, off float64 }

// score averages the quality of a sampler over the seeds.
func (s samplerSplit) score(ctx context.Context, draw func(seed int) (cloud.Cloud, error)) (mean quality, _ error) {
	const directions, probes = 32, 10_000
	for seed := range qualitySeeds {
		samples, err := draw(seed)
		if err != nil {
			return mean, err
		}
		sliced, err := transport.Sliced(ctx, samples, s.heldOut, directions, uint64(1+seed))
		if err != nil {
			return mean, err
		}
		mean.sliced += sliced / qualitySeeds
		for _, sample := range samples.Head(probes).Rows() {
			mean.off += s.offShape(sample) / float64(qualitySeeds*min(probes, samples.Len()))
		}
	}
	return mean, nil
}

func compareQuality(lab lab, set samplerDataSet) error {
	split, err := set.load()
	if err != nil {
		return err
	}
	model, err := lab.model(set.name, ofPoints(split.training), pipeline.Flat{}, samplerTrainingSteps, 1)
	if err != nil {
		return err
	}
	defer model.Close()
	sampler, err := model.NewSampler(models.Request{})
	if err != nil {
		return err
	}
	ours, err := split.score(lab.ctx, func(seed int) (cloud.Cloud, error) { return sampler.Sample(lab.ctx, uint64(100+seed), qualitySamples) })
	if err != nil {
		return err
	}
	floor, err := split.score(lab.ctx, func(int) (cloud.Cloud, error) { return split.training, nil })
	if err != nil {
		return err
	}
	best, err := bestPeer(lab, split, lab.folder(set.name, samplerTrainingSteps, 1))
	printRow(set.name, sampler.Evaluations, ours.sliced, best.sliced, ours.sliced/best.sliced, floor.sliced, ours.off, best.off, ours.off/best.off)
	return err
}

// bestPeer holds each measure to the peer that is best at it.
func bestPeer(lab lab, split samplerSplit, model string) (quality, error) {
	best := quality{math.Inf(1), math.Inf(1)}
	args := append([]string{model, strconv.Itoa(qualitySamples), lab.dir, strconv.Itoa(qualitySeeds)}, peerSchedulers...)
	if _, err := runPeer(lab.ctx, nil, "sample.py", args...); err != nil {
		return best, err
	}
	for _, scheduler := range peerSchedulers {
		found, err := split.score(lab.ctx, func(seed int) (cloud.Cloud, error) {
			return readCloud(filepath.Join(lab.dir, fmt.Sprintf("%s-%d.npy", scheduler, seed)))
		})
		if err != nil {
			return best, err
		}
		best = quality{min(best.sliced, found.sliced), min(best.off, found.off)}
	}
	return best, nil
}
