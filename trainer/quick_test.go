package trainer

import (
	"math"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"gonum.org/v1/gonum/floats"
)

func TestQuickFormsGiveTheSameValuesAndGradients(t *testing.T) {
	angles := floats.Span(make([]float64, 64*5), -40, 40)
	run := func(quick bool) [][]float64 {
		store := model.NewStore()
		store.SetParam("/"+quickParam, quick)
		exec := model.MustNewExec(openTestDevice(t, "cpu").Backend, store, func(scope *model.Scope, in []*Node) []*Node {
			y := outerDense(scope, sine(scope, in[0]), 3, 1)
			matrix, bias := denseWeights(scope, in[0], 3, 1)
			return append(autodiff.Gradient(ReduceAllMean(Square(y)), matrix, bias), y)
		})
		return flatten(exec.MustCall(Tensor(angles, 64, 5)))
	}
	quick := run(true)
	for k, want := range run(false) {
		if miss := floats.Distance(quick[k], want, math.Inf(1)); !(miss < 5e-5) || k == 2 && miss == 0 {
			t.Errorf("output %d differs by %g", k, miss)
		}
	}
}
