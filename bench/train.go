package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/tubular/tubular/trainer"
)

// A course is a race, and the steps that PyTorch takes on it in about two minutes, on two cores.
type course struct {
	name, shape string
	steps       int
}

var courses = []course{{"torus", "torus:R=3,r=1", 27_000}, {"sphere", "sphere:n=20", 11_000}, {"vae", "", 6_500}}

// benchTrain gives the time that we take to reach the held-out loss of PyTorch's two-minute run. A run's loss does
// not depend on the machine's load, so those of the long runs are kept. The steps are timed anew, side by side.
func benchTrain(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("train", flag.ContinueOnError)
	deviceName := flags.String("device", "cpu", "where to train: cpu or cuda")
	seeds := flags.Int("seeds", 3, "the number of long runs of each length")
	if err := flags.Parse(args); err != nil {
		return err
	}
	device, err := trainer.OpenDevice(*deviceName)
	if err != nil {
		return err
	}
	defer device.Close()
	printHeader("Data", "Weights", "Tubular, ms a step", "PyTorch", "Ratio", "PyTorch's steps", "Held-out loss",
		"Tubular's steps to it", "Tubular, seconds", "PyTorch", "Ratio")
	for _, c := range courses {
		if flags.NArg() > 0 && !slices.Contains(flags.Args(), c.name) {
			continue
		}
		if err := c.print(ctx, device, *seeds); err != nil {
			return err
		}
	}
	return nil
}

func (c course) open(ctx context.Context, device *trainer.Device) (*race, error) {
	if c.shape != "" {
		return newRace(ctx, device, c.shape)
	}
	mnist, err := findMNIST(ctx)
	if err != nil {
		return nil, err
	}
	return newImageRace(ctx, device, mnist.training())
}

func (c course) print(ctx context.Context, device *trainer.Device, seeds int) error {
	race, err := c.open(ctx, device)
	if err != nil {
		return err
	}
	goal, err := meanLoss(c.name+"-pytorch", race.theirs, c.steps, seeds)
	if err != nil {
		return err
	}
	steps, err := stepsTo(goal, c.steps, func(steps int) (float64, error) { return meanLoss(c.name+"-tubular", race.ours, steps, seeds) })
	if err != nil {
		return err
	}
	ours, theirs, err := race.pace()
	if err != nil {
		return err
	}
	ourStep, theirStep := ours.Seconds/raceSteps, theirs.Seconds/raceSteps
	ourTime, theirTime := ourStep*steps, theirStep*float64(c.steps)
	printRow(c.name, ours.Weights, 1000*ourStep, 1000*theirStep, theirStep/ourStep, c.steps, fmt.Sprintf("%.5g", goal),
		steps, ourTime, theirTime, theirTime/ourTime)
	return nil
}

// meanLoss is that of a side's runs from the first seeds. Remove the benchmark's folder to train them afresh.
func meanLoss(name string, run side, steps, seeds int) (mean float64, _ error) {
	dir, err := workFolder("train")
	if err != nil {
		return 0, err
	}
	for seed := range seeds {
		var kept lap
		err := remember(filepath.Join(dir, fmt.Sprintf("%s-steps%d-seed%d.json", name, steps, seed)), &kept, func(raw any) (cost, error) {
			result, err := run(steps, seed)
			if err == nil {
				*raw.(*json.RawMessage), err = json.Marshal(result)
			}
			return cost{}, err
		})
		if err != nil {
			return 0, err
		}
		mean += kept.Loss / float64(seeds)
	}
	return mean, nil
}

// stepsTo interpolates, in log steps, between runs of the two lengths that end either side of a loss. The rate
// falls over a whole run, so a shorter run is not the start of a longer one.
func stepsTo(goal float64, peerSteps int, lossAfter func(steps int) (float64, error)) (float64, error) {
	const firstShare, mostRuns = 0.3, 4
	steps := firstShare * float64(peerSteps)
	loss, err := lossAfter(int(steps))
	if err != nil {
		return 0, err
	}
	factor := 2.0
	if loss <= goal {
		factor = 1 / factor
	}
	for range mostRuns {
		next, err := lossAfter(int(factor * steps))
		if err != nil {
			return 0, err
		}
		if share := (goal - loss) / (next - loss); share >= 0 && share <= 1 {
			return steps * math.Pow(factor, share), nil
		}
		steps, loss = factor*steps, next
	}
	return 0, fmt.Errorf("no run of up to %d halvings or doublings ends near the peer's loss, %g", mostRuns, goal)
}
