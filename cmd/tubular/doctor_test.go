package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/cmd/tubular/internal/devicecheck"
	"github.com/tubular/tubular/internal/testgpu"
	"github.com/tubular/tubular/models/onnx"
)

// On a machine with a GPU, this holds it to the CPU.
func TestDoctorChecksEveryKind(t *testing.T) {
	d := runJSON[diagnosis](t, "doctor", "--check")
	for _, kind := range []string{"ddpm", "rdm", "table", "ae", "vae", "svae", "mvae"} {
		for work, device := range map[string]string{"training": d.Backend, ".onnx": d.Provider} {
			if !slices.ContainsFunc(d.Checks, func(c devicecheck.Result) bool {
				return strings.HasPrefix(c.Kind, kind) && strings.HasSuffix(c.Work, work) && c.Device == device && c.Agrees && c.CPUSeconds > 0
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
	mustFail(t, "use auto, cpu, cuda or webgpu", "sample", "doughnut", "--device", "tpu")
	mustFail(t, "training needs CUDA or the CPU", "train", "--shape", "circle", "-o", t.TempDir(), "--device", "webgpu")
	if runJSON[diagnosis](t, "doctor").Provider == "cpu" {
		mustFail(t, "or use --device cpu", "sample", "doughnut", "--device", "cuda")
	}
}

// runOnDriver runs the program in a process of its own, since a process opens WebGPU only once.
func runOnDriver(t *testing.T, driver string, args ...string) (stdout, stderr string) {
	var out, messages strings.Builder
	process := exec.CommandContext(t.Context(), os.Args[0], args...)
	process.Env = append(os.Environ(), asProgram+"=1", testgpu.DriversVariable+"="+driver)
	process.Stdout, process.Stderr = &out, &messages
	_ = process.Run()
	return out.String(), messages.String()
}

func TestDoctorNamesTheAdapterOrTheCureAndNoDriverSpeaks(t *testing.T) {
	if onnx.CUDA.Usable() == nil {
		t.Skip("auto takes CUDA on this machine")
	}
	software := testgpu.SwiftShader(t)
	card, _ := testgpu.Card(t)
	for _, c := range []struct{ drivers, device, provider, says string }{
		{software, "auto", "cpu", "is a software adapter"},
		{software, "webgpu", "webgpu", `"name":"SwiftShader`},
		{software + ":" + card, "auto", "webgpu", `{"name":"Test Card","software":false}`},
		{card + ":" + software, "auto", "webgpu", `{"name":"Test Card","software":false}`},
		{os.DevNull, "auto", "cpu", "install your GPU's Vulkan driver"},
	} {
		stdout, stderr := runOnDriver(t, c.drivers, "doctor", "--json", "--device", c.device)
		if !strings.Contains(stdout, `"provider":"`+c.provider) || !strings.Contains(stdout, c.says) || stderr != "" {
			t.Errorf("%+v printed %s and %q", c, stdout, stderr)
		}
	}
}

func TestOnlyANamedGPUIsOpenedForASmallJob(t *testing.T) {
	card, unplug := testgpu.Card(t)
	unplug()
	// With this set, the driver is heard.
	t.Setenv("VK_LOADER_DEBUG", "error")
	for device, opens := range map[string]bool{"auto": false, "cpu": false, "webgpu": true} {
		_, stderr := runOnDriver(t, card, "sample", "doughnut", "--device", device)
		if strings.Contains(stderr, "chatter") != opens || strings.Contains(stderr, "WebGPU is not usable") != opens {
			t.Errorf("--device %s printed %q", device, stderr)
		}
	}
}
