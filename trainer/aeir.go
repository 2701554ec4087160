package trainer

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/implicit"
)

const (
	aeirUnits = 96
	aeirBatch = 128
	aeirSteps = 1500
	// aeirRate is low enough for F to keep the inside and outside that it starts with. At 0.02 they swap
	// along the shape, and the zero set crosses itself.
	aeirRate = 0.003
	// aeirFrequency is the typical norm of a hidden unit's first frequency, for points of unit norm.
	aeirFrequency = 3
)

// ZeroSetTrainer returns step 0 of the paper's Algorithm 1: it trains an implicit.Network to vanish on a cloud.
// Its calls use the seeds from seed upwards. progress may be nil.
func ZeroSetTrainer(device *Device, seed uint64, progress func(stage string, done float64)) implicit.Trainer {
	return func(ctx context.Context, points cloud.Cloud, outputs int) (implicit.Network, error) {
		job := Job{
			Rate: annealed(aeirRate),
			Loss: func(scope *model.Scope, batch []*Node) *Node { return zeroSetLoss(scope, batch[0], outputs) },
			Batch: func(_ int, random *rand.Rand) []*tensors.Tensor {
				return []*tensors.Tensor{Tensor(points.Resample(aeirBatch, random).Coords, aeirBatch, points.Dim)}
			},
		}
		last, err := Train(ctx, device, job, Checkpoint{Seed: seed}, Run{Budget: Budget{Steps: aeirSteps}, Progress: progress})
		if err != nil {
			return implicit.Network{}, err
		}
		seed++
		return zeroSetNetwork(last.Best, points.Dim, outputs), nil
	}
}

// zeroSetLoss is log mean F² + 4·mean ‖JJᵀ − I‖², with a little weight decay inside the logarithm. The second term
// makes 0 a regular value. J is written out by the chain rule, so no gradient of a gradient is needed.
func zeroSetLoss(scope *model.Scope, x *Node, outputs int) *Node {
	g, d := x.Graph(), x.Shape().Dim(1)
	frequencies := weight(scope, g, "frequencies", aeirFrequency/math.Sqrt(float64(d)), aeirUnits, d)
	phases := DotProduct(x, Transpose(frequencies, 0, 1))
	cosines, sines := Cos(phases), Sin(phases)
	misfit, irregularity := Const(g, float32(1e-10)), Const(g, float32(0))
	gradients := make([]*Node, outputs)
	for k := range outputs {
		part := func(name string, size int) *Node { return weight(scope, g, fmt.Sprint(name, k), 0, 1, size) }
		start := constant(g, startingQuadric(d, k), 1)
		quadric, u, v := Add(part("quadric", d+2), start), part("cosines", aeirUnits), part("sines", aeirUnits)
		offset, linear, square := columns(quadric, 0, 1), columns(quadric, 1, d+1), columns(quadric, d+1, d+2)
		value := Add(offset, Add(rowSum(Mul(x, Add(linear, Mul(square, x)))), rowSum(Add(Mul(u, cosines), Mul(v, sines)))))
		gradients[k] = Add(Add(linear, Mul(MulScalar(square, 2), x)), DotProduct(Sub(Mul(v, cosines), Mul(u, sines)), frequencies))
		misfit = Add(misfit, Add(ReduceAllMean(Square(value)), MulScalar(ReduceAllSum(Add(Square(u), Square(v))), 1e-4)))
		for j := range k + 1 {
			product := rowSum(Mul(gradients[j], gradients[k]))
			if j == k {
				product = AddScalar(product, -1)
			}
			irregularity = Add(irregularity, ReduceAllMean(Square(product)))
		}
	}
	return Add(Log(misfit), MulScalar(irregularity, 4))
}

func columns(x *Node, from, to int) *Node { return Slice(x, AxisRange(), AxisRange(from, to)) }

// startingQuadric is a, b, c of a + b·x + c‖x‖² before training. The first output starts as the unit sphere, and
// each later one as the plane across one of the thinnest axes.
func startingQuadric(d, output int) []float64 {
	quadric := make([]float64, d+2)
	if output == 0 {
		quadric[0], quadric[d+1] = -0.5, 0.5
	} else {
		quadric[d+1-output] = 1
	}
	return quadric
}

// zeroSetNetwork lays the trained weights out as package implicit evaluates them, in float64.
func zeroSetNetwork(weights Weights, d, outputs int) implicit.Network {
	values := map[string][]float32{}
	for _, variable := range weights {
		values[variable.Path] = variable.Values
	}
	network := implicit.Network{Frequencies: cloud.New(aeirUnits, d), Outputs: cloud.Cloud{Dim: d + 2 + 2*aeirUnits}}
	for i, v := range values["/frequencies"] {
		network.Frequencies.Coords[i] = float64(v)
	}
	for k := range outputs {
		row := startingQuadric(d, k)
		for i, v := range values[fmt.Sprint("/quadric", k)] {
			row[i] += float64(v)
		}
		for i, u := range values[fmt.Sprint("/cosines", k)] {
			row = append(row, float64(u), float64(values[fmt.Sprint("/sines", k)][i]))
		}
		network.Outputs.Coords = append(network.Outputs.Coords, row...)
	}
	return network
}
