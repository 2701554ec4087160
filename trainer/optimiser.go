package trainer

import (
	"math"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
)

const (
	momentumDecay = 0.9
	energyDecay   = 0.99
	// energyFloor is ε², added under the square root.
	energyFloor = 1e-14

	momentumPrefix = "/.momentum"
	energyPrefix   = "/.energy"
	averagePrefix  = "/.average"
)

// An optimiser takes AdamW steps on a job's loss, and keeps an average of the weights.
type optimiser struct {
	job           Job
	store         *model.Store
	step, average *model.Exec
	weights       []*model.Variable
}

func newOptimiser(device *Device, job Job, seed uint64, state Weights) (*optimiser, error) {
	store, err := state.store()
	if err != nil {
		return nil, err
	}
	store.SetParam("/"+seedParam, seed)
	o := &optimiser{job: job, store: store}
	if o.step, err = model.NewExec(device.Backend, store, o.stepGraph); err != nil {
		return nil, err
	}
	o.average, err = model.NewExec(device.Backend, store, o.averageGraph)
	return o, err
}

func (o *optimiser) close() {
	o.step.Finalize()
	o.average.Finalize()
	o.store.Finalize()
}

// takeStep takes step number count, from 1, and returns the batch's loss, still on the device.
// The moments are plain decaying sums, and their (1 − β) factors and bias corrections are folded
// into one scalar here, which saves four passes over the weights.
func (o *optimiser) takeStep(batch []*tensors.Tensor, count int, rate float64) (*tensors.Tensor, error) {
	terms := func(decay float64) float64 { return (1 - math.Pow(decay, float64(count))) / (1 - decay) }
	stride := tensors.FromScalar(float32(rate * math.Sqrt(terms(energyDecay)) / terms(momentumDecay)))
	inputs := append([]*tensors.Tensor{stride, tensors.FromScalar(float32(1 - rate*o.job.WeightDecay))}, batch...)
	defer release(inputs...)
	return o.step.Call1(asArguments(inputs)...)
}

func (o *optimiser) stepGraph(scope *model.Scope, inputs []*Node) *Node {
	stride, shrink, g := inputs[0], inputs[1], inputs[0].Graph()
	loss := o.job.Loss(scope, inputs[2:])
	var values []*Node
	o.weights = nil
	for variable := range o.store.IterVariables() {
		if variable.InUseByGraph(g) {
			o.weights, values = append(o.weights, variable), append(values, variable.NodeValue(g))
		}
	}
	for i, gradient := range autodiff.Gradient(loss, values...) {
		momentum, energy := o.companion(momentumPrefix, o.weights[i]), o.companion(energyPrefix, o.weights[i])
		momentum.SetNodeValue(Add(MulScalar(momentum.NodeValue(g), momentumDecay), gradient))
		energy.SetNodeValue(Add(MulScalar(energy.NodeValue(g), energyDecay), Mul(gradient, gradient)))
		direction := Mul(Rsqrt(AddScalar(energy.NodeValue(g), energyFloor)), momentum.NodeValue(g))
		if o.job.WeightDecay > 0 {
			values[i] = Mul(values[i], shrink)
		}
		o.weights[i].SetNodeValue(Sub(values[i], Mul(direction, stride)))
	}
	return loss
}

// averageGraph moves the average the given share of the way to the current weights.
func (o *optimiser) averageGraph(_ *model.Scope, share *Node) {
	for _, variable := range o.weights {
		average := o.companion(averagePrefix, variable)
		old := average.NodeValue(share)
		average.SetNodeValue(Add(old, Mul(Sub(variable.NodeValue(share), old), share)))
	}
}

// companion returns the variable, at first zero, that holds some state of a weight.
func (o *optimiser) companion(prefix string, of *model.Variable) *model.Variable {
	return o.store.VariableWithValue(prefix+of.Path(), tensors.FromShape(of.Shape()))
}
