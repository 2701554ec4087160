package onnx

import (
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tubular/tubular/geometry/cloud"
)

func TestAutoPrefersCUDAThenAHardwareAdapter(t *testing.T) {
	broken := errors.New("no driver; install one")
	card, software := Adapter{Name: "card"}, Adapter{Name: "llvmpipe", Software: true}
	for _, c := range []struct {
		cuda, search, webGPU error
		adapter              Adapter
		want                 Device
	}{
		{nil, nil, nil, card, CUDA},
		{broken, nil, nil, card, WebGPU},
		{broken, nil, broken, card, CPU},
		{broken, nil, nil, software, CPU},
		{broken, broken, nil, Adapter{}, CPU},
	} {
		usable := func(d Device) error { return map[Device]error{CUDA: c.cuda, WebGPU: c.webGPU}[d] }
		if got := best(usable, func() (Adapter, error) { return c.adapter, c.search }); got != c.want {
			t.Errorf("%+v gave %v", c, got)
		}
	}
}

func TestAnAdapterIsNamedAloneOnlyIfDawnMustTakeIt(t *testing.T) {
	candidates := []Adapter{{Name: "A"}, {Name: "B"}, {Name: "C", Software: true}}
	for accepted, want := range []Adapter{{"A or B or C", true}, {"A or B or C", true}, {"A or B", false}, {"A", false}, {"A", false}} {
		if got := chooseAdapter(candidates, accepted); got != want {
			t.Errorf("with %d accepted: %+v, want %+v", accepted, got, want)
		}
	}
}

func TestANamedGPUIsNeverTheCPUUnseen(t *testing.T) {
	trial := must(CPU.newTrial())
	defer trial.Close()
	if err := runTrial(trial); err != nil {
		t.Fatalf("the trial fails on the CPU: %v", err)
	}
	_, unusable := OpenDevice("CUDA")
	session, err := CUDA.newTrial()
	if err == nil {
		session.Close()
	}
	if (err == nil) != (unusable == nil) {
		t.Errorf("opening CUDA gave %v, and a session on it %v", unusable, err)
	}
}

func TestAGPUsTensorsStayWithinEveryCardsLimits(t *testing.T) {
	const leastBinding = 128 << 20
	for name, n := range released() {
		n = must(prepare(n.file, n.Signature))
		for _, device := range []Device{CUDA, WebGPU} {
			p, sizes := device.pace(n), map[int]bool{}
			for rows := 1; rows <= p.rows; rows++ {
				size := p.pad(rows)
				sizes[size] = true
				if size < rows || size > p.rows || size%lanes != 0 || 4*size*n.widest > leastBinding {
					t.Fatalf("%s on %v: %d rows run as %d of %d numbers", name, device, rows, size, n.widest)
				}
			}
			if p.separate != (device == CUDA && n.convolves) || p.separate && len(sizes) > 7 {
				t.Errorf("%s on %v: %d sizes, with a session each: %t", name, device, len(sizes), p.separate)
			}
		}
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
func TestBatchesOfEveryDeviceGiveTheTrialsFormula(t *testing.T) {
	for _, device := range []Device{CPU, CUDA, WebGPU} {
		n := must(prepare(must(proto.Marshal(trialNetwork())), trialSignature))
		session := must(CPU.start(n, device.pace(n)))
		for _, rows := range []int{0, 1, 33, 16, 70_000, 33, 300} {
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
			after, most := ReadStats(), session.pace.rows
			if after.Rows-before.Rows != uint64(rows) || after.Batches-before.Batches != uint64((rows+most-1)/most) {
				t.Errorf("%s: %d rows took the counts from %+v to %+v", device.Name, rows, before, after)
			}
		}
		if (len(session.loaded) > 1) != (device == CUDA) {
			t.Errorf("%s: a convolution has %d sessions", device.Name, len(session.loaded))
		}
		if session.Run([]cloud.Cloud{cloud.New(2, 1)}, []cloud.Cloud{cloud.New(3, 2)}) == nil {
			t.Error("three rows were run into two")
		}
		session.Close()
	}
}
