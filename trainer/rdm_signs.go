package trainer

import (
	"math"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/geometry/space"
)

// signs keeps a field the same at x and −x of each antipodal block, whatever the weights. The MLP sees such a
// block's unrolled coordinates, which are even, and answers with a vector in them. The transpose of their
// Jacobian, which is odd, brings that back. A nil *signs changes nothing.
type signs struct {
	blocks          []*space.Block
	width, features int
	// lefts and rights [width, pairs] pick the two coordinates of each product,
	// and forms [pairs, features] sums the products. kept [width, features] copies the other blocks.
	pairs                      int
	lefts, rights, forms, kept []float64
}

func featureCount(b *space.Block) int {
	if b.Antipodal {
		return b.UnrolledTo - b.UnrolledFrom
	}
	return b.To - b.From
}

func newSigns(standard space.Space) *signs {
	s := &signs{blocks: standard.Blocks(), width: standard.Width()}
	for _, b := range s.blocks {
		s.features += featureCount(b)
		if b.Antipodal {
			s.pairs += (b.To - b.From) * (b.To - b.From)
		}
	}
	if s.pairs == 0 {
		return nil
	}
	s.lefts, s.rights = make([]float64, s.width*s.pairs), make([]float64, s.width*s.pairs)
	s.forms, s.kept = make([]float64, s.pairs*s.features), make([]float64, s.width*s.features)
	pair, feature := 0, 0
	for _, b := range s.blocks {
		for i := b.From; i < b.To; i++ {
			if !b.Antipodal {
				s.kept[i*s.features+feature+i-b.From] = 1
				continue
			}
			for j := b.From; j < b.To; j++ {
				s.lefts[i*s.pairs+pair], s.rights[j*s.pairs+pair] = 1, 1
				copy(s.forms[pair*s.features+feature:], coefficients(b, i-b.From, j-b.From))
				pair++
			}
		}
		feature += featureCount(b)
	}
	return s
}

// coefficients gives that of xᵢ·xⱼ in each of the block's unrolled coordinates f, as (f(eᵢ+eⱼ) − f(eᵢ−eⱼ))/4.
func coefficients(b *space.Block, i, j int) []float64 {
	sum, unrolled := make([]float64, featureCount(b)), make([]float64, featureCount(b))
	for _, sign := range []float64{1, -1} {
		x := make([]float64, b.To-b.From)
		x[i]++
		x[j] += sign
		b.Unroll(unrolled, x)
		for k, value := range unrolled {
			sum[k] += sign * value / 4
		}
	}
	return sum
}

// periodicFeatures takes which coordinates are angles, and says which of the MLP's inputs are.
func (s *signs) periodicFeatures(periodic []bool) (features []bool) {
	if s == nil {
		return periodic
	}
	for _, b := range s.blocks {
		features = append(features, slices.Repeat([]bool{b.Periodic}, featureCount(b))...)
	}
	return features
}

// pulledBack is the field at x of a network that takes features, and gives a vector of as many numbers.
func (s *signs) pulledBack(x *Node, network func(features *Node) *Node) *Node {
	if s == nil {
		return network(x)
	}
	g := x.Graph()
	lefts, forms, kept := constant(g, s.lefts, s.width), constant(g, s.forms, s.pairs), constant(g, s.kept, s.width)
	right := DotProduct(x, constant(g, s.rights, s.width))
	vector := network(Add(DotProduct(Mul(DotProduct(x, lefts), right), forms), DotProduct(x, kept)))
	// The forms are symmetric, so the derivatives in a product's two coordinates are equal.
	slopes := MulScalar(Mul(DotProduct(vector, Transpose(forms, 0, 1)), right), 2)
	return Add(DotProduct(slopes, Transpose(lefts, 0, 1)), DotProduct(vector, Transpose(kept, 0, 1)))
}

// onGrids is the field of grids whose coordinates x start at that number. On an antipodal block, which is as wide
// as grids can be, it is their odd part.
func (s *signs) onGrids(g *grids, from int, scope *model.Scope, x, variance *Node) *Node {
	field := g.field(scope, x, variance)
	if s == nil || !slices.ContainsFunc(s.blocks, func(b *space.Block) bool { return b.Antipodal && b.From == from }) {
		return field
	}
	return MulScalar(Sub(field, g.field(scope, Neg(x), variance)), 1/math.Sqrt2)
}
