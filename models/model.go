package models

import (
	"context"
	"fmt"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models/onnx"
)

// A Model is an opened model folder. Several goroutines may use it at once. Its methods take points,
// which its Schema makes of a table, and give rows. What only some kinds can do is in the interfaces below.
type Model interface {
	// Info is what every folder has: its name, digest, manifest and files.
	Info() *Folder
	Schema() schema.Schema
	// Samplers names the model's samplers, the default first.
	Samplers() []string
	// NewSampler returns the sampler that a request asks for, or a *RequestError.
	NewSampler(Request) (*Sampler, error)
	// Evaluate judges the model on points that it was not trained on.
	Evaluate(ctx context.Context, points cloud.Cloud, options EvaluateOptions) (Evaluation, error)
	// Summary describes the model, as text and as JSON.
	Summary() fmt.Stringer
	// Networks gives the signature of each ONNX file, by name.
	Networks() map[string]onnx.Signature
	// CallCost is that of one point in one call of the model's network.
	CallCost() Cost
	// Close frees the model's sessions. Nothing may be using them.
	Close()
}

// EvaluateOptions are the settings of Model.Evaluate. The zero value is usable.
type EvaluateOptions struct {
	Seed uint64
	// Paths is the number of noising paths a point in a Riemannian diffusion's bounds, which 0 leaves out.
	Paths int
	// Draws is the number of importance samples a row in an autoencoder's bounds, or 0 for DefaultDraws.
	Draws int
	// Binarise is how a Bernoulli likelihood sees grey: "random", the default, or "threshold".
	Binarise string
	Progress func(stage string, done float64)
}

// An Evaluation is a model's figures on some points.
type Evaluation struct {
	// Report is the kind's own type, which prints as text and as JSON.
	Report fmt.Stringer
	// LogDensity has an entry for each point, from a Curved model.
	LogDensity []float64
}

// A Scorer is a diffusion in the space of its own rows.
type Scorer interface {
	Model
	// NoiseRange gives the noise levels that the model has learned, in the units of Frame.Sigma.
	NoiseRange() (low, high float64)
	// Score evaluates the model at points of its space, for a level in its NoiseRange.
	Score(points cloud.Cloud, sigma float64) (Score, error)
}

// A Score is grad log p at some points, for the data blurred by noise, and where it leads them.
type Score struct {
	// Vectors are in the data's units for a DDPM, and tangent to the standard space for a Riemannian diffusion.
	Vectors cloud.Cloud
	// Denoised is x + σ²·score, along a geodesic, in the model's columns.
	Denoised cloud.Cloud
}

// Flat is a diffusion in flat space.
type Flat interface {
	Scorer
	// Denoiser is the network, which works in the model units of the Schema.
	// It fails while the Schema has Classes.
	Denoiser() (diffusion.Denoiser, error)
	// NoiseSchedule holds the levels of the steps that the network was trained on, in model units.
	NoiseSchedule() diffusion.NoiseSchedule
	// OfClass is the model of one of the Schema's Classes, counted from 0. It shares this model's sessions.
	OfClass(label int) Flat
}

// Curved is a Riemannian diffusion.
type Curved interface {
	Scorer
	Density
	// Diffusion returns the whole diffusion, and the same without its network.
	Diffusion() (whole, mixtureOnly riemann.Model, err error)
	// ValidationNLL is the NLL of the rows that training held out.
	ValidationNLL() float64
}

// A Density may give points a log-density, or a bound on one.
type Density interface {
	Model
	// DensityMethod fails where this model, unlike others of its kind, has none.
	DensityMethod() (DensityMethod, error)
	LogDensities(ctx context.Context, points cloud.Cloud, draws int, seed uint64) (Densities, error)
	// DensityCost is that of one row of LogDensities.
	DensityCost(draws int) Cost
}

// DefaultDraws is the usual number of importance samples in an autoencoder's bounds, and MostGains the
// most rows whose latents' density under its diffusion is found.
const DefaultDraws, MostGains = 500, 1000

// A DensityMethod says what a model's log-densities are.
type DensityMethod string

const (
	// Exact is a Riemannian diffusion's own density, by its ODE.
	Exact DensityMethod = "exact"
	// LowerBound is a variational autoencoder's importance-weighted bound.
	LowerBound DensityMethod = "lower-bound"
	// OfLatent is the exact density of a row's latent point, under a plain autoencoder's Riemannian prior.
	OfLatent DensityMethod = "latent"
)

// Densities hold a number in nats for each row.
type Densities struct {
	LogDensity []float64
	// ELBO and KL come with a LowerBound. So does Diffusion, the bound with the diffusion in place of the
	// plain prior, if there is one and there are at most MostGains rows.
	ELBO, KL, Diffusion []float64
}

// A Coder has a latent space.
type Coder interface {
	Model
	Design() latent.Autoencoder
	// Encode gives the posterior of each row.
	Encode(rows cloud.Cloud) (Posteriors, error)
	// Decode gives the mean of the data at each point of the latent space.
	Decode(points cloud.Cloud) (cloud.Cloud, error)
	// SampleLatents returns the latent points of the first n samples by the default sampler.
	SampleLatents(ctx context.Context, seed uint64, n int) (cloud.Cloud, error)
	// Prior is the diffusion on the latents, or nil.
	Prior() Scorer
}

// A Composite has a diffusion of its own for those of its columns that are a point cloud or curved data.
type Composite interface {
	Model
	// Body is that diffusion, or nil.
	Body() Scorer
	// BodyRows gives the body's columns of the rows that have them all.
	BodyRows(rows cloud.Cloud) cloud.Cloud
	// AsWritten gives the rows' quaternions the sign that samples have.
	AsWritten(rows cloud.Cloud) cloud.Cloud
}

// Posteriors are an encoder's answers: for each row, a point of the latent space and its spreads.
type Posteriors struct{ Centres, Spreads cloud.Cloud }
