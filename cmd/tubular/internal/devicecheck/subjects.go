package devicecheck

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/exporter"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models/flat"
	coder "github.com/tubular/tubular/models/latent"
	"github.com/tubular/tubular/models/rdm"
	"github.com/tubular/tubular/trainer"
)

const points, heldOut = 600, 100

// A subject is a network to train, and the files that it is exported to.
type subject struct {
	kind  string
	job   func() trainer.Job
	files []file
}

type file struct {
	name string
	exporter.Spec
}

// subjects cover every kind of model, and both dense and convolutional networks.
func subjects(ctx context.Context) ([]subject, error) {
	flat := waves(6)
	axes, err := flat.PrincipalAxes()
	if err != nil {
		return nil, err
	}
	curved, err := riemannian(ctx)
	if err != nil {
		return nil, err
	}
	all := []subject{denoising("ddpm", trainer.NewMLP(flat, axes, 0.01), flat), denoising("ddpm, U-Net", trainer.NewUNet(flat.Dim), flat), curved}
	for _, a := range []struct {
		kind, space   string
		family        latent.Family
		likelihood    latent.Likelihood
		convolutional bool
	}{
		{"ae", "t2", latent.Deterministic, latent.Squared, false},
		{"vae, CNN", "e3", latent.WrappedNormal, latent.Squared, true},
		{"svae", "s4", latent.VonMisesFisher, latent.Bernoulli, false},
		{"mvae", "h2,s2", latent.WrappedNormal, latent.Bernoulli, false},
	} {
		parsed, err := space.Parse(a.space)
		if err != nil {
			return nil, err
		}
		design := latent.Autoencoder{Latent: latent.Latent{Space: parsed, Family: a.family}, Likelihood: a.likelihood, Image: &schema.Image{Height: 4, Width: 4, Channels: 1}}
		all = append(all, autoencoder(a.kind, trainer.Autoencoder{Design: design, Curvature: trainer.Fixed, Convolutional: a.convolutional}))
	}
	return all, nil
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

// withLevels draws rows of the data, each with a noise level between 0.02 and 2.
func withLevels(data cloud.Cloud) func(*rand.Rand, int) []cloud.Cloud {
	return func(random *rand.Rand, n int) []cloud.Cloud {
		levels := cloud.New(n, 1)
		for i := range n {
			levels.Coords[i] = 0.02 * math.Pow(100, random.Float64())
		}
		return []cloud.Cloud{data.Resample(n, random), levels}
	}
}

func denoising(kind string, network trainer.Denoising, data cloud.Cloud) subject {
	job := func() trainer.Job { return network.Job(data.Slice(heldOut, points), data.Slice(0, heldOut)) }
	spec := exporter.Spec{Network: network.Network, Signature: flat.DenoiserSignature(data.Dim), Examples: withLevels(data)}
	return subject{kind, job, []file{{flat.DenoiserFile, spec}}}
}

// riemannian gives two bumps one component, which leaves the network something to correct.
func riemannian(ctx context.Context) (subject, error) {
	sphere, err := space.Parse("s2")
	if err != nil {
		return subject{}, err
	}
	data, random := cloud.New(points, sphere.Width()), diffusion.Stream(1, 0)
	for i, point := range data.Rows() {
		sphere.SampleWrappedNormal(point, [][]float64{{1, 0, 0}, {0, 1, 0}}[i%2], 0.1, random)
	}
	fitted, err := riemann.Fit(ctx, sphere, data.Slice(heldOut, points), data.Slice(0, heldOut), riemann.FitOptions{Components: 1})
	if err != nil {
		return subject{}, err
	}
	fitted.Detailed = true
	network := trainer.NewRiemannian(sphere, fitted)
	spec := exporter.Spec{Network: network.Network, Signature: rdm.CorrectionSignature(data.Dim), Examples: withLevels(data)}
	return subject{rdm.Kind, func() trainer.Job { return network.Job(trainer.Regression) }, []file{{rdm.CorrectionFile, spec}}}, nil
}

func autoencoder(kind string, network trainer.Autoencoder) subject {
	design := network.Design
	images := waves(design.Image.Size())
	network.Mean = images.Mean()
	encoder := exporter.Spec{Network: network.Encoder, Signature: coder.EncoderSignature(design, images.Dim), Examples: func(random *rand.Rand, n int) []cloud.Cloud {
		return []cloud.Cloud{images.Resample(n, random)}
	}}
	decoder := exporter.Spec{Network: network.Decoder, Signature: coder.DecoderSignature(design, images.Dim), Examples: func(random *rand.Rand, n int) []cloud.Cloud {
		return []cloud.Cloud{design.Codes(design.SamplePrior(diffusion.Streams(random.Uint64(), 0, n)))}
	}}
	job := func() trainer.Job { return network.Job(images.Slice(heldOut, points), images.Slice(0, heldOut)) }
	return subject{kind, job, []file{{coder.EncoderFile, encoder}, {coder.DecoderFile, decoder}}}
}
