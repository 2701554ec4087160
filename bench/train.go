package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/trainer"
)

// benchTrain times whole training steps of the default network: drawing the batch, both passes,
// AdamW and the weights' average. Both leave out their warm-up, which for us is the first 8 steps.
func benchTrain(ctx context.Context, args []string) error {
	const rounds, steps = 5, 500
	device, err := trainer.OpenDevice(append(args, "cpu")[0])
	if err != nil {
		return err
	}
	defer device.Close()
	printHeader("Data", "Weights", "Batch", "Tubular, steps/s", "PyTorch, steps/s", "Ratio")
	for _, spec := range []string{"torus:R=3,r=1", "sphere:n=20"} {
		known, err := shape.Parse(spec)
		if err != nil {
			return err
		}
		points := known.Sample(50_000, diffusion.Stream(1, 0))
		axes, err := points.PrincipalAxes()
		if err != nil {
			return err
		}
		network := trainer.NewMLP(points, axes, 0.01)
		var ours, theirs []float64
		weights := 0
		for range rounds {
			run := trainer.Run{Budget: trainer.Budget{Steps: steps}}
			last, err := trainer.Train(ctx, device, network.Job(points, cloud.Cloud{}), trainer.Checkpoint{Seed: 1}, run)
			if err != nil {
				return err
			}
			weights = last.Best.Count()
			width := last.Best[0].Dims[0]
			var peer struct {
				Seconds float64
				Weights int
			}
			_, err = runPeer(ctx, &peer, "train.py", device.Name, strconv.Itoa(points.Dim), strconv.Itoa(width), strconv.Itoa(network.BatchSize), strconv.Itoa(steps))
			if err != nil {
				return err
			}
			if peer.Weights != weights {
				return fmt.Errorf("the peer's network has %d weights, and ours %d", peer.Weights, weights)
			}
			ours, theirs = append(ours, (steps-8)/last.Seconds), append(theirs, steps/peer.Seconds)
		}
		slices.Sort(ours)
		slices.Sort(theirs)
		printRow(spec, weights, network.BatchSize, ours[rounds/2], theirs[rounds/2], ours[rounds/2]/theirs[rounds/2])
	}
	return nil
}
