package trainer

import (
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes/float16"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/diffusion"
)

// A Network computes outputs from inputs, and keeps its weights in scope.
type Network func(scope *model.Scope, inputs []*Node) []*Node

// Weights are a copy of GoMLX variables that belongs to no device, sorted by path.
type Weights []Variable

// A Variable is one array of weights.
type Variable struct {
	Path   string
	Dims   []int
	Values []float32
}

// Compile prepares a network to run with these weights.
func (w Weights) Compile(backend compute.Backend, network Network) (*model.Exec, error) {
	store, err := w.store()
	if err != nil {
		return nil, err
	}
	return model.NewExec(backend, store, (func(*model.Scope, []*Node) []*Node)(network))
}

// Count is the number of weights.
func (w Weights) Count() int {
	count := 0
	for _, variable := range w {
		count += len(variable.Values)
	}
	return count
}

// RoundToHalf rounds the weights to float16, in which an exported file holds them at half the size.
func (w Weights) RoundToHalf() {
	for _, variable := range w {
		for i, v := range variable.Values {
			variable.Values[i] = float16.FromFloat32(v).Float32()
		}
	}
}

func (w Weights) store() (*model.Store, error) {
	store := model.NewStore()
	for _, variable := range w {
		if _, err := store.CreateVariable(variable.Path, tensors.FromFlatDataAndDimensions(variable.Values, variable.Dims...)); err != nil {
			return nil, err
		}
	}
	return store, nil
}

// copyWeights copies the variables under prefix, and drops the prefix from their paths.
func copyWeights(store *model.Store, prefix string) (Weights, error) {
	var weights Weights
	for variable := range store.IterVariables() {
		path, found := strings.CutPrefix(variable.Path(), prefix)
		if !found {
			continue
		}
		tensor, err := variable.Value()
		if err != nil {
			return nil, err
		}
		values, err := tensors.CopyFlatData[float32](tensor)
		if err != nil {
			return nil, err
		}
		weights = append(weights, Variable{Path: path, Dims: slices.Clone(tensor.Shape().Dimensions), Values: values})
	}
	slices.SortFunc(weights, func(a, b Variable) int { return strings.Compare(a.Path, b.Path) })
	return weights, nil
}

func (w Weights) finite() bool {
	return !slices.ContainsFunc(w, func(variable Variable) bool {
		return slices.ContainsFunc(variable.Values, func(v float32) bool { return !isFinite(float64(v)) })
	})
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

const seedParam = "seed"

// weight returns the variable name of scope, first drawn from N(0, spread²). The draw depends
// only on the run's seed and the variable's path, so every device starts from the same network.
func weight(scope *model.Scope, g *Graph, name string, spread float64, dims ...int) *Node {
	if variable := scope.GetVariable(name); variable != nil {
		return variable.NodeValue(g)
	}
	path := fnv.New32a()
	_, _ = path.Write([]byte(scope.Scope() + "/" + name))
	random := diffusion.Stream(model.GetParamOr(scope, seedParam, uint64(0)), -1-int(path.Sum32()))
	size := 1
	for _, dim := range dims {
		size *= dim
	}
	values := make([]float32, size)
	for i := range values {
		values[i] = float32(spread * random.NormFloat64())
	}
	return scope.VariableWithValue(name, tensors.FromFlatDataAndDimensions(values, dims...)).NodeValue(g)
}
