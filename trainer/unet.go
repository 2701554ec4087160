package trainer

import (
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/diffusion"
)

// NewUNet returns the network and recipe in appendix J.1 of "The Geometry of Phase Transitions in
// Diffusion Models": a 1-D U-Net over the coordinates that predicts the noise, with squared error,
// steps drawn evenly from the DDPM schedule, AdamW at 1e-3 and batches of 32.
func NewUNet(dim int) Denoising {
	return Denoising{
		Network: func(scope *model.Scope, inputs []*Node) []*Node {
			x, sigma := inputs[0], inputs[1]
			particle := Mul(x, Rsqrt(AddScalar(Square(sigma), 1)))
			return []*Node{Sub(x, Mul(sigma, predictNoise(scope, particle, sigma)))}
		},
		BatchSize:   32,
		slack:       1e-4,
		rate:        func(float64) float64 { return 1e-3 },
		drawLevel:   func(random *rand.Rand) float64 { return diffusion.SigmaAt(1 + random.IntN(diffusion.Steps)) },
		lossWeights: func(sigma *Node) *Node { return Reciprocal(MulScalar(Square(sigma), dim)) },
	}
}

// predictNoise is the U-Net. The paper gives no sizes; this one has three resolutions, each with
// half the positions and twice the channels of the one above. They are joined by reshapes, which
// GoMLX runs far faster than strided convolutions.
func predictNoise(scope *model.Scope, particle, sigma *Node) *Node {
	const channels, middleWidth, levelWidth = 8, 128, 32
	g, dim := particle.Graph(), particle.Shape().Dim(1)
	length := (dim + 3) / 4 * 4
	if length > dim {
		particle = Concatenate([]*Node{particle, Mul(sigma, constant(g, make([]float64, length-dim), 1))}, 1)
	}
	level := silu(dense(scope.At("level"), levelFeatures(sigma), levelWidth, 1))
	block := func(name string, x *Node) *Node {
		shift := InsertAxes(dense(scope.At("%s_level", name), level, x.Shape().Dim(2), 1), 1)
		inner := silu(Add(convolve(scope.At("%s_in", name), x, x.Shape().Dim(2), 1), shift))
		return Add(x, convolve(scope.At("%s_out", name), inner, x.Shape().Dim(2), 0.5))
	}

	// Coordinates are not interchangeable as pixels are, so each position has a learned mark.
	top := convolve(scope.At("input"), regroup(particle, length, 1), channels, 1)
	top = block("top_down", Add(top, weight(scope, g, "positions", 0.5, 1, length, channels)))
	half := block("half_down", regroup(top, length/2, 2*channels))

	// At the lowest resolution one dense layer lets every coordinate see every other.
	flat := regroup(half, length*channels)
	middle := silu(dense(scope.At("middle_in"), Concatenate([]*Node{flat, level}, 1), middleWidth, 1))
	middle = dense(scope.At("middle_out"), middle, length*channels, 1)
	quarter := block("quarter", regroup(Add(flat, middle), length/4, 4*channels))

	half = block("half_up", Add(half, regroup(quarter, length/2, 2*channels)))
	top = block("top_up", Add(top, regroup(half, length, channels)))
	noise := regroup(convolve(scope.At("output"), top, 1, 0), length)
	return Slice(noise, AxisRange(), AxisRange(0, dim))
}
