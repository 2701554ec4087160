// Package rewrite turns an ONNX graph into one that computes the same with fewer kernels.
//
// It knows the operations that Tubular's exporter writes. A graph with any other, or with a shape
// that cannot be worked out, is left as it is.
package rewrite

import (
	"maps"
	"slices"
	"strconv"

	"github.com/gomlx/compute-onnx/support/protos"
)

// leastOpset is the first in which every reduction takes its axes as an input.
const leastOpset = 18

// Simplify rewrites a file whose inputs have the shapes [batch, widths[name]]. It returns the numbers
// in one row of the widest tensor, or 0 if it has left the file alone.
func Simplify(file *protos.ModelProto, widths map[string]int) (widest int) {
	b := builder{}
	return write(file.Graph, b.read(file, inputs(widths), b.stackSums))
}

func input(name string, width int) *value {
	return &value{port: name, shape: []int64{batch, int64(width)}}
}

func inputs(widths map[string]int) map[string]*value {
	values := map[string]*value{}
	for name, width := range widths {
		values[name] = input(name, width)
	}
	return values
}

// read applies a file's operations to values for its inputs. It returns the outputs, or nil.
func (b builder) read(
	file *protos.ModelProto, given map[string]*value, apply func(string, attributes, ...*value) *value,
) (outputs []*value) {
	isCurrent := func(set *protos.OperatorSetIdProto) bool { return set.Domain == "" && set.Version >= leastOpset }
	if !slices.ContainsFunc(file.OpsetImport, isCurrent) || len(file.Graph.Input) != len(given) {
		return nil
	}
	values := maps.Clone(given)
	for _, array := range file.Graph.Initializer {
		values[array.Name] = b.once("array "+array.Name, b.array(array))
	}
	for _, node := range file.Graph.Node {
		if node.Domain != "" || len(node.Output) != 1 {
			return nil
		}
		var arguments []*value
		for _, name := range node.Input {
			arguments = append(arguments, values[name])
		}
		values[node.Output[0]] = apply(node.OpType, node.Attribute, arguments...)
	}
	for _, output := range file.Graph.Output {
		outputs = append(outputs, values[output.Name])
	}
	return outputs
}

// write replaces the graph's nodes and arrays by those that compute the outputs, unless any is nil.
func write(graph *protos.GraphProto, outputs []*value) (widest int) {
	if outputs == nil || slices.Contains(outputs, nil) {
		return 0
	}
	graph.Node, graph.Initializer, graph.ValueInfo = nil, nil, nil
	names := map[*value]string{}
	visit(outputs, func(v *value) {
		name := "v" + strconv.Itoa(len(names))
		if i := slices.Index(outputs, v); i >= 0 && v.op != "" {
			name = graph.Output[i].Name
		}
		switch {
		case v.port != "":
			name = v.port
		case v.array != nil:
			v.array.Name = name
			graph.Initializer = append(graph.Initializer, v.array)
		default:
			node := &protos.NodeProto{OpType: v.op, Attribute: v.attributes, Output: []string{name}}
			for _, input := range v.inputs {
				node.Input = append(node.Input, names[input])
			}
			graph.Node = append(graph.Node, node)
		}
		names[v] = name
		if slices.Contains(v.shape, batch) {
			elements, _ := count(v.shape)
			widest = max(widest, int(elements))
		}
	})
	for i, output := range graph.Output {
		if name := names[outputs[i]]; name != output.Name {
			alias := &protos.NodeProto{OpType: "Identity", Input: []string{name}, Output: []string{output.Name}}
			graph.Node = append(graph.Node, alias)
		}
	}
	return widest
}
