package foreign

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/internal/testnetworks"
)

func processOf(config string) (Process, error) {
	scheduler, err := ParseScheduler([]byte(config))
	if err != nil {
		return Process{}, err
	}
	return scheduler.Process()
}

func TestSchedulesAreThoseOfDiffusers(t *testing.T) {
	// The levels of the timesteps 0, 499 and 998, as diffusers 0.35 computes them in float32.
	for config, want := range map[string][3]float64{
		`{}`: {0.010001, 3.4241, 155.83},
		`{"beta_schedule": "scaled_linear", "beta_start": 0.00085, "beta_end": 0.012}`: {0.029168, 1.6129, 14.526},
		`{"beta_schedule": "squaredcos_cap_v2"}`:                                       {0.0064271, 1.0124, 641.66},
		`{"beta_schedule": "sigmoid"}`:                                                 {0.012215, 1.5205, 157.15},
		`{"rescale_betas_zero_snr": true}`:                                             {0.010001, 3.4861, 15406},
		`{"_class_name": "FlowMatchEulerDiscreteScheduler", "shift": 3}`:               {0.003003, 3, 2996.5},
	} {
		process, err := processOf(config)
		if err != nil {
			t.Fatal(err)
		}
		for i, step := range []int{1, 500, 999} {
			if got := process.Steps.SigmaAt(step); math.Abs(got/want[i]-1) > 2e-3 {
				t.Errorf("%s: step %d has σ = %g, not %g", config, step, got, want[i])
			}
		}
	}
}

func TestOnlyTheSchedulersThatClipDoSo(t *testing.T) {
	for config, want := range map[string]float64{
		`{"_class_name": "DDPMScheduler"}`:                           1,
		`{"_class_name": "DDIMScheduler", "clip_sample": false}`:     0,
		`{"_class_name": "DDIMScheduler", "clip_sample_range": 2.5}`: 2.5,
		`{"clip_sample": true}`:                                      1,
		"\ufeff{}":                                                   0,
		`{"_class_name": "DPMSolverMultistepScheduler", "clip_sample": true, "lambda_min_clipped": -Infinity}`: 0,
	} {
		if process, err := processOf(config); err != nil || process.Clip != want {
			t.Errorf("%s clips at %g: %v", config, process.Clip, err)
		}
	}
}

var badSchedulers = map[string]string{
	`{"_class_name": "UNet2DModel"}`:                           "not a scheduler",
	`{"_class_name": "EDMEulerScheduler"}`:                     "not supported",
	`{"prediction_type": "score"}`:                             "no prediction type",
	`{"beta_schedule": "exp"}`:                                 "no beta schedule",
	`{"trained_betas": [0.1, 2]}`:                              "every beta",
	`{"trained_betas": [0.1]}`:                                 "two steps",
	`{"num_train_timesteps": 1000000000}`:                      "timesteps",
	`{"prediction_type": "flow_prediction", "flow_shift": -1}`: "shift",
	`[`: "JSON",
}

func TestBadSchedulersAreExplained(t *testing.T) {
	for config, want := range badSchedulers {
		if _, err := processOf(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", config, err)
		}
	}
}

func FuzzScheduler(f *testing.F) {
	for config := range badSchedulers {
		f.Add(config)
	}
	f.Fuzz(func(t *testing.T, config string) {
		if process, err := processOf(config); err == nil && !slices.Contains(process.Steps, process.Steps.Top()) {
			t.Errorf("%s has no top", config)
		}
	})
}

func FuzzNetwork(f *testing.F) {
	mixture := testnetworks.NewMixture(2, 2, 0.1, diffusion.Stream(1, 0))
	for _, network := range []testnetworks.Network{{Half: true, Classes: true}, {Batch: 1, External: "weights.data"}} {
		network.Mixture, network.Prediction = mixture, string(Flow)
		contents, err := os.ReadFile(network.Write(f, f.TempDir()))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(contents)
	}
	process, _ := processOf(`{}`)
	f.Fuzz(func(t *testing.T, contents []byte) {
		path := filepath.Join(t.TempDir(), "network.onnx")
		if err := os.WriteFile(path, contents, 0o600); err != nil {
			t.Fatal(err)
		}
		network, err := Read(path)
		if err != nil {
			return
		}
		if classes := network.Classes(); classes != 0 && !network.TakesClass() {
			t.Errorf("%d classes without an input for them", classes)
		}
		if file, err := network.Wrap(process, Layout{Shape: network.Shape()}); err == nil && len(file) == 0 {
			t.Error("the wrapped file is empty")
		}
	})
}
