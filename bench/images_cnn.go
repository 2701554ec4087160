package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/trainer"
)

// benchCNN times whole training steps of the convolutional VAE on 28×28 images, as benchTrain does the MLP's.
func benchCNN(ctx context.Context, args []string) error {
	const rounds, steps, latentDim = 3, 88, 20
	device, err := trainer.OpenDevice(append(args, "cpu")[0])
	if err != nil {
		return err
	}
	defer device.Close()
	flat, err := space.New(space.Factor{Kind: space.Euclidean, Dim: latentDim})
	if err != nil {
		return err
	}
	size := schema.Image{Height: 28, Width: 28, Channels: 1}
	images, random := cloud.New(10_000, size.Size()), diffusion.Stream(1, 0)
	for i := range images.Coords {
		images.Coords[i] = max(0, 5*random.Float64()-4)
	}
	design := latent.Autoencoder{Latent: latent.Latent{Space: flat, Family: latent.WrappedNormal}, Likelihood: latent.Bernoulli, Image: &size}
	network := trainer.Autoencoder{Design: design, Curvature: trainer.Fixed, Convolutional: true, Mean: images.Mean()}
	var ours, theirs []float64
	var peer struct {
		Seconds float64
		Weights int
	}
	for range rounds {
		last, err := trainer.Train(ctx, device, network.Job(images, cloud.Cloud{}), trainer.Checkpoint{Seed: 1}, trainer.Run{Budget: trainer.Budget{Steps: steps}})
		if err != nil {
			return err
		}
		if _, err := runPeer(ctx, &peer, "autoencoder.py", device.Name, "cnn", strconv.Itoa(latentDim), strconv.Itoa(trainer.AutoencoderBatch), strconv.Itoa(steps-untimedSteps)); err != nil {
			return err
		}
		if peer.Weights != last.Best.Count() {
			return fmt.Errorf("the peer's network has %d weights, and ours %d", peer.Weights, last.Best.Count())
		}
		ours, theirs = append(ours, 1000*last.Seconds/(steps-untimedSteps)), append(theirs, 1000*peer.Seconds/(steps-untimedSteps))
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	printHeader("Weights", "Batch", "Tubular, ms a step", "PyTorch, ms a step", "Ratio")
	printRow(peer.Weights, trainer.AutoencoderBatch, ours[rounds/2], theirs[rounds/2], theirs[rounds/2]/ours[rounds/2])
	return nil
}
