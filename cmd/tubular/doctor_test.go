package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/cmd/tubular/internal/devicecheck"
)

// On a machine with a GPU, this holds it to the CPU.
func TestDoctorChecksEveryKind(t *testing.T) {
	d := runJSON[diagnosis](t, "doctor", "--check")
	for _, kind := range []string{"ddpm", "rdm", "ae", "vae", "svae", "mvae"} {
		for work, device := range map[string]string{"training": d.Backend, ".onnx": d.Provider} {
			if !slices.ContainsFunc(d.Checks, func(c devicecheck.Result) bool {
				return strings.HasPrefix(c.Kind, kind) && strings.HasSuffix(c.Work, work) && c.Device == device && c.Agrees && c.Seconds > 0
			}) {
				t.Errorf("no check of %s for %s on %s", work, kind, device)
			}
		}
	}
	d.Checks[3].Agrees = false
	if err := d.disagreement(); err == nil || !strings.Contains(err.Error(), d.Checks[3].Kind) {
		t.Errorf("a disagreement gave %v", err)
	}
}

func TestDeviceFlag(t *testing.T) {
	mustFail(t, "use auto, cpu or cuda", "sample", "doughnut", "--device", "tpu")
	if runJSON[diagnosis](t, "doctor").Provider == "cpu" {
		mustFail(t, "or use --device cpu", "sample", "doughnut", "--device", "cuda")
	}
}
