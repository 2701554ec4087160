package trainer

import (
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// A Denoising is a network D(x, σ), from x [batch, d] and σ [batch, 1], and its training recipe.
type Denoising struct {
	Network   Network
	BatchSize int
	// paired has each point in a batch twice, under opposite noise. The part of the gradient that is odd in the
	// noise then cancels, and at low levels that is nearly all of its variance.
	paired bool
	// labelled says that a point's last number is its class.
	labelled    bool
	slack       float64
	rate        func(done float64) float64
	drawLevel   func(random *rand.Rand) float64
	lossWeights func(sigma *Node) *Node
}

// Job learns to denoise the training points. The held-out ones, which may be none, validate it.
func (d Denoising) Job(training, heldOut cloud.Cloud) Job {
	job := Job{
		Rate:        d.rate,
		Halvable:    true,
		Warmup:      100,
		WeightDecay: 0.01,
		Slack:       d.slack,
		Batch: func(_ int, random *rand.Rand) []*tensors.Tensor {
			return d.noised(training, d.BatchSize, d.paired, random)
		},
		Loss: func(scope *model.Scope, batch []*Node) *Node {
			x, sigma, clean := batch[0], batch[1], batch[2]
			miss := Sub(d.Network(scope, append([]*Node{x, sigma}, batch[3:]...))[0], clean)
			return ReduceAllMean(Mul(rowSum(Square(miss)), d.lossWeights(sigma)))
		},
	}
	// The loss of a wide row is a sum of many terms, so fewer rows fix its mean as well.
	const mostRows, mostNumbers, mostInBatch = 8192, 1 << 19, 512
	rows := min(mostRows, mostNumbers/max(heldOut.Dim, 1))
	size := min(rows, mostInBatch)
	for i := 0; i < rows/size && heldOut.Len() > 0; i++ {
		job.Validation = append(job.Validation, d.noised(heldOut, size, false, diffusion.Stream(0, i)))
	}
	return job
}

// PairedBatches draws fixed batches of held-out points, each under opposite noise too. Networks whose
// losses differ by a thousandth can be ranked on them, since the luck of the noise cancels.
func (d Denoising) PairedBatches(heldOut cloud.Cloud, count int) (batches [][]*tensors.Tensor) {
	for i := range count {
		batches = append(batches, d.noised(heldOut, d.BatchSize, true, diffusion.Stream(0, i)))
	}
	return batches
}

// noised draws n points with noise added, their noise levels, the points as they were, and any classes.
func (d Denoising) noised(points cloud.Cloud, n int, paired bool, random *rand.Rand) []*tensors.Tensor {
	dim := points.Dim
	if d.labelled {
		dim--
	}
	x, clean, sigmas, labels := cloud.New(n, dim), cloud.New(n, dim), make([]float64, n), make([]float64, 0, n)
	var point []float64
	for i := range n {
		noisy := x.At(i)
		if paired && i%2 == 1 {
			sigmas[i] = sigmas[i-1]
			for j, before := range x.At(i - 1) {
				noisy[j] = 2*point[j] - before
			}
		} else {
			point, sigmas[i] = points.At(random.IntN(points.Len())), d.drawLevel(random)
			for j := range noisy {
				noisy[j] = point[j] + sigmas[i]*random.NormFloat64()
			}
		}
		copy(clean.At(i), point)
		labels = append(labels, point[dim:]...)
	}
	batch := []*tensors.Tensor{Tensor(x.Coords, n, dim), Tensor(sigmas, n, 1), Tensor(clean.Coords, n, dim)}
	if d.labelled {
		batch = append(batch, Tensor(labels, n, 1))
	}
	return batch
}
