package onnx_test

import (
	"path/filepath"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/models"
	_ "github.com/tubular/tubular/models/kinds"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/models/rdm"
)

// This test is here, and not in package models, to share the shaders that the others have compiled.
func TestEveryKindOfModelSamplesOnWebGPUAsOnTheCPU(t *testing.T) {
	onnx.NeedWebGPU(t)
	sample := func(name string, device onnx.Device) []float64 {
		model, err := models.Open(name)
		if err != nil {
			t.Error(err)
			return nil
		}
		defer model.Close()
		model.Info().Device = device
		var request models.Request
		if model.Info().File(rdm.CorrectionFile) != nil {
			request.Steps = 3
		}
		sampler, err := model.NewSampler(request)
		if err != nil {
			t.Error(err)
			return nil
		}
		samples, err := sampler.Sample(t.Context(), 1, 3)
		if err != nil {
			t.Error(err)
		}
		return samples.Coords
	}
	folders, _ := filepath.Glob("../testdata/format1/*/" + models.ManifestFile)
	for i, manifest := range folders {
		folders[i] = filepath.Dir(manifest)
	}
	var callers sync.WaitGroup
	for _, name := range append(folders, models.Ready()...) {
		callers.Go(func() {
			if got, want := sample(name, onnx.WebGPU), sample(name, onnx.CPU); !floats.EqualApprox(got, want, 2e-3) {
				t.Errorf("%s: WebGPU gave %.5g, and the CPU %.5g", name, got, want)
			}
		})
	}
	callers.Wait()
}
