package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/testshapes"
)

// benchSigns lets one universal factor, which starts flat, find the curvature of synthetic data.
func benchSigns(ctx context.Context, args []string) (err error) {
	const points = 10_000
	flags := flag.NewFlagSet("images-signs", flag.ContinueOnError)
	steps := flags.Int("steps", 1000, "training steps for each model")
	if err := flags.Parse(args); err != nil {
		return err
	}
	lab, random := imageLab{ctx: ctx, device: "cpu"}, diffusion.Stream(1, 0)
	if lab.dir, err = workFolder("signs"); err != nil {
		return err
	}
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
		path := filepath.Join(lab.dir, set.name+".npy")
		if err := writeCloud(path, set.points); err != nil {
			return err
		}
		var curvatures []float64
		for seed := 1; seed <= curvatureSeeds; seed++ {
			model, err := lab.train(set.name, path, *steps, seed, "--kind mvae --curvature universal --prior none --manifold "+set.manifold)
			if err != nil {
				return err
			}
			curvatures = append(curvatures, model.Design().Space.Parts()[0].Curvature)
		}
		printRow(set.name, set.manifold, set.sign, fmt.Sprintf("%+.2f", curvatures))
	}
	return nil
}
