package foreign

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/gomlx/compute-onnx/support/protos"
)

// A port is an input or an output. A size that the file leaves open is 0.
type port struct {
	name     string
	dataType int32
	sizes    []int
}

// ports are those of a diffusion network. label is nil where there are no classes.
type ports struct {
	sample, time, answer port
	label                *port
}

var (
	textName  = regexp.MustCompile(`(?i)encoder_hidden|text|prompt|context|caption|input_ids|pooled|attention_mask`)
	timeName  = regexp.MustCompile(`(?i)^ts?$|time|step`)
	labelName = regexp.MustCompile(`(?i)^[yc]$|class|label`)
)

func portOf(value *protos.ValueInfoProto) port {
	tensor := value.GetType().GetTensorType()
	p := port{name: value.Name, dataType: widened(tensor.GetElemType())}
	for _, size := range tensor.GetShape().GetDim() {
		p.sizes = append(p.sizes, int(max(size.GetDimValue(), 0)))
	}
	return p
}

// isNumber reports whether the port has one number for each row, or one for all.
func (p port) isNumber() bool {
	return len(p.sizes) < 2 || !slices.ContainsFunc(p.sizes[1:], func(size int) bool { return size != 1 })
}

// isShared reports whether a port of numbers has one for all the rows of a batch.
func (p port) isShared() bool { return len(p.sizes) == 0 || p.sizes[0] == 1 }

// findPorts tells the inputs apart by their names and shapes, and else by the order sample, timestep, class.
func findPorts(graph *protos.GraphProto) (ports, error) {
	inputs := inputsOf(graph)
	if i := slices.IndexFunc(inputs, func(p port) bool { return textName.MatchString(p.name) && !p.isNumber() }); i >= 0 {
		return ports{}, fmt.Errorf("its input %.60q makes it a text-conditioned model, which is not supported; "+
			"a network may take a sample, a timestep and a class", inputs[i].name)
	}
	// take removes the first input that passes the earliest test that any passes.
	take := func(tests ...func(port) bool) *port {
		for _, test := range tests {
			if i := slices.IndexFunc(inputs, test); i >= 0 {
				taken := inputs[i]
				inputs = slices.Delete(inputs, i, i+1)
				return &taken
			}
		}
		return nil
	}
	isRows := func(p port) bool { return len(p.sizes) >= 2 && (p.dataType == float || p.dataType == double) }
	sample := take(func(p port) bool { return isRows(p) && !p.isNumber() }, func(p port) bool {
		return isRows(p) && !timeName.MatchString(p.name)
	})
	time := take(func(p port) bool { return p.isNumber() && timeName.MatchString(p.name) }, func(p port) bool {
		return p.isNumber() && !labelName.MatchString(p.name)
	})
	label := take(port.isNumber)
	switch {
	case sample == nil || time == nil || len(graph.Output) == 0:
		return ports{}, errors.New("it is not a diffusion network, which takes a batch of samples and a timestep, and answers for each sample")
	case len(inputs) > 0:
		return ports{}, fmt.Errorf("its input %.60q is not supported; a network may take a sample, a timestep and a class as a "+
			"whole number, but no text or other embedding", inputs[0].name)
	}
	return ports{sample: *sample, time: *time, label: label, answer: portOf(graph.Output[0])}, nil
}

// inputsOf leaves out the weights, which old exporters list as inputs.
func inputsOf(graph *protos.GraphProto) (inputs []port) {
	isWeight := map[string]bool{}
	for _, array := range graph.Initializer {
		isWeight[array.Name] = true
	}
	for _, value := range graph.Input {
		if !isWeight[value.Name] {
			inputs = append(inputs, portOf(value))
		}
	}
	return inputs
}

// Shape gives the sizes of one sample. Those that the file leaves open are 0.
func (n *Network) Shape() []int { return slices.Clone(n.sample.sizes[1:]) }

// TakesClass reports whether the network has a class input.
func (n *Network) TakesClass() bool { return n.label != nil }

// Classes counts the rows of the table that the class is looked up in, or is 0 if there is no such table.
func (n *Network) Classes() int {
	if n.label == nil {
		return 0
	}
	rows := map[string]int64{}
	for _, array := range n.file.Graph.Initializer {
		if len(array.Dims) >= 2 {
			rows[array.Name] = array.Dims[0]
		}
	}
	isLabel := map[string]bool{n.label.name: true}
	for _, node := range n.file.Graph.Node {
		switch {
		case len(node.Input) == 0 || len(node.Output) == 0:
		case node.OpType == "Gather" && len(node.Input) == 2 && isLabel[node.Input[1]] && rows[node.Input[0]] > 0:
			return int(rows[node.Input[0]])
		case slices.Contains([]string{"Cast", "Reshape", "Squeeze", "Unsqueeze", "Flatten", "Expand", "Identity"}, node.OpType):
			isLabel[node.Output[0]] = isLabel[node.Input[0]]
		}
	}
	return 0
}
