package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tubular/tubular/exporter"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/testshapes"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
	"github.com/tubular/tubular/trainer"
)

// A training is a number of steps of one kind of model.
type training struct {
	name  string
	steps int
	flags []any
	peer  *peer
	// data defines the rows for Python, which skips a training without it.
	data string
}

// trainingRow gives the training loop's own time as the Go API's. The command also reads, measures, exports and calibrates.
func (o *overview) trainingRow(t training, path, input string) error {
	var whole cost
	loop := func() (_ cost, err error) {
		var report models.Training
		args := slices.Concat([]any{"train", path, "--steps", t.steps, "--seed", 1, "--device", "cpu", "--overwrite", "-o", o.path("trained")}, t.flags)
		whole, err = runTubular(o.ctx, &report, words(args)...)
		return cost{seconds: report.Seconds * float64(t.steps) / float64(t.steps-untimedSteps)}, err
	}
	r := row{
		feature: "Train " + t.name + ", " + count(t.steps, "steps"), input: input, peer: t.peer,
		library: loop, command: func() (cost, error) { return whole, nil },
	}
	if t.data != "" {
		const call = "train(data, %q, steps=%d, seed=1, device='cpu', overwrite=True%s)"
		r.python = o.python(fmt.Sprintf(call, o.path("trained"), t.steps, keywords(t.flags)), t.data)
	}
	return o.print(r)
}

// keywords writes flags and their values as more arguments in Python.
func keywords(flags []any) (text string) {
	for pair := range slices.Chunk(words(flags), 2) {
		text += fmt.Sprintf(", %s=%q", strings.TrimPrefix(pair[0], "--"), pair[1])
	}
	return text
}

func trainingRows(o *overview) error {
	return cmp.Or(flatTrainingRows(o), curvedTrainingRows(o), imageTrainingRows(o))
}

func flatTrainingRows(o *overview) error {
	const steps = 2000
	// The peer wants held-out rows of x, σ and the clean point, for a loss that is not used here.
	heldOut, err := o.file("held-out.npy", cloud.Cloud{Dim: 7, Coords: slices.Repeat([]float64{1}, 7)})
	for _, n := range o.sizes(3000, 500_000) {
		points := gourd(n, 0, 1)
		path, pathErr := o.file("cloud.npy", points)
		turned, turnedErr := o.file("turned.npy", testshapes.Turn(points, 16, 1))
		if err := cmp.Or(err, pathErr, turnedErr); err != nil {
			return err
		}
		if err := cmp.Or(
			o.trainingRow(training{"ddpm", steps, nil, o.script("PyTorch", "train.py", "cpu", path, heldOut, raceFinest, steps, 1), array(path)}, path, count(n, "points")),
			o.trainingRow(training{"U-Net", steps, []any{"--network", "unet"}, o.script("PyTorch", "unet.py", turned, steps), ""}, turned, count(n, "points in R¹⁶")),
		); err != nil {
			return err
		}
	}
	return nil
}

func curvedTrainingRows(o *overview) error {
	for _, n := range o.sizes(1000, 50_000) {
		_, path, err := o.sampleFile("earthquakes", n)
		if err == nil {
			err = o.trainingRow(training{"rdm", 100, []any{"--kind", "rdm", "--angles", "latlon"}, nil, array(path)}, path, count(n, "places"))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// imageTrainingRows holds every kind to PyTorch's Gaussian VAE, the cheapest of them to train.
func imageTrainingRows(o *overview) error {
	autoencoder := func(kind, manifold, network string, steps int) training {
		flags := []any{"--pixels", "28x28", "--prior", "none", "--kind", kind, "--manifold", manifold, "--network", network}
		return training{kind + " " + manifold + " " + network, steps, flags, o.script("PyTorch", "autoencoder.py", "cpu", network, 20, trainer.AutoencoderBatch, steps), ""}
	}
	bySize := [][]training{
		{autoencoder("vae", "e20", "mlp", 300), autoencoder("svae", "s20", "mlp", 300), autoencoder("mvae", "e8,h8,s4", "mlp", 300), autoencoder("ae", "s2", "mlp", 300),
			autoencoder("vae", "e20", "cnn", 200)},
		{autoencoder("vae", "e20", "mlp", 1000)},
	}
	for k, images := range o.sizes(2000, 60_000) {
		_, path, err := o.sampleFile("fashion", images)
		bySize[k][0].data = array(path)
		for _, t := range bySize[k] {
			if err == nil {
				err = o.trainingRow(t, path, count(images, "images"))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func exportRows(o *overview) error {
	device, err := trainer.OpenDevice("cpu")
	if err != nil {
		return err
	}
	defer device.Close()
	for _, dim := range o.sizes(3, 120) {
		points := normalPoints(1000, dim)
		path, err := o.file("cloud.npy", points)
		axes, axesErr := points.PrincipalAxes()
		if err := cmp.Or(err, axesErr); err != nil {
			return err
		}
		network := trainer.NewMLP(points, axes, raceFinest)
		last, err := trainer.Train(o.ctx, device, network.Job(points, cloud.Cloud{}), trainer.Checkpoint{Seed: 1}, trainer.Run{Budget: trainer.Budget{Steps: untimedSteps}})
		if err != nil {
			return err
		}
		export := library(func() error {
			_, _, err := exporter.Export(exporter.Spec{
				Network: network.Network, Weights: last.Best, Signature: flat.DenoiserSignature(points.Dim),
				Examples: func(_ *rand.Rand, n int) []cloud.Cloud {
					return []cloud.Cloud{points.Slice(0, n), {Dim: 1, Coords: slices.Repeat([]float64{1}, n)}}
				},
			})
			return err
		})
		if err := o.print(row{feature: "Export and check ONNX", input: count(last.Best.Count(), "weights"), library: export, peer: o.script("PyTorch", "export.py", path)}); err != nil {
			return err
		}
	}
	return o.print(row{
		feature: "Export a folder", input: "fashion", command: o.command("export", "fashion", "--overwrite", "-o", o.path("exported")),
		python: o.python(fmt.Sprintf("model.export(%q, overwrite=True)", o.path("exported")), "model=load('fashion')"),
	})
}
