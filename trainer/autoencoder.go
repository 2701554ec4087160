package trainer

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/parallel"
)

// AutoencoderBatch is the number of images in a training step.
const AutoencoderBatch = 256

const (
	autoencoderWarmup = 100
	varianceVariable  = "variance"
	// The log of a learned variance is varianceGain times its weight, so that it keeps up with the error.
	varianceGain, firstVariance = 8, 0.05
	// leastVariance is about that of rounding a pixel to 8 bits.
	leastVariance = 1e-6

	leastLogSpread, mostLogSpread = -8, 1
)

// An Autoencoder is an encoder, a decoder and their training recipe, for any latent space.
type Autoencoder struct {
	// Design is the model to train. A Variance of 0 is learned.
	Design    latent.Autoencoder
	Curvature Curvature
	// Convolutional needs an image.
	Convolutional bool
	// MostShift is how many pixels a training image may be moved by, at random.
	MostShift int
	// Mean is the data's mean, in model units.
	Mean []float64
}

// curves reports whether any block of a code is curved, or may become so.
func (a Autoencoder) curves() bool {
	return slices.ContainsFunc(a.Design.Blocks(), func(b latent.Block) bool {
		start, _, plus := a.Curvature.freedom(b.Factor)
		return start != 0 || plus != 0
	})
}

// Encoder gives the code of the posterior's centre and, unless it is deterministic, its spreads.
func (a Autoencoder) Encoder(scope *model.Scope, inputs []*Node) []*Node {
	centre, logSpread := a.encode(scope, inputs[0])
	if logSpread == nil {
		return []*Node{centre}
	}
	return []*Node{centre, Exp(logSpread)}
}

func (a Autoencoder) encode(scope *model.Scope, x *Node) (centre, logSpread *Node) {
	l, root := newLayout(x.Graph(), a.Design.Latent), scope
	scope = scope.At("encoder")
	hidden := a.readData(scope, Sub(x, constant(x.Graph(), a.Mean, 1)))
	centre = a.head(scope.At("centre"), hidden, a.Design.CodeWidth(), 0.5)
	if a.Design.Family != latent.WrappedNormal {
		centre = l.scale(Rsqrt(AddScalar(l.dot(centre, centre), 1e-12)), centre)
	} else if a.curves() {
		centre = l.wrap(root, a.Curvature, centre, dense(scope.At("height"), hidden, len(l.blocks), 4))
	}
	if a.Design.Family == latent.Deterministic {
		return centre, nil
	}
	// Posteriors start narrow, so the decoder soon finds the code worth reading.
	first := -1.5
	if a.Design.Family == latent.VonMisesFisher {
		first -= math.Log(float64(a.Design.Space.Dim())) / 2
	}
	return centre, ClipScalar(AddScalar(a.head(scope.At("spread"), hidden, a.Design.SpreadWidth(), 0), first), leastLogSpread, mostLogSpread)
}

// Decoder gives the mean of the data for a code and, under a Bernoulli likelihood, the logits and
// the sum of their softplus: log p(x) = ⟨x, logits⟩ − that sum.
func (a Autoencoder) Decoder(scope *model.Scope, inputs []*Node) []*Node {
	output := a.decode(scope, inputs[0])
	if a.Design.Likelihood == latent.Bernoulli {
		return []*Node{Sigmoid(output), output, softplusSum(output)}
	}
	return []*Node{a.mean(output)}
}

func (a Autoencoder) decode(scope *model.Scope, code *Node) *Node {
	if a.Design.Family != latent.WrappedNormal {
		code = MulScalar(code, math.Sqrt(float64(a.Design.CodeWidth())/float64(len(a.Design.Blocks()))))
	} else if a.curves() {
		code = newLayout(code.Graph(), a.Design.Latent).unwrap(scope, a.Curvature, code)
	}
	start := slices.Clone(a.Mean)
	for j, mean := range start {
		if a.Design.Schema().Bounded() {
			start[j] = math.Log((mean + 1e-3) / (1 - mean + 1e-3))
		}
	}
	return Add(a.writeData(scope.At("decoder"), code), constant(code.Graph(), start, 1))
}

func (a Autoencoder) mean(output *Node) *Node {
	if a.Design.Schema().Bounded() {
		return Sigmoid(output)
	}
	return output
}

// softplusSum is Σ log(1 + exp(x)) over each row, or Σ max(x, 0) − log sigmoid|x|. Logarithms are
// slow, so it takes those of products, whose factors are at least ½.
func softplusSum(x *Node) *Node {
	width, group := x.Shape().Dim(1), 64
	for width%group != 0 {
		group--
	}
	products := ReduceMultiply(regroup(Sigmoid(Abs(x)), group, width/group), 1)
	return Sub(rowSum(MaxScalar(x, 0)), rowSum(Log(products)))
}

// Job maximises the ELBO of the training data, in nats an image; for a deterministic latent, it
// minimises the squared error. The held-out data, which may be none, validates it.
func (a Autoencoder) Job(training, heldOut cloud.Cloud) Job {
	// Adam moves every weight alike, so a layer's output moves with the number of its inputs.
	size, rate := AutoencoderBatch, 3e-3*min(1, math.Sqrt(1024/float64(training.Dim)))
	if a.Design.Grid != nil {
		size, rate = gridImageBatch, gridRate
	}
	draw := func(_ int, random *rand.Rand) []float64 {
		row := training.At(random.IntN(training.Len()))
		if a.MostShift == 0 {
			return row
		}
		moved := make([]float64, len(row))
		a.Design.Image.Shift(moved, row, a.MostShift, random)
		return moved
	}
	job := Job{
		Rate:        annealed(rate),
		Warmup:      autoencoderWarmup,
		WeightDecay: 0.03,
		Loss:        a.loss,
		Halvable:    true,
		Batch: func(step int, random *rand.Rand) []*tensors.Tensor {
			return a.batch(size, min(1, float64(step+1)/(autoencoderWarmup+1)), draw, random)
		},
	}
	// A few held-out images are each seen several times, under other noise.
	const leastBatches, mostBatches = 2, 8
	batchSize := 2 * size
	for k := 0; heldOut.Len() > 0 && k < mostBatches && (k < leastBatches || k*batchSize < heldOut.Len()); k++ {
		row := func(i int, _ *rand.Rand) []float64 { return heldOut.At((k*batchSize + i) % heldOut.Len()) }
		job.Validation = append(job.Validation, a.batch(batchSize, 1, row, diffusion.Stream(0, k)))
	}
	return job
}

// batch holds n images, and then the noise that the posterior needs. On a sphere it also holds the KL's
// weight, which is eased in: a posterior that went uniform before the decoder read it would stay so.
func (a Autoencoder) batch(n int, klWeight float64, row func(i int, random *rand.Rand) []float64, random *rand.Rand) []*tensors.Tensor {
	dim := len(a.Mean)
	x, seed := make([]float32, n*dim), random.Uint64()
	// The lanes wait for this, so all cores share it.
	_ = parallel.For(context.Background(), n, min(32, n/2), func(_, from, to int) {
		observed, own := make([]float64, dim), diffusion.Stream(seed, from)
		for i := from; i < to; i++ {
			a.Design.Observe(observed, row(i, own), own)
			for j, v := range observed {
				x[i*dim+j] = float32(v)
			}
		}
	})
	batch := []*tensors.Tensor{tensors.FromFlatDataAndDimensions(x, n, dim)}
	if a.Design.Family != latent.Deterministic {
		noise := make([]float64, n*a.Design.CodeWidth())
		for i := range noise {
			noise[i] = random.NormFloat64()
		}
		batch = append(batch, Tensor(noise, n, a.Design.CodeWidth()))
	}
	if a.Design.Family == latent.VonMisesFisher {
		batch = append(batch, vmfSphere(a.Design.Space.Dim()).proposals(n, random)...)
		batch = append(batch, Tensor(slices.Repeat([]float64{klWeight}, n), n, 1))
	}
	return batch
}

func (a Autoencoder) loss(scope *model.Scope, batch []*Node) *Node {
	x := batch[0]
	code, logSpread := a.encode(scope, x)
	var divergence *Node
	switch {
	case a.Design.Family == latent.Deterministic:
		return ReduceAllMean(a.misfit(scope, x, a.decode(scope, code)))
	case a.Design.Family == latent.VonMisesFisher:
		code, divergence = vmfSphere(a.Design.Space.Dim()).draw(code, Exp(MulScalar(logSpread, -2)), batch[1], batch[2], batch[3])
		divergence = Mul(divergence, batch[4])
	case !a.curves():
		code, divergence = normal(code, logSpread, batch[1])
	default:
		l := newLayout(x.Graph(), a.Design.Latent)
		code, divergence = l.wrappedNormal(a.Curvature, l.curvatures(scope, a.Curvature), code, logSpread, batch[1])
	}
	return ReduceAllMean(Add(a.misfit(scope, x, a.decode(scope, code)), rowSum(divergence)))
}

// misfit is −log p(x) for each row, given the decoder's output.
func (a Autoencoder) misfit(scope *model.Scope, x, output *Node) *Node {
	if a.Design.Likelihood == latent.Bernoulli {
		// The slope is known, which spares autodiff a dozen passes over the pixels.
		pull := rowSum(Mul(StopGradient(Sub(Sigmoid(output), x)), output))
		return Add(StopGradient(Sub(Sub(softplusSum(output), rowSum(Mul(x, output))), pull)), pull)
	}
	squares := rowSum(Square(Sub(a.mean(output), x)))
	if a.Design.Family == latent.Deterministic {
		return squares
	}
	variance := Scalar(x.Graph(), x.DType(), a.Design.Variance)
	if a.Design.Variance == 0 {
		variance = AddScalar(MulScalar(Exp(MulScalar(weight(scope, x.Graph(), varianceVariable, 0, 1, 1), varianceGain)), firstVariance), leastVariance)
	}
	return MulScalar(Add(Div(squares, variance), MulScalar(Log(MulScalar(variance, 2*math.Pi)), len(a.Mean))), 0.5)
}

// Trained is the design with the curvatures and the variance that the weights hold.
func (a Autoencoder) Trained(weights Weights) (design latent.Autoencoder, err error) {
	design = a.Design
	for _, variable := range weights {
		switch variable.Path {
		case "/" + varianceVariable:
			design.Variance = firstVariance*math.Exp(varianceGain*float64(variable.Values[0])) + leastVariance
		case "/" + curvatureVariable:
			design.Space, err = a.learnedSpace(variable.Values)
		}
	}
	return design, err
}

// learnedSpace is the latent space under the curvatures' weights, of which a torus has one for each angle.
func (a Autoencoder) learnedSpace(weights []float32) (space.Space, error) {
	var factors []space.Factor
	for _, part := range a.Design.Space.Parts() {
		factor := part.Factor
		if part.Periodic() {
			factors, weights = append(factors, factor), weights[part.Dim:]
			continue
		}
		start, times, plus := a.Curvature.freedom(factor)
		w := curvatureRange * math.Tanh(float64(weights[0]))
		if factor.Curvature = start*math.Exp(times*w) + plus*w; factor.Curvature != start {
			// Five digits are all that the weights hold.
			factor.Curvature, _ = strconv.ParseFloat(strconv.FormatFloat(factor.Curvature, 'g', 5, 64), 64)
		}
		if plus > 0 {
			factor.Kind = space.SignFree
		}
		factors, weights = append(factors, factor), weights[1:]
	}
	return space.New(factors...)
}
