package main

import (
	"encoding/json"
	"image/png"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/internal/testnetworks"
	"github.com/tubular/tubular/models/flat"
	"github.com/tubular/tubular/serve"
)

// writeFlow saves network.onnx, a flow of 2×3 grey images in three classes.
func writeFlow(t *testing.T) testnetworks.Mixture {
	mixture := testnetworks.NewMixture(3, 6, 0.05, diffusion.Stream(1, 0))
	network := testnetworks.Network{Mixture: mixture, Prediction: "flow_prediction", RealTime: true, Classes: true, Shape: []int{1, 2, 3}}
	network.Write(t, ".")
	return mixture
}

func TestAnImportedModelIsSampledServedAndExported(t *testing.T) {
	t.Chdir(t.TempDir())
	mixture := writeFlow(t)
	if err := os.WriteFile("config.json", []byte(`{"_class_name": "FlowMatchEulerDiscreteScheduler"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	mustFail(t, "--scheduler", "import", "network.onnx", "-o", "model")
	line := "import network.onnx --scheduler config.json --shift 3 --calls 10000 --seed 1 -o model"
	summary := runJSON[flat.ImportedSummary](t, strings.Fields(line)...)
	if summary.Classes != 3 || summary.Sampler.Calls > 7 {
		t.Errorf("imported as %+v", summary)
	}
	mustFail(t, "--overwrite", strings.Fields(line)...)

	runJSON[any](t, "sample", "model", "-n", "4", "-o", "grid.png", "--given", "label=1")
	if size, err := png.DecodeConfig(strings.NewReader(textOf(t, "grid.png"))); err != nil || size.Width != 7 || size.Height != 5 {
		t.Errorf("the grid is %v: %v", size, err)
	}
	served := postJSON[serve.SampleResponse](t, startServing(t).URL+"/v1/models/model/sample", `{"n": 1, "given": {"label": 2}}`)
	isNear := func(pixel, mean float64) bool { return math.Abs(2*pixel-1-mean) < 6*mixture.Spread }
	if !slices.EqualFunc(served.Samples[0], mixture.Means.At(2), isNear) {
		t.Errorf("%.2f is not of class 2", served.Samples[0])
	}

	runJSON[any](t, "export", "model", "-o", "exported")
	runJSON[any](t, "sample", "exported", "-n", "1", "-o", "one.csv")
	var schedule flat.Schedule
	if err := json.Unmarshal([]byte(textOf(t, "exported/schedule.json")), &schedule); err != nil {
		t.Fatal(err)
	}
	listed := schedule.Diffusers[0]
	for i, time := range listed.Sigmas {
		if shifted := 1000 * 3 * time / (1 + 2*time); math.Abs(shifted-listed.Timesteps[i]) > 1e-6 {
			t.Errorf("diffusers would shift %g to the timestep %g, not %g", time, shifted, listed.Timesteps[i])
		}
	}
}
