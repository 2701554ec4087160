package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/picture"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/trainer"
)

const (
	noPrior = "none"
	// autoencoderMinutes is the default budget of both stages together.
	autoencoderMinutes = 5
	// mostWrappedCurvature bounds the laps of a sphere that training sums over.
	mostWrappedCurvature = 100
)

// autoencoderKinds gives each kind's posterior, and its default space and prior.
var autoencoderKinds = map[string]struct {
	family          latent.Family
	manifold, prior string
}{
	models.KindVAE:  {latent.WrappedNormal, "e20", models.KindDDPM},
	models.KindSVAE: {latent.VonMisesFisher, "s20", models.KindDDPM},
	models.KindMVAE: {latent.WrappedNormal, "e14,h14,s4", models.KindRDM},
	models.KindAE:   {latent.Deterministic, "s2", models.KindRDM},
}

var (
	variationalKinds = []string{models.KindVAE, models.KindSVAE, models.KindMVAE}
	latentKinds      = append(slices.Clone(variationalKinds), models.KindAE)
)

type autoencoderOptions struct {
	prior, curvature, radius, likelihood, pixels, from string
	variance                                           float64
	priorSteps                                         int

	// prepare fills in the rest. source is the model that from names.
	latent    latent.Latent
	size      models.Image
	objective trainer.Objective
	source    *models.Model
}

func autoencoderFlags(cmd *cobra.Command) *autoencoderOptions {
	var o autoencoderOptions
	flags := cmd.Flags()
	flags.StringVar(&o.prior, "prior", "", "the diffusion on an autoencoder's latents: ddpm, rdm or none (default: ddpm for vae and svae, else rdm)")
	flags.IntVar(&o.priorSteps, "prior-steps", 0, "steps to train the prior for (default: half of --steps, or a fifth of --minutes)")
	flags.StringVar(&o.curvature, "curvature", string(trainer.Fixed), "the curvatures of an mvae: fixed, learned, or universal, which starts flat and learns their signs too")
	flags.StringVar(&o.radius, "radius", "unit", "the radius of an svae's sphere: unit, or sqrt for the root of its dimension")
	flags.StringVar(&o.likelihood, "likelihood", "", "bernoulli or squared (default: bernoulli for grey images, else squared)")
	flags.Float64Var(&o.variance, "variance", 0, "the variance of the squared-error likelihood, in the data's units (default: learned)")
	flags.StringVar(&o.pixels, "pixels", "", "the images' height and width, such as 28x28 or 32x32x3: files are resized to it, and rows of numbers read as such images")
	flags.StringVar(&o.from, "from", "", "keep this model's encoder and decoder, and train only a new prior")
	return &o
}

// prepare checks every option that does not depend on the data.
func (o *autoencoderOptions) prepare(cmd *cobra.Command, options trainOptions) (err error) {
	kind := autoencoderKinds[options.kind]
	o.prior = cmp.Or(strings.ToLower(o.prior), kind.prior)
	o.curvature, o.radius, o.likelihood = strings.ToLower(o.curvature), strings.ToLower(o.radius), strings.ToLower(o.likelihood)
	if err := cmp.Or(
		oneOf("prior", o.prior, models.KindDDPM, models.KindRDM, noPrior),
		oneOf("network", options.network, "mlp", "cnn"),
		oneOf("curvature", o.curvature, string(trainer.Fixed), string(trainer.Learned), string(trainer.Universal)),
		oneOf("radius", o.radius, "unit", "sqrt"),
		oneOf("likelihood", cmp.Or(o.likelihood, string(models.Squared)), string(models.Bernoulli), string(models.Squared)),
		o.checkCombinations(cmd),
	); err != nil {
		return err
	}
	if o.from != "" {
		err = o.useSource(options.kind)
	} else {
		err = o.readDesign(options.kind, cmp.Or(options.rdm.manifold, kind.manifold))
	}
	if err != nil {
		return err
	}
	if ambient := latentAmbient(cmd, o.latent); ambient < o.latent.CodeWidth() || ambient > mostLatentAmbient {
		return fmt.Errorf("--ambient must be from %d to %d for latents on %s", o.latent.CodeWidth(), mostLatentAmbient, o.latent.Space)
	}
	riemannian := *options.rdm
	riemannian.manifold = o.latent.Space.String()
	_, o.objective, err = riemannian.read()
	return err
}

func oneOf(flag, value string, choices ...string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("there is no %s %q; use one of %s", flag, value, strings.Join(choices, ", "))
	}
	return nil
}

func (o *autoencoderOptions) checkCombinations(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	design := slices.IndexFunc(designFlags, given)
	switch {
	case o.from != "" && design >= 0:
		return fmt.Errorf("--from keeps a model's autoencoder, which --%s would change; leave one out", designFlags[design])
	case o.prior == noPrior && (o.from != "" || given("prior-steps")):
		return errors.New("--from and --prior-steps need a prior to train; use --prior ddpm or rdm")
	case o.prior != models.KindRDM && (given("objective") || given("components")):
		return errors.New("--objective and --components apply to --prior rdm; leave them out, or add that")
	case o.prior != models.KindDDPM && given("ambient") && !given("shape"):
		return errors.New("--ambient applies to --prior ddpm; leave it out, or add that")
	case given("prior-steps") && o.priorSteps < 1:
		return errors.New("--prior-steps must be at least 1")
	case given("variance") && (!(o.variance > 0) || math.IsInf(o.variance, 0) || o.likelihood == string(models.Bernoulli)):
		return errors.New("--variance must be positive, and goes with --likelihood squared")
	}
	return nil
}

// designFlags shape an encoder and a decoder.
var designFlags = []string{"manifold", "network", "curvature", "radius", "likelihood", "variance", "pixels", "shape"}

func (o *autoencoderOptions) useSource(kind string) (err error) {
	if o.source, err = models.Open(o.from); err != nil {
		return err
	}
	if o.source.Kind != kind {
		return cmp.Or(o.source.NeedAutoencoder(), fmt.Errorf("%s is of kind %s; use --kind %[2]s", o.from, o.source.Kind))
	}
	o.latent = o.source.Autoencoder.Latent
	return nil
}

func (o *autoencoderOptions) readDesign(kind, manifold string) (err error) {
	if o.pixels != "" {
		if o.size, err = picture.ParseSize(o.pixels); err != nil {
			return fmt.Errorf("--pixels: %w", err)
		}
	}
	o.latent.Family = autoencoderKinds[kind].family
	if o.latent.Space, err = space.Parse(manifold); err == nil {
		err = o.latent.Check()
	}
	parts := o.latent.Space.Parts()
	switch {
	case err != nil:
		return fmt.Errorf("--manifold: %w", err)
	case kind == models.KindVAE && slices.ContainsFunc(parts, func(p space.Part) bool { return p.Kind != space.Euclidean }):
		return errors.New("a vae's latent space is flat, such as e20; for a curved one use --kind svae or mvae")
	case kind == models.KindMVAE && slices.ContainsFunc(parts, func(p space.Part) bool { return p.Curvature > mostWrappedCurvature }):
		return fmt.Errorf("an mvae's prior, of deviation 1, would wrap dozens of times round a sphere that small; use a curvature of at most %d", mostWrappedCurvature)
	case o.radius == "sqrt" && parts[0].Curvature != 1:
		return errors.New("--radius and a curvature in --manifold both size the sphere; give one")
	case o.radius == "sqrt":
		o.latent.Space, err = space.New(space.Factor{Kind: space.Sphere, Dim: parts[0].Dim, Curvature: 1 / float64(parts[0].Dim)})
	}
	return err
}

const mostLatentAmbient = 1024

// latentAmbient is the dimension of the space in which a DDPM sees the latents.
func latentAmbient(cmd *cobra.Command, l latent.Latent) int {
	if flags := cmd.Flags(); flags.Changed("ambient") && !flags.Changed("shape") {
		ambient, _ := flags.GetInt("ambient")
		return ambient
	}
	return l.CodeWidth()
}

// read reads the training data.
func (o *autoencoderOptions) read(cmd *cobra.Command, path string) (dataset, error) {
	if o.source != nil {
		return readFor(cmd, o.source, path)
	}
	return readDataset(cmd, path, o.size)
}

// design is the model that the options ask for on the data, with its variance in the data's units.
func (o *autoencoderOptions) design(image *models.Image) models.Autoencoder {
	design := models.Autoencoder{Latent: o.latent, Image: image, Variance: o.variance, Likelihood: cmp.Or(models.Likelihood(o.likelihood), models.Squared)}
	if o.likelihood == "" && o.variance == 0 && o.latent.Family != latent.Deterministic && image != nil && image.Channels == 1 {
		design.Likelihood = models.Bernoulli
	}
	return design
}
