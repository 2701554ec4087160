package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"github.com/tubular/tubular/models/onnx/internal/rewrite"
	"github.com/tubular/tubular/models/onnx/internal/walk"
)

// A network is an ONNX file that is ready to load.
type network struct {
	Signature
	file []byte
	// widest counts the numbers in one row of its widest tensor, and is 0 if that is not known.
	widest    int
	convolves bool
}

func (n network) widestPort() (widest int) {
	for _, port := range slices.Concat(n.Inputs, n.Outputs) {
		widest = max(widest, port.Width)
	}
	return widest
}

// prepare checks an ONNX file and cuts it down to the signature's outputs, since ONNX Runtime
// computes every node that it is given. The result is written afresh, so it holds nothing that the
// checks have not seen.
func prepare(contents []byte, signature Signature) (network, error) {
	file, err := parse(contents, signature)
	if err != nil {
		return network{}, err
	}
	_, outputs := signature.Names()
	prune(file.Graph, outputs)
	n := network{Signature: signature, widest: Simplify(file, signature)}
	walk.All(file, func(node *protos.NodeProto) { n.convolves = n.convolves || node.OpType == "Conv" })
	n.file, err = proto.Marshal(file)
	return n, err
}

// Simplify rewrites a file so that it computes the same with fewer kernels, all of which a GPU has.
// It returns the numbers in one row of the widest tensor, or 0 if it cannot follow the graph and leaves it alone.
func Simplify(file *protos.ModelProto, signature Signature) (widest int) {
	widths := map[string]int{}
	for _, port := range signature.Inputs {
		widths[port.Name] = port.Width
	}
	return rewrite.Simplify(file, widths)
}

// Check reports whether an ONNX file is self-contained and has the signature's ports.
func Check(contents []byte, signature Signature) error {
	_, err := parse(contents, signature)
	return err
}

// parse accepts a file that is self-contained and has the signature's ports.
func parse(contents []byte, signature Signature) (*protos.ModelProto, error) {
	file := new(protos.ModelProto)
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(contents, file); err != nil || file.Graph == nil {
		return nil, errors.New("it is not an ONNX file; copy the folder again, or train again")
	}
	if err := checkSelfContained(file); err != nil {
		return nil, err
	}
	err := checkPorts("input", file.Graph.Input, signature.Inputs)
	if err == nil {
		err = checkPorts("output", file.Graph.Output, signature.Outputs)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; use the file that was trained with this model", err)
	}
	return file, nil
}

// checkSelfContained refuses external data, by which a network could read any file of the machine.
func checkSelfContained(file *protos.ModelProto) (err error) {
	walk.All(file, func(tensor *protos.TensorProto) {
		if tensor.DataLocation != protos.TensorProto_DEFAULT || len(tensor.ExternalData) > 0 {
			err = fmt.Errorf("its tensor %.40q refers to external data; save the network as one self-contained file", tensor.Name)
		}
	})
	return err
}

// checkPorts leaves a size that the file does not declare for ONNX Runtime to check as it runs.
func checkPorts(side string, declared []*protos.ValueInfoProto, ports []Port) error {
	for _, port := range ports {
		i := slices.IndexFunc(declared, func(value *protos.ValueInfoProto) bool { return value.Name == port.Name })
		if i < 0 {
			return fmt.Errorf("it has no %s %q", side, port.Name)
		}
		tensor := declared[i].GetType().GetTensorType()
		sizes := tensor.GetShape().GetDim()
		fits := len(sizes) == 0 || len(sizes) == 2 && sizes[0].GetDimValue() <= 0 &&
			(sizes[1].GetDimValue() <= 0 || sizes[1].GetDimValue() == int64(port.Width))
		if !fits || tensor.GetElemType() != int32(protos.TensorProto_FLOAT) {
			return fmt.Errorf("its %s %q is not float32 of shape [any batch size, %d]", side, port.Name, port.Width)
		}
	}
	return nil
}

// prune drops the other outputs, and the nodes that only they need.
func prune(graph *protos.GraphProto, outputs []string) {
	producers := map[string]*protos.NodeProto{}
	for _, node := range graph.Node {
		for _, name := range node.Output {
			producers[name] = node
		}
	}
	needed := map[*protos.NodeProto]bool{}
	for names := slices.Clone(outputs); len(names) > 0; names = names[1:] {
		if node := producers[names[0]]; node != nil && !needed[node] {
			needed[node] = true
			// The nodes of a subgraph may read this graph's values too.
			walk.All(node, func(reader *protos.NodeProto) { names = append(names, reader.Input...) })
		}
	}
	graph.Node = slices.DeleteFunc(graph.Node, func(node *protos.NodeProto) bool { return !needed[node] })
	isUnwanted := func(value *protos.ValueInfoProto) bool { return !slices.Contains(outputs, value.Name) }
	graph.Output = slices.DeleteFunc(graph.Output, isUnwanted)
}
