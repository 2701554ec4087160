package trainer

import (
	"math"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

const (
	waveCount = 32
	// Frequencies are in radians for each spread along the widest axis.
	lowestFrequency, highestFrequency = 1.5, 24
)

// A corrector is the default network. In the data's principal axes, with variances λ, the
// denoiser of a Gaussian is u·λ/(λ + σ²); a residual MLP learns only what the data adds to that.
// Its lengths are in units of the widest spread.
type corrector struct {
	unit       float64
	mean       []float64
	variances  []float64
	directions []float64
	// rest is the variance along each direction outside the axes, where the Gaussian denoiser acts alone.
	rest float64
	// floor is the least size of a correction. Inside the tube the correction is the way to the
	// nearest point whatever σ is, so there it is best not scaled by σ.
	floor float64
	// waves [rank, waveCount] and offsets give the sinusoidal features that carry fine detail.
	// Noise fades a wave by exp(σ²·fades).
	waves, offsets, fades []float64
	Layout
}

// A Layout is what is known of an autoencoder's latents beyond their coordinates. The zero value knows nothing.
type Layout struct {
	// Grid, unless nil, says that they are latents on it, so that a convolutional network corrects them.
	Grid *latent.Grid
	// Classes, unless 0, counts the classes. The network then takes each row's as a third input, [batch, 1].
	Classes int
}

// NewMLP returns the default network and recipe for distinct points with the given principal axes.
// finest is the lowest noise level that sampling will need.
func NewMLP(points cloud.Cloud, axes cloud.Axes, finest float64) Denoising {
	return NewCorrector(points, axes, finest, Layout{})
}

// NewCorrector is NewMLP for points of which more is known.
func NewCorrector(points cloud.Cloud, axes cloud.Axes, finest float64, layout Layout) Denoising {
	unit := axes.Spread[0]
	c := &corrector{unit: unit, mean: axes.Mean, floor: 2.5 * finest / unit, Layout: layout}
	// Along any thinner axis the Gaussian denoiser gives the mean at every level in use.
	thinnest := finest / 100
	if axes.Rest > thinnest {
		c.rest = axes.Rest * axes.Rest / (unit * unit)
	}
	for k, spread := range axes.Spread {
		if spread > thinnest {
			c.variances = append(c.variances, spread*spread/(unit*unit))
			c.directions = append(c.directions, axes.Directions.At(k)...)
		}
	}
	// Waves finer than the gaps between points would only help to learn the points by heart.
	gap := spacing(points)
	c.drawWaves(min(highestFrequency, 0.8*unit/gap))
	low, high := 0.8*finest, 3*unit
	// Latents are smooth below a share of their spacing along one axis, and their classes part far above it.
	const smoothShare, smoothOdds = 0.4, 8
	coarse := min(max(low, smoothShare*gap/math.Sqrt(float64(points.Dim))), unit/4)
	// Each core gets half, and GoMLX's fastest products start at 256 × 128 × 128.
	batchSize, rate := 512, 0.4/float64(c.width())
	if c.Grid != nil {
		batchSize, rate = gridLatentBatch, gridRate
	}
	return Denoising{
		Network:   c.denoise,
		BatchSize: batchSize,
		paired:    true,
		labelled:  c.Classes > 0,
		// The loss is about 1 for each of the data's dimensions, and nearly all of it is irreducible.
		slack: 0.01,
		rate:  annealed(rate),
		drawLevel: func(random *rand.Rand) float64 {
			// Above a few spreads the Gaussian denoiser is nearly exact, and little is left to learn.
			if random.IntN(20) == 0 {
				return high * math.Pow(100, random.Float64())
			}
			if layout != (Layout{}) && random.IntN(smoothOdds) > 0 {
				return coarse * math.Pow(high/coarse, random.Float64())
			}
			return low * math.Pow(high/low, random.Float64())
		},
		// One over the error of the Gaussian denoiser along the widest axis.
		lossWeights: func(sigma *Node) *Node { return AddScalar(Reciprocal(Square(sigma)), 1/(unit*unit)) },
	}
}

// spacing is the median distance from a point to its fourth neighbour.
func spacing(points cloud.Cloud) float64 {
	// A search among wide points reads them all, and their spacing hardly depends on their number.
	const probes, mostNumbers = 128, 4_000_000
	if len(points.Coords) > mostNumbers {
		points = points.Subset(mostNumbers/points.Dim, diffusion.Stream(0, 0))
	}
	searcher, gaps := neighbours.New(points).NewSearcher(), make([]float64, probes)
	for i := range gaps {
		nearest := searcher.Nearest(points.At(i*points.Len()/probes), 5)
		gaps[i] = nearest[len(nearest)-1].Distance
	}
	slices.Sort(gaps)
	return gaps[probes/2]
}

func (c *corrector) width() int {
	switch rank := len(c.variances); {
	case rank <= 12:
		return 128
	case rank <= 128:
		return 256
	}
	return 512
}

func (c *corrector) drawWaves(top float64) {
	rank, random := len(c.variances), diffusion.Stream(0, 0)
	bottom := min(lowestFrequency, top/2)
	c.waves = make([]float64, rank*waveCount)
	direction := make([]float64, rank)
	for j := range waveCount {
		frequency := bottom * math.Pow(top/bottom, float64(j)/(waveCount-1))
		for k, variance := range c.variances {
			direction[k] = random.NormFloat64() * math.Sqrt(variance)
		}
		floats.Scale(frequency/floats.Norm(direction, 2), direction)
		for k, v := range direction {
			c.waves[k*waveCount+j] = v
		}
		c.offsets = append(c.offsets, 2*math.Pi*random.Float64())
		c.fades = append(c.fades, -frequency*frequency/4)
	}
}

func (c *corrector) denoise(scope *model.Scope, inputs []*Node) []*Node {
	g, rank := inputs[0].Graph(), len(c.variances)
	mean, directions, variances := constant(g, c.mean, 1), constant(g, c.directions, rank), constant(g, c.variances, 1)
	offset := MulScalar(Sub(inputs[0], mean), 1/c.unit)
	along := DotProduct(offset, Transpose(directions, 0, 1))
	sigma := MulScalar(inputs[1], 1/c.unit)
	noise := Square(sigma)
	total := Add(variances, noise)
	trust := Div(variances, total)

	// Whitened at low noise; an axis that the noise has drowned fades out.
	position := Mul(Div(Mul(along, Sqrt(variances)), total), Sqrt(AddScalar(noise, 1)))
	context := levelFeatures(sigma)
	if c.Classes > 0 {
		context = Concatenate([]*Node{context, classFeatures(inputs[2], c.Classes)}, 1)
	}
	var correction *Node
	if c.Grid != nil {
		correction = c.convolved(scope, Mul(along, trust), position, context, directions)
	} else {
		features := Concatenate([]*Node{position, c.waveFeatures(scope, along, noise), context}, 1)
		correction = residualMLP(scope, features, c.width(), 2, rank)
	}
	correction = Mul(correction, Sqrt(Mul(trust, AddScalar(noise, c.floor*c.floor))))
	within := Add(Mul(along, trust), correction)
	denoised := DotProduct(within, directions)
	if c.rest > 0 {
		restTrust := MulScalar(Reciprocal(AddScalar(noise, c.rest)), c.rest)
		denoised = Add(Mul(offset, restTrust), DotProduct(Sub(within, Mul(along, restTrust)), directions))
	}
	return []*Node{Add(MulScalar(denoised, c.unit), mean)}
}

func (c *corrector) waveFeatures(scope *model.Scope, along, noise *Node) *Node {
	g := along.Graph()
	waves := sine(scope, Add(DotProduct(along, constant(g, c.waves, len(c.variances))), constant(g, c.offsets, 1)))
	// The bound keeps the products clear of subnormal numbers, which are slow.
	return Mul(waves, Exp(MaxScalar(Mul(noise, constant(g, c.fades, 1)), -20)))
}

// convolved is the correction on a grid. It takes the Gaussian's estimate and the whitened position back from
// the principal axes to the cells, and brings its answer to the axes again.
func (c *corrector) convolved(scope *model.Scope, estimate, position, context, directions *Node) *Node {
	spread := math.Sqrt(floats.Sum(c.variances) / float64(len(c.mean)))
	features := Concatenate([]*Node{
		onGrid(DotProduct(MulScalar(estimate, 1/spread), directions), *c.Grid),
		onGrid(DotProduct(position, directions), *c.Grid),
	}, 3)
	context = silu(dense(scope.At("context"), context, gridWidth, 1))
	hidden := gridTrunk(scope, features, context, denoiserBlocks)
	return DotProduct(offGrid(scope.At("output"), hidden, *c.Grid, len(c.mean), 0), Transpose(directions, 0, 1))
}
