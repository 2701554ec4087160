package trainer

import (
	"math"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"gonum.org/v1/gonum/floats"
)

const (
	// gridRows is the number of vectors in one grid's table. Its product with any multiplier is
	// below 2²⁴, so float32 hashes exactly.
	gridRows       = 1 << 14
	widestCell     = 0.2
	gridsPerOctave = 1.4
	mostGridCount  = 12
	// gridGain lets the tables learn faster than the MLP beside them.
	gridGain = 8
)

// hashMultipliers, by the number of coordinates, keep nodes that share a row far apart.
var hashMultipliers = [][]float64{1: {1}, 2: {1, 129}, 3: {1, 25, 645}, 4: {1, 11, 127, 1021}}

// grids is a field summed from vectors learned at the nodes of ever finer grids, each hashed into
// a table as in "Instant Neural Graphics Primitives" (Müller et al. 2022). A step changes the field
// only near its examples, so fine detail takes far fewer steps than in an MLP.
type grids struct {
	// densities holds each grid's cells in a unit of length.
	densities []float64
	// periods holds, for each coordinate and grid, the cells after which the nodes repeat.
	periods [][]float64
}

func newGrids(periodic []bool, finest, spread float64) *grids {
	widest := widestCell
	if spread > 0 {
		// A cell as wide as the whole region would learn nothing that the mixture lacks.
		widest = min(widest, spread/3)
	}
	narrowest := min(6*math.Sqrt(finest), widest/2)
	count := min(1+int(math.Round(gridsPerOctave*math.Log2(widest/narrowest))), mostGridCount)
	g := &grids{periods: make([][]float64, len(periodic))}
	for _, cell := range floats.LogSpan(make([]float64, count), narrowest, widest) {
		perTurn := math.Round(2 * math.Pi / cell)
		g.densities = append(g.densities, perTurn/(2*math.Pi))
		for i, isAngle := range periodic {
			if g.periods[i] = append(g.periods[i], gridRows); isAngle {
				g.periods[i][len(g.densities)-1] = perTurn
			}
		}
	}
	return g
}

// field gives ρ times the field, for x [batch, width] and ρ² [batch, 1].
func (g *grids) field(scope *model.Scope, x, variance *Node) *Node {
	graph, count := x.Graph(), len(g.densities)
	rows, shares := g.corners(x)
	starts := floats.Span(make([]float64, count), 0, float64((count-1)*gridRows))
	rows = Add(remainder(rows, Scalar(graph, dtypes.Float32, gridRows)), InsertAxes(constant(graph, starts, 1), 0))
	table := weight(scope, graph, "grids", 0, count*gridRows, len(g.periods))
	vectors := Gather(table, InsertAxes(ConvertDType(StopGradient(rows), dtypes.Int32), -1))
	vectors = ReduceSum(Mul(vectors, InsertAxes(shares, -1)), 0)
	// A grid's vectors are scores in units of one over its cell, and fade as the noise outgrows the cell.
	cells := Mul(Sqrt(variance), constant(graph, g.densities, 1))
	fade := Reciprocal(AddScalar(Square(cells), 1))
	strength := Mul(Mul(MulScalar(cells, gridGain), fade), Square(fade))
	return ReduceSum(Mul(vectors, InsertAxes(strength, -1)), 1)
}

// corners gives the hashes of the corners of x's cells, and their shares, both [corners, batch, grids].
// The shares ease in and out, so the divergence is continuous.
func (g *grids) corners(x *Node) (hashes, shares *Node) {
	graph, width := x.Graph(), len(g.periods)
	for i, periods := range g.periods {
		along := make([]float64, width*len(g.densities))
		copy(along[i*len(g.densities):], g.densities)
		place := DotProduct(x, constant(graph, along, width))
		cell := StopGradient(Floor(place))
		hash := func(node *Node) *Node {
			rows := Scalar(graph, dtypes.Float32, gridRows)
			node = remainder(remainder(node, constant(graph, periods, 1)), rows)
			return InsertAxes(remainder(MulScalar(node, hashMultipliers[width][i]), rows), 0)
		}
		t := Sub(place, cell)
		low, high, share := hash(cell), hash(AddScalar(cell, 1)), InsertAxes(Mul(Square(t), AddScalar(MulScalar(t, -2), 3)), 0)
		rest := OneMinus(share)
		if i > 0 {
			low, high, rest, share = Add(hashes, low), Add(hashes, high), Mul(shares, rest), Mul(shares, share)
		}
		hashes, shares = Concatenate([]*Node{low, high}, 0), Concatenate([]*Node{rest, share}, 0)
	}
	return hashes, shares
}

// remainder is that of whole numbers, from 0 to period−1.
func remainder(n, period *Node) *Node { return Sub(n, Mul(Floor(Div(n, period)), period)) }
