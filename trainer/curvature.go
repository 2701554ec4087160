package trainer

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/space"
)

// Curvature says how a wrapped normal's space may change in training.
type Curvature string

const (
	// Fixed keeps every curvature.
	Fixed Curvature = "fixed"
	// Learned keeps each factor's sign, and lets a sign-free factor take any.
	Learned Curvature = "learned"
	// Universal makes every factor but a torus sign-free, and starts it flat.
	Universal Curvature = "universal"
)

const (
	curvatureVariable = "curvature"
	// curvatureRange bounds a sign-free curvature's change, so that a step of the prior's size never
	// laps a sphere; for the others it bounds the change in log |K|.
	curvatureRange = 3
	// chartCurvature's sphere is wide enough to hold all of the prior, whose deviation is 1.
	chartCurvature = 0.25
)

// freedom is how a block's curvature K = start·exp(times·w) + plus·w follows a weight w.
func (c Curvature) freedom(f space.Factor) (start, times, plus float64) {
	switch {
	case c == Fixed || f.Periodic():
		return f.Curvature, 0, 0
	case c == Universal:
		return 0, 0, 1
	case f.AnySign():
		return f.Curvature, 0, 1
	}
	return f.Curvature, 1, 0
}

// A layout sums a code's numbers over each block, and spreads a number for each block over the code.
type layout struct {
	blocks []latent.Block
	// members [width, blocks] is 1 where a number belongs to a block.
	members *Node
}

func newLayout(g *Graph, l latent.Latent) layout {
	blocks := l.Blocks()
	members := make([]float64, l.CodeWidth()*len(blocks))
	for k, block := range blocks {
		for i := block.From; i < block.To; i++ {
			members[i*len(blocks)+k] = 1
		}
	}
	return layout{blocks, constant(g, members, l.CodeWidth())}
}

func (l layout) dot(a, b *Node) *Node { return DotProduct(Mul(a, b), l.members) }

func (l layout) scale(by, code *Node) *Node {
	return Mul(DotProduct(by, Transpose(l.members, 0, 1)), code)
}

// each is a row with a constant for each block.
func (l layout) each(value func(space.Factor) float64) *Node {
	values := make([]float64, len(l.blocks))
	for k, block := range l.blocks {
		values[k] = value(block.Factor)
	}
	return constant(l.members.Graph(), values, 1)
}

// curvatures is a row with each block's curvature.
func (l layout) curvatures(scope *model.Scope, mode Curvature) *Node {
	w := MulScalar(Tanh(weight(scope, l.members.Graph(), curvatureVariable, 0, 1, len(l.blocks))), curvatureRange)
	start := l.each(func(f space.Factor) float64 { start, _, _ := mode.freedom(f); return start })
	times := l.each(func(f space.Factor) float64 { _, times, _ := mode.freedom(f); return times })
	plus := l.each(func(f space.Factor) float64 { _, _, plus := mode.freedom(f); return plus })
	return Add(Mul(start, Exp(Mul(times, w))), Mul(plus, w))
}

// charts are the curvatures of the spaces through which the networks see each block: its own sphere,
// or else flat space. A sign-free block is seen through a wide sphere even while it is not one, so
// that data which closes up on itself can do so without a tear.
func (l layout) charts(scope *model.Scope, mode Curvature) *Node {
	return Max(l.curvatures(scope, mode), l.each(func(f space.Factor) float64 {
		_, _, plus := mode.freedom(f)
		return plus * chartCurvature
	}))
}

// wrap gives the code of an encoder's vector and height for each block: that of the direction of
// (1 + K·height, √K·vector) on the chart's sphere, and the vector itself at K = 0.
func (l layout) wrap(scope *model.Scope, mode Curvature, vector, height *Node) *Node {
	chart := l.charts(scope, mode)
	cos, square := AddScalar(Mul(chart, height), 1), Mul(chart, l.dot(vector, vector))
	shrink := Rsqrt(AddScalar(Add(Square(cos), square), 1e-12))
	return l.scale(Mul(shrink, arcRatio(Mul(square, Square(shrink)), Mul(cos, shrink))), vector)
}

// unwrap gives what a decoder sees of a code: on a sphere its embedding, which has no seam, and
// elsewhere the code and its height on the chart. Near K = 0 no slope in K passes through it. That
// slope would favour a sphere's bounded features on any data, and hide the geometry's own pull.
func (l layout) unwrap(scope *model.Scope, mode Curvature, code *Node) *Node {
	own, chart, square := l.curvatures(scope, mode), l.charts(scope, mode), l.dot(code, code)
	_, cos, _ := trigonometry(Mul(chart, square))
	sinRatio := sinc(Mul(Where(Equal(own, chart), own, StopGradient(MaxScalar(own, 0))), square))
	return Concatenate([]*Node{l.scale(sinRatio, code), MulScalar(OneMinus(cos), 2)}, 1)
}
