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
	Network     Network
	BatchSize   int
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
		Batch:       func(_ int, random *rand.Rand) []*tensors.Tensor { return d.noised(training, d.BatchSize, random) },
		Loss: func(scope *model.Scope, batch []*Node) *Node {
			x, sigma, clean := batch[0], batch[1], batch[2]
			miss := Sub(d.Network(scope, []*Node{x, sigma})[0], clean)
			return ReduceAllMean(Mul(rowSum(Square(miss)), d.lossWeights(sigma)))
		},
	}
	// The loss of a wide row is a sum of many terms, so fewer rows fix its mean as well.
	const mostRows, mostNumbers, mostInBatch = 8192, 1 << 19, 512
	rows := min(mostRows, mostNumbers/max(heldOut.Dim, 1))
	size := min(rows, mostInBatch)
	for i := 0; i < rows/size && heldOut.Len() > 0; i++ {
		job.Validation = append(job.Validation, d.noised(heldOut, size, diffusion.Stream(0, i)))
	}
	return job
}

// noised draws n points with noise added, their noise levels, and the points as they were.
func (d Denoising) noised(points cloud.Cloud, n int, random *rand.Rand) []*tensors.Tensor {
	x, clean, sigmas := cloud.New(n, points.Dim), cloud.New(n, points.Dim), make([]float64, n)
	for i := range n {
		point, noisy := points.At(random.IntN(points.Len())), x.At(i)
		copy(clean.At(i), point)
		sigmas[i] = d.drawLevel(random)
		for j, v := range point {
			noisy[j] = v + sigmas[i]*random.NormFloat64()
		}
	}
	return []*tensors.Tensor{Tensor(x.Coords, n, x.Dim), Tensor(sigmas, n, 1), Tensor(clean.Coords, n, x.Dim)}
}
