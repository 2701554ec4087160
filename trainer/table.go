package trainer

import (
	"math"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/masked"
	"github.com/tubular/tubular/geometry/cloud"
)

// A Table is the network of a masked diffusion, and its training recipe.
type Table struct {
	*masked.Fitted
	// Rows counts the independent rows that it learns from.
	Rows int
}

const (
	tableWidth, tableBlocks, tableBatch, tableRate = 128, 2, 512, 5e-3
	// tableSlack is about the noise, in nats a cell, between two validations of equally good weights.
	tableSlack = 0.005
	// A table of fewRows or fewer is learned by heart within fifty steps. It gets half the width and
	// rate, a strong decay, and features that are blurred and dropped. Larger tables get less of each.
	fewRows                                   = 400
	leastDecay, mostDecay, mostBlur, mostDrop = 0.05, 3, 0.2, 0.15
	// Past so many steps, and so many more for each row, the held-out loss only rises.
	leastTableSteps, stepsARow = 50, 0.75
	// mostLogit keeps a chance within float32's range, and a logistic's width lies within these logarithms.
	mostLogit, leastLogWidth, mostLogWidth = 20, -8, 4
)

// The components of each scale start spread out, and add up to about a normal law, with a wide one for outliers.
var (
	firstLogits    = []float64{0, 0, 0.5, -3}
	firstCenters   = []float64{-0.8, 0.8, 0, 0}
	firstLogWidths = []float64{-0.9, -0.9, -0.9, 0.3}
)

// Network maps features to the outputs that masked.Encoding describes. Untrained, it gives the Gaussian's prediction.
func (t Table) Network(scope *model.Scope, inputs []*Node) []*Node {
	g, count := inputs[0].Graph(), 2*len(t.Marginals)
	start := slices.Concat(slices.Repeat(firstLogits, count), slices.Repeat(firstCenters, count), slices.Repeat(firstLogWidths, count))
	for _, frequency := range t.Frequencies {
		start = append(start, math.Log(frequency))
	}
	low, high := slices.Repeat([]float64{-mostLogit}, len(start)), slices.Repeat([]float64{mostLogit}, len(start))
	for k := 2 * t.components(); k < 3*t.components(); k++ {
		low[k], high[k] = leastLogWidth, mostLogWidth
	}
	outputs := Add(residualMLP(scope, inputs[0], t.width(), tableBlocks, len(start)), constant(g, start, 1))
	return []*Node{Min(Max(outputs, constant(g, low, 1)), constant(g, high, 1))}
}

// scarcity falls from 1, for few rows, toward 0.
func (t Table) scarcity() float64 { return min(1, fewRows/float64(t.Rows)) }

// MostSteps is where a budget of time ends at the latest.
func (t Table) MostSteps() int { return leastTableSteps + int(stepsARow*float64(t.Rows)) }

func (t Table) width() int {
	if t.scarcity() > 0.5 {
		return tableWidth / 2
	}
	return tableWidth
}

func (t Table) components() int { return masked.Components * len(t.Marginals) }

// Job learns to predict hidden cells. Its loss is in nats a cell, less those of each number's column alone.
func (t Table) Job(heldOut cloud.Cloud) Job {
	const validationBatches = 8
	job := Job{
		Loss: t.loss, Halvable: true, Warmup: 20, Slack: tableSlack,
		Rate:        annealed(tableRate * (1 - t.scarcity()/2)),
		WeightDecay: leastDecay + mostDecay*t.scarcity(),
		MostSteps:   t.MostSteps(),
		Batch: func(_ int, random *rand.Rand) []*tensors.Tensor {
			examples := t.Training(tableBatch, random)
			t.blur(examples.Features.Coords, random)
			return t.batch(examples)
		},
	}
	for i := 0; i < validationBatches && heldOut.Len() > 0; i++ {
		job.Validation = append(job.Validation, t.batch(t.Validation(heldOut, 2*tableBatch, diffusion.Stream(0, i))))
	}
	return job
}

// blur drops some features, and adds even noise to those that are no flags.
func (t Table) blur(features []float64, random *rand.Rand) {
	const negligible = 0.05
	if t.scarcity() < negligible {
		return
	}
	drop, reach := mostDrop*t.scarcity(), math.Sqrt(12)*mostBlur*t.scarcity()
	for k, value := range features {
		switch {
		case value == 0:
		case random.Float64() < drop:
			features[k] = 0
		case value == 1:
			features[k] /= 1 - drop
		default:
			features[k] = (value + reach*(random.Float64()-0.5)) / (1 - drop)
		}
	}
}

// batch leaves out the arrays of numbers or of labels where the table has none.
func (t Table) batch(e masked.Examples) (batch []*tensors.Tensor) {
	for _, array := range []cloud.Cloud{e.Features, e.Lows, e.Widths, e.Rarities, e.Weights, e.Labels} {
		if array.Dim > 0 {
			batch = append(batch, Tensor(array.Coords, array.Len(), array.Dim))
		}
	}
	return batch
}

func (t Table) loss(scope *model.Scope, batch []*Node) *Node {
	outputs, block := t.Network(scope, batch[:1])[0], t.components()
	part := func(from, to int) *Node { return Slice(outputs, AxisRange(), AxisRange(from, to)) }
	gain := ScalarZero(outputs.Graph(), outputs.DType())
	if block > 0 {
		gain = Add(gain, t.numbersGain(part(0, block), part(block, 2*block), part(2*block, 3*block), batch[1:5]))
	}
	if len(t.Frequencies) > 0 {
		logits, truth := part(3*block, t.Outputs()), batch[len(batch)-1]
		sums := blockSums(outputs.Graph(), t.LabelCounts())
		logTotals := Mul(DotProduct(truth, sums), Log(DotProduct(Exp(logits), sums)))
		gain = Add(gain, Sub(ReduceAllSum(Mul(truth, logits)), ReduceAllSum(logTotals)))
	}
	return DivScalar(gain, -float64(outputs.Shape().Dim(0)))
}

// numbersGain sums the log-chances of the true cells. A logistic law has σ(b) − σ(a) = σ(b)·σ(−a)·(1 − e^(a−b))
// between a and b, in which a narrow cell loses no digits.
func (t Table) numbersGain(logits, centers, logWidths *Node, targets []*Node) *Node {
	lows, widths, rarities, weights := targets[0], targets[1], targets[2], targets[3]
	// A cell that is rarer than this teaches nothing, so a mistyped value cannot swamp a batch.
	const leastRatio, farTail = 1e-9, 30
	steepness := Exp(Neg(logWidths))
	a, width := Mul(Sub(lows, centers), steepness), Mul(widths, steepness)
	// e^w − 1, to four terms: 1 − e^−w is then within 0.7%.
	capped := MinScalar(width, farTail)
	growth := Mul(capped, polynomial(capped, 1, 1.0/2, 1.0/6, 1.0/24))
	chances := Mul(Mul(Sigmoid(MaxScalar(Add(a, width), -farTail)), Sigmoid(MaxScalar(Neg(a), -farTail))), Div(growth, AddScalar(growth, 1)))
	sums, shares := blockSums(logits.Graph(), slices.Repeat([]int{masked.Components}, len(t.Marginals))), Exp(logits)
	ratios := Mul(Div(DotProduct(Mul(shares, chances), sums), DotProduct(shares, sums)), rarities)
	return ReduceAllSum(Mul(weights, Log(AddScalar(ratios, leastRatio))))
}

// blockSums is the matrix that adds up consecutive blocks of these sizes.
func blockSums(g *Graph, sizes []int) *Node {
	var matrix []float64
	for block, size := range sizes {
		row := make([]float64, len(sizes))
		row[block] = 1
		matrix = append(matrix, slices.Repeat(row, size)...)
	}
	return constant(g, matrix, len(matrix)/len(sizes))
}
