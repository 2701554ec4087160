package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/trainer"
)

const (
	// PyTorch trains for raceSteps from each of raceSeeds seeds.
	raceSteps, raceSeeds = 400, 3
	// untimedSteps counts the first of one of our runs, which compiles the graph.
	untimedSteps = 1
	raceFinest   = 0.01
)

// A lap is what runs of one length gave: the median of their seconds, and the mean of their held-out losses.
type lap struct {
	Seconds, Loss float64
	Weights       int
	steps         int
}

// benchTrain races the default network and recipe against the same in PyTorch. Both time whole steps
// but for their warm-up: drawing the batch, both passes, AdamW and the weights' average.
func benchTrain(ctx context.Context, args []string) error {
	device, err := trainer.OpenDevice(append(args, "cpu")[0])
	if err != nil {
		return err
	}
	defer device.Close()
	printHeader("Data", "Weights", "Tubular, ms a step", "PyTorch", "Ratio", "Held-out loss", "Tubular, seconds to it", "PyTorch", "Ratio")
	for _, spec := range []string{"torus:R=3,r=1", "sphere:n=20"} {
		race, err := newRace(ctx, device, spec)
		if err != nil {
			return err
		}
		ours, err := race.run(raceSteps)
		if err != nil {
			return err
		}
		theirs, err := race.runPeer()
		if err != nil {
			return err
		}
		if theirs.Weights != ours.Weights {
			return fmt.Errorf("the peer's network has %d weights, and ours %d", theirs.Weights, ours.Weights)
		}
		seconds, err := race.secondsTo(theirs.Loss, ours)
		if err != nil {
			return err
		}
		printRow(spec, ours.Weights, 1000*ours.Seconds/raceSteps, 1000*theirs.Seconds/raceSteps, theirs.Seconds/ours.Seconds,
			fmt.Sprintf("%.4g", theirs.Loss), seconds, theirs.Seconds, theirs.Seconds/seconds)
	}
	return nil
}

type race struct {
	ctx    context.Context
	device *trainer.Device
	points cloud.Cloud
	// timed is judged without its validation, which the peer's time leaves out too.
	timed, judged trainer.Job
}

// newRace draws training and held-out points of a shape.
func newRace(ctx context.Context, device *trainer.Device, spec string) (*race, error) {
	const trained, heldOut = 50_000, 4096
	known, err := shape.Parse(spec)
	if err != nil {
		return nil, err
	}
	all := known.Sample(trained+heldOut, diffusion.Stream(1, 0))
	points := all.Slice(0, trained)
	axes, err := points.PrincipalAxes()
	if err != nil {
		return nil, err
	}
	network := trainer.NewMLP(points, axes, raceFinest)
	return &race{ctx, device, points, network.Job(points, cloud.Cloud{}), network.Job(points, all.Slice(trained, all.Len()))}, nil
}

func (r *race) run(steps int) (lap, error) {
	result := lap{steps: steps}
	var seconds, losses []float64
	for seed := range uint64(raceSeeds) {
		last, err := trainer.Train(r.ctx, r.device, r.timed, trainer.Checkpoint{Seed: seed}, trainer.Run{Budget: trainer.Budget{Steps: steps}})
		if err != nil {
			return result, err
		}
		loss, err := r.judged.ValidationLoss(r.ctx, r.device, last.Best)
		if err != nil {
			return result, err
		}
		seconds, losses = append(seconds, last.Seconds*float64(steps)/float64(steps-untimedSteps)), append(losses, loss)
		result.Weights = last.Best.Count()
	}
	slices.Sort(seconds)
	result.Seconds, result.Loss = seconds[raceSeeds/2], stat.Mean(losses, nil)
	return result, nil
}

// secondsTo interpolates between runs of the two lengths that end either side of a loss. The rate
// falls over a whole run, so a shorter run is not the start of a longer one.
func (r *race) secondsTo(loss float64, from lap) (float64, error) {
	const mostRuns = 4
	factor := 1.3
	if from.Loss <= loss {
		factor = 1 / factor
	}
	for range mostRuns {
		next, err := r.run(int(factor * float64(from.steps)))
		if err != nil {
			return 0, err
		}
		if share := (loss - from.Loss) / (next.Loss - from.Loss); share >= 0 && share <= 1 {
			return from.Seconds * math.Pow(next.Seconds/from.Seconds, share), nil
		}
		from = next
	}
	return 0, fmt.Errorf("no run of %d to %d steps ends near the peer's loss, %g; the two recipes must differ", raceSteps, from.steps, loss)
}

// runPeer gives PyTorch the same points, and the same noised held-out ones as rows of x, σ and the clean point.
func (r *race) runPeer() (result lap, err error) {
	dir, err := workFolder("train")
	if err != nil {
		return result, err
	}
	heldOut := cloud.Cloud{Dim: 2*r.points.Dim + 1}
	for _, batch := range r.judged.Validation {
		heldOut.Coords = append(heldOut.Coords, sideBySide(batch)...)
	}
	pointsPath, heldOutPath := filepath.Join(dir, "points.npy"), filepath.Join(dir, "held-out.npy")
	if err := cmp.Or(writeCloud(pointsPath, r.points), writeCloud(heldOutPath, heldOut)); err != nil {
		return result, err
	}
	_, err = runPeer(r.ctx, &result, "train.py", r.device.Name, pointsPath, heldOutPath, fmt.Sprint(raceFinest), strconv.Itoa(raceSteps), strconv.Itoa(raceSeeds))
	return result, err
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
