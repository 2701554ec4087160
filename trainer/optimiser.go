package trainer

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/internal/parallel"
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
//
// On the CPU, a job that allows it runs in two lanes. Each takes the gradient on half of the batch
// and then updates half of the weights, so the cores meet twice a step and not at every operation.
type optimiser struct {
	job     Job
	store   *model.Store
	lanes   []lane
	average *model.Exec
	// weights are the variables that the loss uses, known once the first gradient has been built.
	weights []*model.Variable
	// backend is the device's or, for two lanes, one of their own.
	backend compute.Backend
}

type lane struct {
	gradient, update *model.Exec
	// owned holds the indices of the weights that the lane updates.
	owned []int
	// outputs holds the latest loss, and then its gradient for each weight.
	outputs []*tensors.Tensor
}

func newOptimiser(device *Device, job Job, seed uint64, state Weights, repeatable bool) (*optimiser, error) {
	store, err := state.store()
	if err != nil {
		return nil, err
	}
	store.SetParam("/"+seedParam, seed)
	store.SetParam("/"+quickParam, device.Name == "cpu")
	o := &optimiser{job: job, store: store, lanes: make([]lane, 1), backend: device.Backend}
	if job.Halvable && device.Name == "cpu" {
		// GoMLX adds up a gradient's parts in the order in which its threads finish.
		threads := max(1, parallel.Workers()/2)
		if repeatable {
			threads = 1
		}
		if o.backend, err = gobackend.New(fmt.Sprintf("ops_sequential,intra_call_parallelism=%d,%s", threads, noArenas)); err != nil {
			return nil, err
		}
		o.lanes = make([]lane, 2)
	}
	for k := range o.lanes {
		o.lanes[k].gradient = model.MustNewExec(o.backend, store, func(scope *model.Scope, batch []*Node) []*Node {
			return o.gradientGraph(scope, k, batch)
		})
		o.lanes[k].update = model.MustNewExec(o.backend, store, func(_ *model.Scope, inputs []*Node) {
			o.updateGraph(o.lanes[k].owned, inputs[0], inputs[1], inputs[2:])
		})
	}
	o.average = model.MustNewExec(o.backend, store, o.averageGraph)
	return o, nil
}

func (o *optimiser) close() {
	for _, lane := range o.lanes {
		lane.gradient.Finalize()
		lane.update.Finalize()
	}
	o.average.Finalize()
	o.store.Finalize()
	if len(o.lanes) > 1 {
		o.backend.Finalize()
	}
}

// takeStep takes step number count, from 1, and returns the first lane's loss, still on the device.
// The moments are plain decaying sums, and their (1 − β) factors and bias corrections are folded
// into one scalar here, which saves four passes over the weights.
func (o *optimiser) takeStep(batch []*tensors.Tensor, count int, rate float64) (*tensors.Tensor, error) {
	defer release(batch...)
	// A tensor's first use moves it to the backend, which two lanes must not do at once.
	for i := 0; i < len(batch) && len(o.lanes) > 1; i++ {
		if _, err := batch[i].Buffer(o.backend, 0); err != nil {
			return nil, err
		}
	}
	building := o.weights == nil
	err := o.inEachLane(building, func(l *lane) (err error) {
		l.outputs, err = l.gradient.Call(asArguments(batch)...)
		return err
	})
	if err != nil {
		return nil, err
	}
	if building {
		o.shareOutWeights()
	}
	terms := func(decay float64) float64 { return (1 - math.Pow(decay, float64(count))) / (1 - decay) }
	stride, shrink := rate*math.Sqrt(terms(energyDecay))/terms(momentumDecay), 1-rate*o.job.WeightDecay
	err = o.inEachLane(building, func(l *lane) error {
		inputs := []*tensors.Tensor{tensors.FromScalar(float32(stride)), tensors.FromScalar(float32(shrink))}
		for _, w := range l.owned {
			for k := range o.lanes {
				inputs = append(inputs, o.lanes[k].outputs[1+w])
			}
		}
		defer release(inputs...)
		if len(l.owned) == 0 {
			return nil
		}
		return o.update(l, inputs)
	})
	for _, lane := range o.lanes[1:] {
		release(lane.outputs[0])
	}
	return o.lanes[0].outputs[0], err
}

// update hands a lane's inputs over to the CPU backend, which otherwise allocates new ones at every step.
func (o *optimiser) update(l *lane, inputs []*tensors.Tensor) (err error) {
	arguments := asArguments(inputs)
	for i := 0; i < len(inputs) && len(o.lanes) > 1; i++ {
		if arguments[i], err = DonateTensorBuffer(inputs[i], o.backend, 0); err != nil {
			return err
		}
	}
	_, err = l.update.Call(arguments...)
	return err
}

// inEachLane runs work in the lanes at once, or in turn while graphs are being built, as that changes the store.
func (o *optimiser) inEachLane(building bool, work func(*lane) error) error {
	failures, chunk := make([]error, len(o.lanes)), 1
	if building {
		chunk = len(o.lanes)
	}
	_ = parallel.For(context.Background(), len(o.lanes), chunk, func(_, from, to int) {
		for k := from; k < to; k++ {
			failures[k] = work(&o.lanes[k])
		}
	})
	return errors.Join(failures...)
}

func (o *optimiser) shareOutWeights() {
	loads := make([]int, len(o.lanes))
	for w, variable := range o.weights {
		k := 0
		if loads[len(loads)-1] < loads[0] {
			k = len(loads) - 1
		}
		o.lanes[k].owned, loads[k] = append(o.lanes[k].owned, w), loads[k]+variable.Shape().Size()
	}
}

// gradientGraph returns the loss on a lane's rows of the batch, and its share of the gradients.
func (o *optimiser) gradientGraph(scope *model.Scope, lane int, batch []*Node) []*Node {
	g := batch[0].Graph()
	for i := 0; i < len(batch) && len(o.lanes) > 1; i++ {
		half := batch[i].Shape().Dim(0) / 2
		batch[i] = Slice(batch[i], AxisRange(lane*half, (lane+1)*half))
	}
	loss := o.job.Loss(scope, batch)
	if o.weights == nil {
		for variable := range o.store.IterVariables() {
			if variable.InUseByGraph(g) {
				o.weights = append(o.weights, variable)
			}
		}
	}
	values := make([]*Node, len(o.weights))
	for w, variable := range o.weights {
		values[w] = variable.NodeValue(g)
	}
	return append([]*Node{loss}, autodiff.Gradient(DivScalar(loss, len(o.lanes)), values...)...)
}

// updateGraph takes each lane's gradient for each of some weights.
func (o *optimiser) updateGraph(owned []int, stride, shrink *Node, gradients []*Node) {
	g := stride.Graph()
	for i, w := range owned {
		variable, gradient := o.weights[w], gradients[i*len(o.lanes)]
		if len(o.lanes) > 1 {
			gradient = Add(gradient, gradients[2*i+1])
		}
		momentum, energy := o.companion(momentumPrefix, variable), o.companion(energyPrefix, variable)
		momentum.SetNodeValue(Add(MulScalar(momentum.NodeValue(g), momentumDecay), gradient))
		energy.SetNodeValue(Add(MulScalar(energy.NodeValue(g), energyDecay), Mul(gradient, gradient)))
		direction := Mul(Rsqrt(AddScalar(energy.NodeValue(g), energyFloor)), momentum.NodeValue(g))
		value := variable.NodeValue(g)
		if o.job.WeightDecay > 0 {
			value = Mul(value, shrink)
		}
		variable.SetNodeValue(Sub(value, Mul(direction, stride)))
	}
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
