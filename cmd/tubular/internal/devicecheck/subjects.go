package devicecheck

import (
	"math"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/pipeline"
)

const points = 300

// A subject is a recipe, and the rows to train it on.
type subject struct {
	kind   string
	recipe pipeline.Recipe
	rows   cloud.Cloud
}

// subjects cover every kind of model, and both dense and convolutional networks.
func subjects() []subject {
	image := schema.Image{Height: 4, Width: 4, Channels: 1}
	autoencoder := func(kind string, recipe pipeline.Latent) subject {
		recipe.Pixels, recipe.NoPrior = image, true
		return subject{kind, recipe, waves(image.Size())}
	}
	return []subject{
		{"ddpm", pipeline.Flat{}, waves(4)},
		{"ddpm, U-Net", pipeline.Flat{Network: "unet"}, waves(4)},
		// One component for a whole circle leaves the network something to correct.
		{"rdm", pipeline.Riemannian{Manifold: "s2", Components: 1}, ring()},
		labelledWaves(),
		autoencoder("ae", pipeline.Latent{Preset: "ae", Manifold: "t2"}),
		autoencoder("vae, CNN", pipeline.Latent{Preset: "vae", Manifold: "e3", Network: "cnn", Likelihood: latent.Squared}),
		autoencoder("svae", pipeline.Latent{Preset: "svae", Manifold: "s4"}),
		autoencoder("mvae", pipeline.Latent{Preset: "mvae", Manifold: "h2,s2"}),
	}
}

// waves are rows in [0, 1] of one frequency and random phase, which make a circle.
func waves(dim int) cloud.Cloud {
	rows, random := cloud.New(points, dim), diffusion.Stream(1, 0)
	for _, row := range rows.Rows() {
		shift := 2 * math.Pi * random.Float64()
		for j := range row {
			row[j] = (1 + math.Sin(shift+float64(j))) / 2
		}
	}
	return rows
}

// labelledWaves is a table whose last column says whether its first is high or low.
func labelledWaves() subject {
	rows := waves(3)
	for _, row := range rows.Rows() {
		row[2] = math.Round(row[0])
	}
	number, label := schema.Column{Type: schema.Number}, schema.Column{Type: schema.Label, Labels: []string{"low", "high"}}
	return subject{"table", pipeline.Table{Types: []schema.Column{number, number, label}}, rows}
}

// ring is a narrow band round the pole of the unit sphere.
func ring() cloud.Cloud {
	rows, random := cloud.New(points, 3), diffusion.Stream(1, 0)
	for _, row := range rows.Rows() {
		radius, height := math.Sincos(0.8 + 0.05*random.NormFloat64())
		y, x := math.Sincos(2 * math.Pi * random.Float64())
		copy(row, []float64{radius * x, radius * y, height})
	}
	return rows
}
