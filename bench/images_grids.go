package main

import (
	"context"
	"flag"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/models"
	coder "github.com/tubular/tubular/models/latent"
	"github.com/tubular/tubular/pipeline"
	"github.com/tubular/tubular/trainer"
)

const curvatureSeeds = 3

// An imageGrids run gives every model of the papers' tables the same short budget.
type imageGrids struct {
	imageLab
	steps, tested, draws int
}

func benchImageGrids(ctx context.Context, args []string) (err error) {
	var g imageGrids
	flags := flag.NewFlagSet("images-grids", flag.ContinueOnError)
	flags.IntVar(&g.steps, "steps", 400, "training steps for each autoencoder")
	flags.IntVar(&g.tested, "tested", 1000, "test images, from the first on")
	flags.IntVar(&g.draws, "draws", 100, "importance samples an image")
	only := flags.String("only", "", "run one table: curvature, mlp, cnn or late")
	if g.imageLab, err = newImageLab(ctx, flags, args); err != nil {
		return err
	}
	fmt.Printf("\nBudget: %d steps, %d test images, %d importance samples. Models are kept in %s.\n", g.steps, g.tested, g.draws, g.dir)
	for _, table := range []struct {
		name  string
		print func() error
	}{
		{"curvature", g.curvatureTable},
		{"mlp", func() error { return g.sphereTable("mlp") }},
		{"cnn", func() error { return g.sphereTable("cnn") }},
		{"late", g.lateStartTable},
	} {
		if *only == "" || *only == table.name {
			if err := table.print(); err != nil {
				return err
			}
		}
	}
	return nil
}

// measure trains a model without a diffusion, and evaluates it on the first test images.
func (g imageGrids) measure(name string, set imageSet, seed int, design pipeline.Latent) (models.Coder, coder.Report, error) {
	model, err := g.autoencoder(recipe{name, g.steps, design}, ofFile(set.training()), seed)
	if err != nil {
		return nil, coder.Report{}, err
	}
	figures, err := g.evaluate(model, set, g.tested, models.EvaluateOptions{Draws: g.draws})
	return model, figures, err
}

// curvatureTable is tables 1 and 2 of "Latent Riemannian Diffusion Models with Mixed Curvature", over seeds.
func (g imageGrids) curvatureTable() error {
	published := map[string]string{
		smallProduct + "fixed": "−111.45, 13.89", smallProduct + "learned": "−112.8, 13.77",
		largeProduct + "fixed": "−98.23, 28.52", largeProduct + "learned": "−99.03, 27.95",
	}
	printHeader("Start", "Curvature", "Mean curvatures", "ELBO ± deviation over seeds", "KL", "Published ELBO, KL")
	for k, manifold := range []string{smallProduct, largeProduct} {
		for _, mode := range []string{"fixed", "learned", "universal"} {
			var elbos, kls []float64
			design := pipeline.Latent{Preset: "mvae", Manifold: manifold, Curvature: trainer.Curvature(mode)}
			curvatures := make([]float64, 3)
			for seed := 1; seed <= curvatureSeeds; seed++ {
				model, f, err := g.measure(fmt.Sprintf("product%d-%s", k+1, mode), g.mnist, seed, design)
				if err != nil {
					return err
				}
				elbos, kls = append(elbos, f.ELBO), append(kls, f.KL)
				for i, part := range model.Design().Space.Parts() {
					curvatures[i] += part.Curvature
				}
			}
			floats.Scale(1.0/curvatureSeeds, curvatures)
			printRow(manifold, mode, fmt.Sprintf("%.3f", curvatures), nats(stat.Mean(elbos, nil))+" ± "+nats(stat.StdDev(elbos, nil)), nats(stat.Mean(kls, nil)), published[manifold+mode])
		}
	}
	return nil
}

// sphereTable is table 6 or 7 of "The Geometry of Phase Transitions in Diffusion Models". Its likelihood
// is a plain sum of squared errors: a normal law of variance ½, without the constant.
func (g imageGrids) sphereTable(network string) error {
	published := map[string][2]string{
		"mlp10": {"−23.7 / −22.9", "−25.5 / −24.0"}, "mlp15": {"−23.8 / −23.1", "−26.7 / −24.5"}, "mlp20": {"−23.8 / −23.1", "−27.6 / −25.0"},
		"cnn10": {"−22.8 / −22.1", "−24.4 / −22.7"}, "cnn20": {"−23.1 / −22.2", "−26.8 / −23.9"},
	}
	printHeader("Fashion-MNIST, "+network, "vae: ELBO / log-likelihood", "Published", "svae: ELBO / log-likelihood", "Published")
	for _, dim := range []string{"10", "15", "20"} {
		theirs, listed := published[network+dim]
		if !listed {
			continue
		}
		cells := []any{"dimension " + dim}
		for k, design := range [][2]string{{"vae", "e"}, {"svae", "s"}} {
			recipe := pipeline.Latent{Preset: design[0], Manifold: design[1] + dim, Network: network, Variance: 0.5}
			model, f, err := g.measure("fashion-"+network+"-"+design[1]+dim, g.fashion, 1, recipe)
			if err != nil {
				return err
			}
			constant := float64(model.Info().Dimension) / 2 * math.Log(math.Pi)
			cells = append(cells, fmt.Sprintf("%.1f / %.1f", f.ELBO+constant, f.LogLikelihood+constant), theirs[k])
		}
		printRow(cells...)
	}
	return nil
}

// lateStartTable is that paper's table 4: W2² by the share of particles outside the tube round S²⁰ in R²⁴.
func (g imageGrids) lateStartTable() error {
	header := []string{"W2² at share outside"}
	for _, share := range tableShares {
		header = append(header, fmt.Sprint(share))
	}
	printHeader(append(header, "Floor")...)
	for k, set := range []imageSet{g.mnist, g.fashion} {
		name := []string{"mnist", "fashion"}[k]
		model, err := g.withPrior(recipe{name + "-mlp-s20", g.steps, pipeline.Latent{Variance: 0.5}}, set, tubePrior(g.steps))
		if err != nil {
			return err
		}
		var result phase.Result
		err = remember(g.path(model, "late.json"), &result, func(result any) (cost, error) {
			return runTubular(g.ctx, result, "phase", g.path(model, ""), "--data", set.training(), "--starts", "standard", "--seed", "1", "-o", g.path(model, "")+"-report")
		})
		if err != nil {
			return err
		}
		cells := []any{name}
		for _, row := range result.Table {
			cells = append(cells, squared(row.Distances["standard"].W2))
		}
		printRow(append(cells, squared(result.Floor.W2))...)
	}
	return nil
}
