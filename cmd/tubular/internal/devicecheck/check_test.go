package devicecheck

import (
	"math"
	"testing"

	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/internal/testgpu"
	"github.com/tubular/tubular/models/onnx"
)

func TestOnlyCloseFiniteValuesAgree(t *testing.T) {
	want := outcome{values: []float64{0.5, 1000}}
	for _, c := range []struct {
		got            []float64
		agrees, finite bool
	}{
		{[]float64{0.5 + 5e-5, 1000.05}, true, true},
		{[]float64{0.5 + 2e-4, 1000}, false, true},
		{[]float64{0.5, 1000.2}, false, true},
		{[]float64{math.NaN(), 1000}, false, false},
		{[]float64{0.5, math.Inf(1)}, false, false},
	} {
		if result := compare("", "", "", outcome{values: c.got}, want, 1e-4); result.Agrees != c.agrees || (result.Difference != nil) != c.finite {
			t.Errorf("%v: %+v", c.got, result)
		}
	}
}

func TestNoNodeOfANewExportFallsBackToTheCPU(t *testing.T) {
	testfiles.UseBuiltRuntime()
	t.Setenv(testgpu.DriversVariable, testgpu.SwiftShader(t))
	for _, s := range subjects() {
		model, _, err := s.train(t.Context(), "cpu")
		if err != nil {
			t.Fatal(err)
		}
		if model.Info().Training.KeptStep == 0 {
			t.Errorf("%s kept none of its training, so its check would compare zeros", s.kind)
		}
		for name, signature := range model.Networks() {
			if err := onnx.WebGPU.CheckPlacement(model.Info().File(name), signature); err != nil {
				t.Errorf("%s of %s: %v", name, s.kind, err)
			}
		}
		// No released folder is a table, so the tests of models/onnx do not run one.
		if s.kind == "table" {
			results, err := checkNetworks(s.kind, model, onnx.WebGPU)
			if err != nil || len(results) != 1 || !results[0].Agrees {
				t.Errorf("a table on WebGPU: %+v, %v", results, err)
			}
		}
		model.Close()
	}
}
