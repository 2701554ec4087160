package models

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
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
			_, err := prepareONNX(trialWith(strings.Replace(place, "@", tensor, 1)), trialSignature)
			if (err != nil) != external || external && !strings.Contains(err.Error(), "external data") {
				t.Errorf("%s in %s: %v", tensor, place, err)
			}
		}
	}
}

// Protobuf's own printer is the oracle: it shows every field, known or not, of what would be loaded.
func FuzzPrepareONNX(f *testing.F) {
	for _, place := range hidingPlaces {
		f.Add(trialWith(strings.Replace(place, "@", `{name: "w" data_type: 1}`, 1)))
		f.Add(trialWith(strings.Replace(place, "@", `{data_location: EXTERNAL external_data {key: "location"}}`, 1)))
	}
	f.Fuzz(func(t *testing.T, contents []byte) {
		prepared, err := prepareONNX(contents, trialSignature)
		if err != nil {
			return
		}
		var file protos.ModelProto
		if err := proto.Unmarshal(prepared, &file); err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(prototext.Format(&file)) {
			if field := strings.TrimSpace(line); strings.HasPrefix(field, "external_data") || strings.HasPrefix(field, "data_location") || field[0] >= '0' && field[0] <= '9' {
				t.Fatalf("accepted a file with %s", field)
			}
		}
		if again, err := prepareONNX(prepared, trialSignature); err != nil || !bytes.Equal(again, prepared) {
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

// withFile exports a ready-trained model with one file replaced, under the right checksum.
func withFile(t *testing.T, name, file string, contents []byte) string {
	dir, model := filepath.Join(t.TempDir(), name), must(OpenReady(name))
	model.Files[file] = checksum(contents)
	model.contents[file], model.contents[ManifestFile] = contents, must(json.Marshal(model.Manifest))
	if err := model.Export(dir, false); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestLoadNamesTheFaultyNetwork(t *testing.T) {
	fashion, mnist := must(OpenReady("fashion")), must(OpenReady("mnist"))
	whole := doughnut(t).File(DenoiserFile)
	for _, c := range []struct {
		model, file, want string
		contents          []byte
	}{
		{"doughnut", DenoiserFile, "not an ONNX file", nil},
		{"doughnut", DenoiserFile, "not an ONNX file", whole[:len(whole)/2]},
		{"doughnut", DenoiserFile, "external data", trialWith(`graph {initializer {data_location: EXTERNAL}}`)},
		{"doughnut", DenoiserFile, `input "x" is not float32 of shape [any batch size, 3]`, fashion.File(DenoiserFile)},
		{"doughnut", DenoiserFile, "Sigmold", bytes.ReplaceAll(whole, []byte("Sigmoid"), []byte("Sigmold"))},
		{"fashion", DecoderFile, `no input "code"`, whole},
		{"fashion", EncoderFile, `output "code" is not`, mnist.File(EncoderFile)},
		{"mnist", DecoderFile, `no output "logits"`, bytes.ReplaceAll(mnist.File(DecoderFile), []byte("logits"), []byte("logics"))},
		{"earthquakes", CorrectionFile, `no output "divergence"`, bytes.ReplaceAll(must(OpenReady("earthquakes")).File(CorrectionFile), []byte("divergence"), []byte("divergent_"))},
	} {
		dir := withFile(t, c.model, c.file, c.contents)
		model := must(OpenFolder(dir))
		if err := model.Load(t.Context()); !errors.Is(err, ErrRuntime) || !strings.Contains(err.Error(), filepath.Join(dir, c.file)) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q about %s, got %v", c.want, c.file, err)
		}
		model.Close()
	}
}

func TestEndlessAndGiantFilesAreRefusedUnread(t *testing.T) {
	for _, file := range []string{ManifestFile, DenoiserFile} {
		for _, c := range []struct {
			want   string
			create func(path string) error
		}{
			{"not a plain file", func(path string) error { return syscall.Mkfifo(path, 0o600) }},
			{"not a plain file", func(path string) error { return os.Symlink("/dev/zero", path) }},
			{"not a plain file", func(path string) error { return os.Mkdir(path, 0o700) }},
			{"past the limit", func(path string) error {
				sparse := must(os.Create(path))
				defer sparse.Close()
				return sparse.Truncate(mostFolderBytes + 1)
			}},
		} {
			path := filepath.Join(doughnutFolder(t), file)
			if os.Remove(path) != nil || c.create(path) != nil {
				t.Fatal("cannot replace", path)
			}
			if _, err := Open(filepath.Dir(path)); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("want %q about %s, got %v", c.want, file, err)
			}
		}
	}
}
