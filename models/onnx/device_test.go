package onnx

import (
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tubular/tubular/geometry/cloud"
)

func TestChoiceOfDevice(t *testing.T) {
	noDriver := errors.New("no driver; install one")
	for _, c := range []struct {
		name    string
		trial   error
		want    Device
		failure string
	}{
		{"auto", nil, cuda, ""},
		{"auto", noDriver, Device{"cpu", noDriver}, ""},
		{"CUDA", nil, cuda, ""},
		{"cuda", noDriver, Device{}, "no driver; install one, or use --device cpu"},
		{"cpu", nil, CPU, ""},
		{"gpu", nil, Device{}, "use auto, cpu or cuda"},
	} {
		device, err := chooseDevice(c.name, func() error {
			if c.name == "cpu" {
				t.Error("the CPU was asked for, and CUDA was tried")
			}
			return c.trial
		})
		if device != c.want || (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) {
			t.Errorf("%s after the trial gave %v: %+v, %v", c.name, c.trial, device, err)
		}
	}
}

func TestTheLoadedLibraryFallsBackOrRunsOnCUDA(t *testing.T) {
	if err := CPU.try(); err != nil {
		t.Fatalf("the trial fails on the CPU: %v", err)
	}
	auto := must(OpenDevice("auto"))
	if _, err := OpenDevice("cuda"); (err == nil) != (auto == cuda) || (err == nil) != (auto.WhyNotCUDA == nil) {
		t.Errorf("auto gave %+v, and cuda %v", auto, err)
	}
}

// The messages are ONNX Runtime 1.26's, shortened.
func TestCUDAFailuresGiveCauseAndCureAndNoPaths(t *testing.T) {
	for message, want := range map[string]string{
		"/src/cuda_call.cc:114 onnxruntime::CudaCall(ERRTYPE) [with bool THRW = true; SUCCTYPE = cudaError] CUDA failure 35: CUDA driver version is " +
			"insufficient for CUDA runtime version ; GPU=-1 ; hostname=secret ; line=336": "(CUDA failure 35: CUDA driver version is insufficient for CUDA runtime version); check that nvidia-smi",
		"FAIL : Failed to load library /secret/libonnxruntime_providers_cuda.so with error: libcudnn.so.9: cannot open shared object file": "lacks libcudnn.so.9; install",
		"/secret/kernel.cc:9 no kernel image is available\nsecret":                                                                         "(kernel.cc:9 no kernel image is available); check",
	} {
		if got := explainCUDA(errors.New(message)).Error(); !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// The CPU runs the batches that a GPU would get, through buffers that grow and are used again.
func TestBatchesOfEitherDeviceGiveTheTrialsFormula(t *testing.T) {
	for _, device := range []Device{CPU, cuda} {
		session := must(CPU.NewSession(must(proto.Marshal(trialNetwork())), trialSignature))
		session.setPace(device.pace())
		for _, rows := range []int{0, 1, 33, 16, 20_000, 33, 300} {
			x, y := cloud.New(rows, 2), cloud.New(rows, 1)
			for i := range x.Coords {
				x.Coords[i] = float64(i + rows)
			}
			before := ReadStats()
			if err := session.Run([]cloud.Cloud{y}, []cloud.Cloud{x}); err != nil {
				t.Fatal(err)
			}
			for i, got := range y.Coords {
				if want := 17*x.At(i)[0] + 39*x.At(i)[1]; got != want {
					t.Fatalf("%s: row %d of %d is %g, want %g", device.Name, i, rows, got, want)
				}
			}
			after, most := ReadStats(), device.pace().rows
			if after.Rows-before.Rows != uint64(rows) || after.Batches-before.Batches != uint64((rows+most-1)/most) {
				t.Errorf("%s: %d rows took the counts from %+v to %+v", device.Name, rows, before, after)
			}
		}
		if session.Run([]cloud.Cloud{cloud.New(2, 1)}, []cloud.Cloud{cloud.New(3, 2)}) == nil {
			t.Error("three rows were run into two")
		}
		session.Close()
	}
}
