package models

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/tubular/tubular/diffusion/latent"
)

// The kinds of autoencoder: Gaussian, hyperspherical, of mixed curvature, and plain.
const (
	KindVAE  = "vae"
	KindSVAE = "svae"
	KindMVAE = "mvae"
	KindAE   = "ae"
)

// The networks of an autoencoder.
const (
	EncoderFile = "encoder.onnx"
	DecoderFile = "decoder.onnx"
)

// A Likelihood is the law of the data given its decoded mean.
type Likelihood string

const (
	// Bernoulli takes each number as the chance of a 1.
	Bernoulli Likelihood = "bernoulli"
	// Squared is the normal law, whose log-density is a squared error.
	Squared Likelihood = "squared"
)

// An Image is the size of a picture. Its numbers lie in [0, 1], row after row, a pixel's channels together.
type Image struct {
	Height   int `json:"height"`
	Width    int `json:"width"`
	Channels int `json:"channels"`
}

// Size is the count of an image's numbers.
func (i Image) Size() int { return i.Height * i.Width * i.Channels }

func (i Image) String() string {
	return fmt.Sprintf("%d×%d %s", i.Height, i.Width, map[int]string{1: "grey", 3: "colour"}[i.Channels])
}

// Autoencoder describes a model of data through latents.
type Autoencoder struct {
	latent.Latent
	Likelihood Likelihood `json:"likelihood"`
	// Variance is that of a squared-error likelihood, in model units.
	Variance float64 `json:"variance,omitempty"`
	// Image is nil for rows of numbers.
	Image *Image `json:"image,omitempty"`
}

// Bounded reports whether the data lies in [0, 1].
func (a Autoencoder) Bounded() bool { return a.Image != nil || a.Likelihood == Bernoulli }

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

// EncoderSignature is that of EncoderFile for data of dim numbers.
func (a Autoencoder) EncoderSignature(dim int) Signature {
	signature := Signature{Inputs: []Port{{Name: "x", Width: dim}}, Outputs: []Port{{Name: "code", Width: a.CodeWidth()}}}
	if a.Family != latent.Deterministic {
		signature.Outputs = append(signature.Outputs, Port{Name: "spread", Width: a.SpreadWidth()})
	}
	return signature
}

// DecoderSignature is that of DecoderFile for data of dim numbers.
func (a Autoencoder) DecoderSignature(dim int) Signature {
	signature := Signature{Inputs: []Port{{Name: "code", Width: a.CodeWidth()}}, Outputs: []Port{{Name: "mean", Width: dim}}}
	if a.Likelihood == Bernoulli {
		signature.Outputs = append(signature.Outputs, Port{Name: "logits", Width: dim}, Port{Name: "log_partition", Width: 1})
	}
	return signature
}

func checkAutoencoder(m *Manifest) error {
	a := m.Autoencoder
	if a == nil || m.Files[EncoderFile] == "" || m.Files[DecoderFile] == "" {
		return fmt.Errorf("it lacks its latent space, %s or %s", EncoderFile, DecoderFile)
	}
	switch image := a.Image; {
	case a.Check() != nil:
		return a.Check()
	case a.Likelihood != Bernoulli && (a.Likelihood != Squared || !(a.Variance > 0 || a.Family == latent.Deterministic)):
		return errors.New("it needs a Bernoulli likelihood, or a squared error with its variance")
	case image != nil && (min(image.Height, image.Width) < 1 || max(image.Height, image.Width) > m.Dimension ||
		image.Channels != 1 && image.Channels != 3 || image.Size() != m.Dimension):
		return errors.New("its image size and dimension disagree")
	case !a.Bounded() && (len(m.Center) != m.Dimension || !(m.Scale > 0)):
		return errors.New("it needs a center for each column and a positive scale")
	case m.Prior == nil:
		return nil
	}
	return checkPrior(a, m.priorManifest())
}
