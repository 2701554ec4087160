package models

// A Cost is an estimate of the seconds that one core takes. It is worked out from the model's sizes
// and never timed, so that every replica of a server admits the same requests.
type Cost float64

const (
	// productCost is that of one product in a dense layer, and numberCost that of moving one number.
	productCost, numberCost Cost = 4e-11, 2e-8
)

// GridCoder and GridDenoiser name the networks that work on a grid of latents.
const GridCoder, GridDenoiser = "grid", "grid-denoiser"

// convolutionProducts is about the products that a convolutional network makes for each number of
// the data, at the speed of dense ones.
var convolutionProducts = map[string]int{"unet": 16_000, "cnn": 4_000, GridCoder: 2_000, GridDenoiser: 22_000}

// These are the Training.Network of an imported model, without and with convolutions.
const ImportedNetwork, ImportedConvolutions = "imported", "imported-cnn"

// numbersAUse is about how many of an image's numbers there are for each use of a U-Net's weight, most of which
// work at a low resolution. The DDPM's U-Net for CIFAR-10 uses each 170 times on 3,072 numbers.
const numbersAUse = 16

// importedOverhead is the products' worth of time that such a U-Net spends on each number between its convolutions,
// in norms and attention. It is most of a small one's call: 0.8 ms for 160,000 weights on 256 numbers.
const importedOverhead = 64_000

// NetworkCost is that of one point through so many of the model's weights.
func (m *Manifest) NetworkCost(weights int) Cost {
	products := weights + convolutionProducts[m.Training.Network]*m.Dimension
	if m.Training.Network == ImportedConvolutions {
		products = weights*max(m.Dimension/numbersAUse, 1) + importedOverhead*m.Dimension
	}
	return Cost(products)*productCost + Cost(m.Dimension)*numberCost
}

// LikelihoodCost is that of one point's likelihood under a diffusion.
func LikelihoodCost(m Scorer) Cost {
	// A likelihood takes about 140 calls, and their divergences grow with the dimension.
	return Cost(140+6*m.Info().Dimension) * m.CallCost()
}
