package models

// A Cost is an estimate of the seconds that one core takes. It is worked out from the model's sizes
// and never timed, so that every replica of a server admits the same requests.
type Cost float64

const (
	// productCost is that of one product in a dense layer, and numberCost that of moving one number.
	productCost, numberCost Cost = 4e-11, 2e-8
	// A Riemannian score pays curvedCost for each coordinate, and componentCost more for each of its mixture's components.
	curvedCost, componentCost Cost = 7e-7, 2e-8
	// transportCost is that of one pair of points in an exact Wasserstein distance.
	transportCost Cost = 2e-8
	// A convolutional network makes about so many products for each number of the data, at the speed of dense ones.
	unetProducts, cnnProducts = 16_000, 4_000
)

// CallCost is that of one point in one call of the model's network: the denoiser, the Riemannian
// score, or either half of an autoencoder.
func (m *Model) CallCost() Cost {
	products := m.Training.Weights
	if m.Autoencoder != nil {
		products /= 2
	}
	products += map[string]int{"unet": unetProducts, "cnn": cnnProducts}[m.Training.Network] * m.Dimension
	cost := Cost(products)*productCost + Cost(m.Dimension)*numberCost
	if m.Riemannian != nil {
		cost += Cost(len(m.Riemannian.Center)) * (curvedCost + Cost(m.Riemannian.Components)*componentCost)
	}
	return cost
}

// DensityCost is that of one row of LogDensities.
func (m *Model) DensityCost(draws int) (cost Cost) {
	if diffuser := m.Diffuser(); diffuser != nil {
		// A likelihood takes about 140 calls, and their divergences grow with the dimension.
		cost = Cost(140+6*diffuser.Dimension) * diffuser.CallCost()
	}
	if m.Autoencoder != nil {
		cost += Cost(draws+1) * m.CallCost()
	}
	return cost
}

// PhaseCost is that of a phase analysis with so many particles, laws to start from, and tubes.
func (m *Model) PhaseCost(particles, starts, tubes int) Cost {
	// Each start has so many runs of so many calls. The other measurements follow one chain, and some fixed points.
	const runs, runCalls, chainCalls, fixedCalls = 27, 30, 1000, 300_000
	diffuser, n := m.Diffuser(), Cost(particles)
	transport := 2 * n * n * (transportCost + Cost(diffuser.Dimension)*10*productCost)
	return Cost(starts*runs)*(n*runCalls*diffuser.CallCost()+transport) + (n*chainCalls+fixedCalls)*diffuser.CallCost() + Cost(tubes)*n*chainCalls*5*numberCost
}
