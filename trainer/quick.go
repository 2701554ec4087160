package trainer

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// quickParam is set while the CPU trains. Layers then take forms that give the same numbers, but
// which GoMLX's CPU backend differentiates faster, and which would only slow an exported file.
const quickParam = "quick"

func isQuick(scope *model.Scope) bool { return model.GetParamOr(scope, quickParam, false) }

// sine is Sin, for features that need no gradient. The CPU backend takes sines one at a time, so the
// quick form is a polynomial within 1e-5 of it.
func sine(scope *model.Scope, angles *Node) *Node {
	if !isQuick(scope) {
		return Sin(angles)
	}
	turns := MulScalar(angles, 1/(2*math.Pi))
	turns = Sub(turns, Floor(AddScalar(turns, 0.5)))
	return Mul(turns, polynomial(Square(turns), 6.2830541, -41.331121, 81.365468, -74.470789, 32.768526))
}

// outerDense is dense for a network's first or last layer, on x [batch, inputs]. The fused form is slow on
// thin matrices, and takes the gradient in x even of data, so the quick form is a convolution of width 1.
func outerDense(scope *model.Scope, x *Node, outputs int, gain float64) *Node {
	if !isQuick(scope) {
		return dense(scope, x, outputs, gain)
	}
	matrix, bias := denseWeights(scope, x, outputs, gain)
	return Add(Squeeze(Convolve(InsertAxes(x, 0), InsertAxes(matrix, 0)).Done(), 0), InsertAxes(bias, 0))
}
