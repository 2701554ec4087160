package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/serve"
)

// startServing runs `tubular serve` until the test ends.
func startServing(t *testing.T) serveReport {
	t.Setenv("TUBULAR_TOKEN", "")
	ctx, stop := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer stdout.Close()
		status <- run(ctx, []string{"serve", "--addr", "127.0.0.1:0", "--json"}, nil, stdout, t.Output())
	}()
	t.Cleanup(func() {
		if stop(); <-status != 0 {
			t.Error("the server did not end cleanly")
		}
	})
	var started serveReport
	if err := json.NewDecoder(printed).Decode(&started); err != nil {
		t.Fatal(err)
	}
	return started
}

func postJSON[Answer any](t *testing.T, url, body string) Answer {
	t.Helper()
	response, err := http.Post(url, "", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var answer Answer
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: status %d: %v", url, response.StatusCode, err)
	}
	return answer
}

// checkServedTable compares records, since a table's rows hold text.
func checkServedTable(t *testing.T, url, name string) {
	runJSON[any](t, "sample", name, "-n", "5", "--seed", "7", "-o", "records.json")
	var want []map[string]any
	if contents, err := os.ReadFile("records.json"); err != nil || json.Unmarshal(contents, &want) != nil {
		t.Fatalf("sample wrote %q: %v", contents, err)
	}
	got := postJSON[struct {
		Columns []string
		Samples [][]any
	}](t, url+"/v1/models/"+name+"/sample", `{"n": 5, "seed": 7}`)
	if len(got.Samples) != len(want) || len(got.Columns) != len(want[0]) {
		t.Fatalf("%s: the server drew %v, and the command %v", name, got, want)
	}
	for i, row := range got.Samples {
		for j, column := range got.Columns {
			if row[j] != want[i][column] {
				t.Errorf("%s: the server drew %v, and the command %v", name, row, want[i])
			}
		}
	}
}

func TestTheServerAgreesWithTheCommands(t *testing.T) {
	t.Chdir(t.TempDir())
	runJSON[any](t, "shape", "ellipse", "-n", "400", "--seed", "1", "-o", "ellipse.csv")
	runJSON[any](t, "train", "ellipse.csv", "-o", "mine", "--steps", "5", "--seed", "1")
	server := startServing(t)

	for _, name := range server.Models {
		if name == "penguins" {
			checkServedTable(t, server.URL, name)
			continue
		}
		output := filepath.Join(t.TempDir(), "samples.json")
		runJSON[any](t, "sample", name, "-n", "5", "--seed", "7", "-o", output)
		var want [][]float64
		if contents, err := os.ReadFile(output); err != nil || json.Unmarshal(contents, &want) != nil {
			t.Fatalf("sample wrote %q: %v", contents, err)
		}
		if got := postJSON[serve.SampleResponse](t, server.URL+"/v1/models/"+name+"/sample", `{"n": 5, "seed": 7}`); !floats.EqualApprox(slices.Concat(got.Samples...), slices.Concat(want...), 1e-7) {
			t.Errorf("%s: the server drew %v, and the command %v", name, got.Samples, want)
		}
	}
	if len(server.Models) < 2 || !slices.Contains(server.Models, "mine") {
		t.Errorf("served %v, want the folder and the ready-trained models", server.Models)
	}

	file, _ := os.ReadFile("ellipse.csv")
	if got, want := postJSON[any](t, server.URL+"/v1/radius", string(file)), runJSON[any](t, "radius", "ellipse.csv"); !reflect.DeepEqual(got, want) {
		t.Errorf("the server measured %v, and the command %v", got, want)
	}
}

func TestServeRefusesBadSettings(t *testing.T) {
	t.Setenv("TUBULAR_TOKEN", "")
	mustFail(t, "TUBULAR_TOKEN", "serve", "--addr", ":0")
	mustFail(t, "--public", "serve", "--rate", "5")
	mustFail(t, "--rate", "serve", "--public", "--rate", "NaN")
	mustFail(t, "--drain", "serve", "--drain", "-1s")
	mustFail(t, "--allow-origin", "serve", "--addr", "127.0.0.1:0", "--allow-origin", "*")
	mustFail(t, "auto, cpu, cuda or webgpu", "serve", "--addr", "127.0.0.1:0", "--device", "tpu")
	mustFail(t, "HOST:PORT", "serve", "--addr", "8080")
	mustFail(t, "--models", "serve", "--addr", "127.0.0.1:0", "--models", filepath.Join(t.TempDir(), "absent"))
}
