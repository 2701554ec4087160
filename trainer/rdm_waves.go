package trainer

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
)

// A waveNetwork is an MLP on a point's coordinates and on sinusoids of them, of many frequencies.
type waveNetwork struct {
	hidden int
	// top is the highest frequency.
	top float64
	// direct is 1 for each coordinate that the MLP sees as it is: all but angles.
	direct []float64
	// waves [width, count] and offsets give the sinusoids, which noise fades by exp(ρ²·fades).
	waves, offsets, fades []float64
}

func newWaveNetwork(periodic []bool, fitted *riemann.Fitted) waveNetwork {
	w := waveNetwork{hidden: 128, top: min(max(0.3/math.Sqrt(fitted.Finest), 3), 16), direct: make([]float64, len(periodic))}
	random := 24
	if fitted.Detailed {
		w.hidden, w.top, random = 32, 6, 4 // the grids do the rest
	}
	var frequencies [][]float64
	for i, isAngle := range periodic {
		if w.direct[i] = 1; isAngle {
			axis := make([]float64, len(periodic))
			w.direct[i], axis[i] = 0, 1
			frequencies = append(frequencies, axis)
		}
	}
	frequencies = append(frequencies, drawFrequencies(periodic, random, w.top)...)
	for i := range periodic {
		for _, frequency := range frequencies {
			w.waves = append(w.waves, frequency[i], frequency[i])
		}
	}
	for _, frequency := range frequencies {
		fade := -floats.Dot(frequency, frequency) / 4
		w.offsets, w.fades = append(w.offsets, 0, math.Pi/2), append(w.fades, fade, fade)
	}
	return w
}

// drawFrequencies returns vectors of lengths from 2 to top, with whole numbers for the angles.
func drawFrequencies(periodic []bool, count int, top float64) [][]float64 {
	random, frequencies := diffusion.Stream(0, 0), make([][]float64, count)
	for j, length := range floats.LogSpan(make([]float64, count), 2, top) {
		frequency := make([]float64, len(periodic))
		for i := range frequency {
			frequency[i] = random.NormFloat64()
		}
		floats.Scale(length/floats.Norm(frequency, 2), frequency)
		for i, isAngle := range periodic {
			if isAngle {
				frequency[i] = math.Round(frequency[i])
			}
		}
		frequencies[j] = frequency
	}
	return frequencies
}

// plainLayer is dense, from operations that have second derivatives. It also repeats exactly on
// large batches, where the fused form sums the bias's gradient in whatever order its threads finish.
func plainLayer(scope *model.Scope, x *Node, outputs int, gain float64) *Node {
	matrix, bias := denseWeights(scope, x, outputs, gain)
	return Add(DotProduct(x, matrix), Reshape(bias, 1, outputs))
}

func (w waveNetwork) field(scope *model.Scope, x, variance *Node) *Node {
	g, width := x.Graph(), len(w.direct)
	waves := Sin(Add(DotProduct(x, constant(g, w.waves, width)), constant(g, w.offsets, 1)))
	// The bound keeps the products clear of subnormal numbers, which are slow.
	waves = Mul(waves, Exp(MaxScalar(Mul(variance, constant(g, w.fades, 1)), -20)))
	position := Mul(Mul(x, constant(g, w.direct, 1)), Rsqrt(AddScalar(variance, 1)))
	// Below the shortest wave's scale the MLP's field stops changing, and stops growing as 1/ρ.
	coarse := AddScalar(variance, 1/(w.top*w.top))
	hidden := Concatenate([]*Node{position, waves, levelFeatures(Sqrt(coarse))}, 1)
	for i := range 3 {
		hidden = plainLayer(scope.At("hidden%d", i), hidden, w.hidden, 1.5)
		hidden = Mul(hidden, Sigmoid(hidden))
	}
	return Mul(plainLayer(scope.At("output"), hidden, width, 0), Sqrt(Div(variance, coarse)))
}
