package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/trainer"
)

// Latent is the recipe of an autoencoder, and of a diffusion on its latents.
type Latent struct {
	// Preset is svae, the default, vae, mvae or ae. It sets the posterior, and the usual Manifold and Prior.
	Preset   string
	Manifold string
	// Network is mlp, cnn, or grid for a vae with latents at each place in an image.
	Network   string
	Curvature trainer.Curvature
	// Radius is that of an svae's sphere: unit, or sqrt for the root of its dimension.
	Radius string
	// Likelihood is by default Bernoulli for grey images, and else squared. Variance is that of a
	// squared error, in the data's units, or 0 to learn it.
	Likelihood latent.Likelihood
	Variance   float64
	// Pixels, unless zero, is the size of the images that the rows are.
	Pixels schema.Image
	// From, unless nil, is a model whose autoencoder is kept, in place of all the fields above.
	From models.Coder `json:"-"`

	// Prior is a Flat or Riemannian recipe, whose space is the latents'. NoPrior leaves the diffusion out.
	Prior   Recipe
	NoPrior bool
	// KeepPrior keeps that of From as well, so that only the classes of the Labels are learned.
	KeepPrior bool
	// Ambient is the dimension in which a Flat prior sees the latents, or 0 for the least.
	Ambient int
	// Labels, unless nil, has each row's class, and the model then samples the classes that it is given.
	// LabelNames is nil, or has another word for each class, in the order of schema.SortedLabels.
	Labels, LabelNames []string
}

const (
	// mostWrappedCurvature bounds the laps of a sphere that training sums over.
	mostWrappedCurvature = 100
	mostAmbient          = 1024
)

// A preset is one of the papers' autoencoders.
type preset struct {
	family   latent.Family
	manifold string
	prior    Recipe
	flatOnly bool
}

var presets = map[string]preset{
	"vae":  {latent.WrappedNormal, "e20", Flat{}, true},
	"svae": {latent.VonMisesFisher, "s20", Flat{}, false},
	"mvae": {latent.WrappedNormal, "e14,h14,s4", Riemannian{}, false},
	"ae":   {latent.Deterministic, "s2", Riemannian{}, false},
}

// UsualPrior is the diffusion that a preset has by default.
func UsualPrior(preset string) Recipe { return presets[preset].prior }

func (l Latent) complete() (Recipe, error) {
	if l.From != nil {
		l = Latent{
			Preset: l.From.Info().Kind, From: l.From, Prior: l.Prior, NoPrior: l.NoPrior, Ambient: l.Ambient,
			Labels: l.Labels, LabelNames: l.LabelNames, KeepPrior: l.KeepPrior,
		}
	}
	for _, err := range []error{
		choose("kind", &l.Preset, "svae", "vae", "mvae", "ae"),
		choose("network", &l.Network, "mlp", "cnn", models.GridCoder),
		choose("curvature", &l.Curvature, trainer.Fixed, trainer.Learned, trainer.Universal),
		choose("radius", &l.Radius, "unit", "sqrt"),
		choose("likelihood", new(l.Likelihood), latent.Bernoulli, latent.Squared),
	} {
		if err != nil {
			return nil, err
		}
	}
	l.Likelihood = latent.Likelihood(strings.ToLower(string(l.Likelihood)))
	if l.Variance != 0 && (!(l.Variance > 0) || math.IsInf(l.Variance, 0) || l.Likelihood == latent.Bernoulli) {
		return nil, errors.New("--variance must be positive, and goes with --likelihood squared")
	}
	l.Manifold = cmp.Or(l.Manifold, presets[l.Preset].manifold)
	latents, err := l.latents()
	if err != nil {
		return nil, err
	}
	return l.withPrior(latents)
}

func (l Latent) withPrior(latents latent.Latent) (_ Recipe, err error) {
	if l.KeepPrior && (l.From == nil || l.Labels == nil) {
		return nil, errors.New("--prior keep adds classes to a model; name it with --from, and give subfolders or --labels")
	}
	if l.NoPrior || l.KeepPrior {
		if l.From != nil && !l.KeepPrior {
			return nil, errors.New("--from needs a prior to train; use --prior ddpm or rdm")
		}
		l.Prior = nil
		return l, nil
	}
	if l.Prior == nil {
		l.Prior = UsualPrior(l.Preset)
	}
	switch prior := l.Prior.(type) {
	case Flat:
		l.Ambient = cmp.Or(l.Ambient, latents.CodeWidth())
		if l.Ambient < latents.CodeWidth() || l.Ambient > mostAmbient {
			return nil, fmt.Errorf("--ambient must be from %d to %d for latents on %s",
				latents.CodeWidth(), mostAmbient, latents.Space)
		}
	case Riemannian:
		prior.Manifold, prior.Angles = latents.Space.String(), ""
		l.Prior = prior
	default:
		return nil, errors.New("a prior is a Flat or a Riemannian recipe")
	}
	l.Prior, err = l.Prior.complete()
	return l, err
}

// latents is the space and the posterior that the recipe asks for.
func (l Latent) latents() (found latent.Latent, err error) {
	if l.From != nil {
		return l.From.Design().Latent, nil
	}
	preset := presets[l.Preset]
	found.Family = preset.family
	if found.Space, err = space.Parse(l.Manifold); err == nil {
		err = found.Check()
	}
	parts := found.Space.Parts()
	isCurved := func(p space.Part) bool { return !p.Linear() }
	isTiny := func(p space.Part) bool { return p.Curvature > mostWrappedCurvature }
	switch {
	case err != nil:
		return found, fmt.Errorf("--manifold: %w", err)
	case preset.flatOnly && slices.ContainsFunc(parts, isCurved):
		return found, errors.New("a vae's latent space is flat, such as e20; for a curved one use --kind svae or mvae")
	case found.Family == latent.WrappedNormal && slices.ContainsFunc(parts, isTiny):
		return found, fmt.Errorf("an mvae's prior, of deviation 1, would wrap dozens of times round a sphere that small; "+
			"use a curvature of at most %d", mostWrappedCurvature)
	case l.Radius == "sqrt" && parts[0].Curvature != 1:
		return found, errors.New("--radius and a curvature in --manifold both size the sphere; give one")
	case l.Radius == "sqrt":
		sphere := parts[0].Factor
		sphere.Curvature = 1 / float64(sphere.Dim)
		found.Space, err = space.New(sphere)
	}
	return found, err
}

// stages are the autoencoder, the classes if there are any, and the prior. A kept autoencoder is no stage,
// but a part of the next one's settings.
func (l Latent) stages() (stages []any) {
	if l.Labels != nil {
		stages = append(stages, l.Labels)
	}
	stages = append(stages, []any{fmt.Sprintf("%T", l.Prior), l.Prior, l.Ambient})
	if l.From != nil {
		stages[0] = []any{stages[0], l.From.Info().Digest}
		return stages
	}
	l.Prior, l.NoPrior, l.Ambient, l.Labels, l.LabelNames = nil, false, 0, nil, nil
	return slices.Insert(stages, 0, any(l))
}

// diffuses reports whether anything is learned of the latents.
func (l Latent) diffuses() bool { return l.Prior != nil || l.Labels != nil }
