package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/testshapes"
	"github.com/tubular/tubular/pipeline"
	"github.com/tubular/tubular/trainer"
)

// benchSigns lets one universal factor, which starts flat, find the curvature of synthetic data.
func benchSigns(ctx context.Context, args []string) error {
	const points = 10_000
	flags := flag.NewFlagSet("images-signs", flag.ContinueOnError)
	steps := flags.Int("steps", 1000, "training steps for each model")
	if err := flags.Parse(args); err != nil {
		return err
	}
	lab, err := newLab(ctx, "signs")
	if err != nil {
		return err
	}
	random := diffusion.Stream(1, 0)
	printHeader("Data", "Latent space", "True sign", fmt.Sprintf("Curvature after %d steps, by seed", *steps))
	for _, set := range []struct {
		name, manifold, sign string
		points               cloud.Cloud
	}{
		{"sphere2", "u2", "+", testshapes.NoisySphere(2, points, random)},
		{"sphere4", "u4", "+", testshapes.NoisySphere(4, points, random)},
		{"binary-tree", "u2", "−", testshapes.NoisyTree(2, 6, points, random)},
		{"ternary-tree", "u4", "−", testshapes.NoisyTree(3, 4, points, random)},
	} {
		design := pipeline.Latent{Preset: "mvae", Manifold: set.manifold, Curvature: trainer.Universal}
		var curvatures []float64
		for seed := 1; seed <= curvatureSeeds; seed++ {
			model, err := lab.autoencoder(recipe{set.name, *steps, design}, ofPoints(set.points), seed)
			if err != nil {
				return err
			}
			curvatures = append(curvatures, model.Design().Space.Parts()[0].Curvature)
		}
		printRow(set.name, set.manifold, set.sign, fmt.Sprintf("%+.2f", curvatures))
	}
	return nil
}
