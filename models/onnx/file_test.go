package onnx

import (
	"bytes"
	"strings"
	"testing"

	"github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
)

// hidingPlaces are the places where a file can keep a tensor, which is written @.
var hidingPlaces = []string{
	`graph {initializer @}`,
	`graph {sparse_initializer {values @}}`,
	`graph {sparse_initializer {indices @}}`,
	`graph {node {attribute {t @}}}`,
	`graph {node {attribute {tensors {} tensors @}}}`,
	`graph {node {attribute {sparse_tensor {values @}}}}`,
	`graph {node {attribute {sparse_tensors {values @}}}}`,
	`graph {node {attribute {g {initializer @}}}}`,
	`graph {node {attribute {graphs {node {attribute {g {node {attribute {t @}}}}}}}}}`,
	`functions {node {attribute {t @}}}`,
	`functions {attribute_proto {t @}}`,
	`training_info {algorithm {initializer @}}`,
}

// trialWith appends a second message to the trial network's file, which protobuf merges into the first.
func trialWith(text string) []byte {
	var extra protos.ModelProto
	if err := prototext.Unmarshal([]byte(text), &extra); err != nil {
		panic(err)
	}
	return append(must(proto.Marshal(trialNetwork())), must(proto.Marshal(&extra))...)
}

func TestExternalDataIsRefusedWhereverItIs(t *testing.T) {
	for _, place := range hidingPlaces {
		for tensor, external := range map[string]bool{
			`{name: "w"}`: false, `{data_location: EXTERNAL}`: true, `{external_data {key: "location" value: "weights.bin"}}`: true,
		} {
			_, err := prepare(trialWith(strings.Replace(place, "@", tensor, 1)), trialSignature)
			if (err != nil) != external || external && !strings.Contains(err.Error(), "external data") {
				t.Errorf("%s in %s: %v", tensor, place, err)
			}
		}
	}
}

// Protobuf's own printer is the oracle: it shows every field, known or not, of what would be loaded.
func FuzzPrepare(f *testing.F) {
	for _, place := range hidingPlaces {
		f.Add(trialWith(strings.Replace(place, "@", `{name: "w" data_type: 1}`, 1)))
		f.Add(trialWith(strings.Replace(place, "@", `{data_location: EXTERNAL external_data {key: "location"}}`, 1)))
	}
	f.Fuzz(func(t *testing.T, contents []byte) {
		prepared, err := prepare(contents, trialSignature)
		if err != nil {
			return
		}
		var file protos.ModelProto
		if err := proto.Unmarshal(prepared.file, &file); err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(prototext.Format(&file)) {
			if field := strings.TrimSpace(line); strings.HasPrefix(field, "external_data") || strings.HasPrefix(field, "data_location") || field[0] >= '0' && field[0] <= '9' {
				t.Fatalf("accepted a file with %s", field)
			}
		}
		if again, err := prepare(prepared.file, trialSignature); err != nil || !bytes.Equal(again.file, prepared.file) {
			t.Fatalf("preparing twice changed the file: %v", err)
		}
	})
}

func TestPruningKeepsWhatASubgraphReads(t *testing.T) {
	var graph protos.GraphProto
	if err := prototext.Unmarshal([]byte(`node {name: "kept" input: "x" output: "a"} node {name: "dropped" input: "x" output: "z"}
		node {output: "y" attribute {g {node {input: "a"}}}} output {name: "y"} output {name: "z"}`), &graph); err != nil {
		t.Fatal(err)
	}
	if prune(&graph, []string{"y"}); len(graph.Node) != 2 || graph.Node[0].Name != "kept" || len(graph.Output) != 1 {
		t.Errorf("left %v", &graph)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
