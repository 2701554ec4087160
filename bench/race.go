package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/trainer"
)

const (
	// A step is timed in raceRounds runs of raceSteps.
	raceSteps, raceRounds = 400, 3
	// untimedSteps counts the first of one of our runs, which compiles the graph.
	untimedSteps = 1
	raceFinest   = 0.01
	raceHeldOut  = 4096
)

// A lap is what one run gave.
type lap struct {
	Seconds, Loss float64
	Weights       int
}

// A race is one network and its data, for us and for PyTorch. Both time whole steps but for their warm-up:
// drawing the batch, both passes, AdamW and the weights' average.
type race struct {
	ctx    context.Context
	device *trainer.Device
	// timed is judged without its validation, which the peer's time leaves out too.
	timed, judged trainer.Job
	// script is the peer's, and args are its arguments but for the steps and the seed.
	script string
	args   []string
}

// newRace draws training and held-out points of a shape, for the default denoiser.
func newRace(ctx context.Context, device *trainer.Device, spec string) (*race, error) {
	const trained, heldOutBatches = 50_000, 200
	known, err := shape.Parse(spec)
	if err != nil {
		return nil, err
	}
	all := known.Sample(2*trained, diffusion.Stream(1, 0))
	points := all.Slice(0, trained)
	axes, err := points.PrincipalAxes()
	if err != nil {
		return nil, err
	}
	r := &race{ctx: ctx, device: device, script: "train.py"}
	network := trainer.NewMLP(points, axes, raceFinest)
	err = r.enter(network.Job(points, cloud.Cloud{}), points, network.PairedBatches(all.Slice(trained, all.Len()), heldOutBatches))
	r.args = append(r.args, fmt.Sprint(raceFinest))
	return r, err
}

// newImageRace has a Gaussian VAE learn a file of grey images.
func newImageRace(ctx context.Context, device *trainer.Device, path string) (*race, error) {
	table, err := readTable(path)
	if err != nil {
		return nil, err
	}
	size, err := schema.AsImages(table, schema.Image{})
	if err != nil {
		return nil, err
	}
	flat, err := space.Parse("e20")
	if err != nil {
		return nil, err
	}
	design := latent.Autoencoder{Latent: latent.Latent{Space: flat, Family: latent.WrappedNormal}, Likelihood: latent.Bernoulli, Image: &size}
	images := table.Points.Slice(raceHeldOut, table.Points.Len())
	network := trainer.Autoencoder{Design: design, Curvature: trainer.Fixed, Mean: images.Mean()}
	r := &race{ctx: ctx, device: device, script: "autoencoder_race.py"}
	return r, r.enter(network.Job(images, cloud.Cloud{}), images, network.Job(images, table.Points.Head(raceHeldOut)).Validation)
}

// enter makes our jobs, and writes for PyTorch the same points and the same held-out batches, noise and all.
func (r *race) enter(job trainer.Job, points cloud.Cloud, heldOut [][]*tensors.Tensor) error {
	r.timed, r.judged = job, job
	r.judged.Validation = heldOut
	dir, err := workFolder("train")
	if err != nil {
		return err
	}
	var batches cloud.Cloud
	for _, batch := range r.judged.Validation {
		values := sideBySide(batch)
		batches.Dim, batches.Coords = len(values)/batch[0].Shape().Dim(0), append(batches.Coords, values...)
	}
	stem := filepath.Join(dir, strconv.Itoa(points.Dim))
	r.args = []string{r.device.Name, stem + "-points.npy", stem + "-held-out.npy"}
	if err := writeCloud(r.args[1], points); err != nil {
		return err
	}
	return writeCloud(r.args[2], batches)
}

// A side trains for so many steps from a seed.
type side func(steps, seed int) (lap, error)

func (r *race) ours(steps, seed int) (lap, error) {
	budget := trainer.Run{Budget: trainer.Budget{Steps: steps}}
	last, err := trainer.Train(r.ctx, r.device, r.timed, trainer.Checkpoint{Seed: uint64(seed)}, budget)
	if err != nil {
		return lap{}, err
	}
	loss, err := r.judged.ValidationLoss(r.ctx, r.device, last.Best)
	return lap{last.Seconds * float64(steps) / float64(steps-untimedSteps), loss, last.Best.Count()}, err
}

func (r *race) theirs(steps, seed int) (result lap, err error) {
	_, err = runPeer(r.ctx, &result, r.script, slices.Concat(r.args, []string{strconv.Itoa(steps), strconv.Itoa(seed)})...)
	return result, err
}

// pace has the sides take turns at runs of raceSteps, and gives each one's run of the median time.
func (r *race) pace() (ours, theirs lap, _ error) {
	var laps [2][]lap
	for seed := range raceRounds {
		for k, run := range []side{r.ours, r.theirs} {
			result, err := run(raceSteps, seed)
			if err != nil {
				return ours, theirs, err
			}
			laps[k] = append(laps[k], result)
		}
	}
	for _, runs := range laps {
		slices.SortFunc(runs, func(a, b lap) int { return int(1e6 * (a.Seconds - b.Seconds)) })
	}
	ours, theirs = laps[0][raceRounds/2], laps[1][raceRounds/2]
	if theirs.Weights != ours.Weights {
		return ours, theirs, fmt.Errorf("the peer's network has %d weights, and ours %d", theirs.Weights, ours.Weights)
	}
	return ours, theirs, nil
}

func sideBySide(matrices []*tensors.Tensor) (values []float64) {
	var parts [][][]float32
	for _, matrix := range matrices {
		parts = append(parts, matrix.Value().([][]float32))
	}
	for i := range parts[0] {
		for _, part := range parts {
			for _, value := range part[i] {
				values = append(values, float64(value))
			}
		}
	}
	return values
}
