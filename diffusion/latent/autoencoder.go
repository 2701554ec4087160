package latent

import (
	"errors"
	"math/rand/v2"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
)

// A Likelihood is the law of the data given its decoded mean.
type Likelihood string

const (
	// Bernoulli takes each number as the chance of a 1.
	Bernoulli Likelihood = "bernoulli"
	// Squared is the normal law, whose log-density is a squared error.
	Squared Likelihood = "squared"
)

// Autoencoder describes a model of data through latents.
type Autoencoder struct {
	Latent
	Likelihood Likelihood `json:"likelihood"`
	// Variance is that of a squared-error likelihood, in model units.
	Variance float64 `json:"variance,omitempty"`
	// Image is nil for rows of numbers.
	Image *schema.Image `json:"image,omitempty"`
	// Grid is nil unless each part of an image has latents of its own.
	Grid *Grid `json:"grid,omitempty"`
}

// Schema is what the design says of its rows.
func (a Autoencoder) Schema() schema.Schema {
	return schema.Schema{Image: a.Image, Chances: a.Likelihood == Bernoulli}
}

// Observe writes what the likelihood sees of a row: under Bernoulli a random binarisation, else the row.
func (a Autoencoder) Observe(dst, row []float64, random *rand.Rand) {
	copy(dst, row)
	if a.Likelihood != Bernoulli {
		return
	}
	for j, chance := range row {
		if chance > 0 && chance < 1 {
			if dst[j] = 0; random.Float64() < chance {
				dst[j] = 1
			}
		}
	}
}

// Observed is a copy of the rows as the likelihood sees them.
func (a Autoencoder) Observed(rows cloud.Cloud, random *rand.Rand) cloud.Cloud {
	observed := cloud.New(rows.Len(), rows.Dim)
	for i := range rows.Len() {
		a.Observe(observed.At(i), rows.At(i), random)
	}
	return observed
}

// CheckFor reports whether a design from a file suits data of dim numbers.
func (a Autoencoder) CheckFor(dim int) error {
	switch image := a.Image; {
	case a.Likelihood != Bernoulli && (a.Likelihood != Squared || !(a.Variance > 0 || a.Family == Deterministic)):
		return errors.New("it needs a Bernoulli likelihood, or a squared error with its variance")
	case image != nil && (min(image.Height, image.Width) < 1 || max(image.Height, image.Width) > dim ||
		image.Channels != 1 && image.Channels != 3 || image.Size() != dim):
		return errors.New("its image size and dimension disagree")
	case a.Grid != nil && (image == nil || *a.Grid != GridOver(*image) || a.Space.Dim()%a.Grid.Cells() != 0):
		return errors.New("its grid fits neither its images nor its latents")
	}
	return a.Check()
}
