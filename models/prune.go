package models

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields in onnx.proto that pruning reads.
const (
	modelGraph                                             = 7
	graphNode, graphInitializer, graphOutput, graphTypings = 1, 5, 12, 13
	nodeInput, nodeOutput                                  = 1, 2
	initializerName, valueName                             = 8, 1
)

var errNotONNX = errors.New("it is not an ONNX file")

// prune returns an ONNX file with only what the named outputs need, since ONNX Runtime computes
// all of a file's outputs whichever are asked for. A file with no other output is returned as it is.
func prune(onnx []byte, outputs []string) ([]byte, error) {
	model, ok := parseMessage(onnx)
	at := slices.IndexFunc(model, func(f field) bool { return f.number == modelGraph })
	if !ok || at < 0 {
		return nil, errNotONNX
	}
	graph, ok := parseMessage(model[at].body)
	if !ok {
		return nil, errNotONNX
	}
	needed := map[string]bool{}
	for _, name := range outputs {
		needed[name] = true
	}
	names := func(f field, number protowire.Number) bool {
		return slices.ContainsFunc(f.texts(number), func(name string) bool { return needed[name] })
	}
	fields := len(graph)
	if graph = slices.DeleteFunc(graph, func(f field) bool { return f.number == graphOutput && !names(f, valueName) }); len(graph) == fields {
		return onnx, nil
	}
	// The format lists a node after all that it reads, so one pass from the end finds what is needed.
	for _, f := range slices.Backward(graph) {
		if f.number == graphNode && names(f, nodeOutput) {
			for _, name := range f.texts(nodeInput) {
				needed[name] = name != "" // An input that is left out has no name.
			}
		}
	}
	namedBy := map[protowire.Number]protowire.Number{graphNode: nodeOutput, graphInitializer: initializerName, graphTypings: valueName}
	graph = slices.DeleteFunc(graph, func(f field) bool { return namedBy[f.number] != 0 && !names(f, namedBy[f.number]) })
	model[at].whole = protowire.AppendBytes(protowire.AppendTag(nil, modelGraph, protowire.BytesType), joinFields(graph))
	return joinFields(model), nil
}

// A field of a protocol buffer is its whole encoding and, if it is a text or a message, its body.
type field struct {
	number      protowire.Number
	whole, body []byte
}

func parseMessage(message []byte) (fields []field, ok bool) {
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return nil, false
		}
		f := field{number: number, whole: message[:length]}
		if kind == protowire.BytesType {
			_, _, tagLength := protowire.ConsumeTag(message)
			f.body, _ = protowire.ConsumeBytes(message[tagLength:])
		}
		fields, message = append(fields, f), message[length:]
	}
	return fields, true
}

func joinFields(fields []field) (message []byte) {
	for _, f := range fields {
		message = append(message, f.whole...)
	}
	return message
}

// texts lists the texts that the field's message holds under a number.
func (f field) texts(number protowire.Number) (texts []string) {
	inner, _ := parseMessage(f.body)
	for _, one := range inner {
		if one.number == number {
			texts = append(texts, string(one.body))
		}
	}
	return texts
}
