package models_test

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/testfiles"
	. "github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
	_ "github.com/tubular/tubular/models/kinds"
	"github.com/tubular/tubular/models/onnx"
)

func TestMain(m *testing.M) {
	testfiles.UseBuiltRuntime()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func doughnut(t testing.TB) Model {
	model := must(OpenReady("doughnut"))
	t.Cleanup(model.Close)
	return model
}

// doughnutFolder returns a new folder that holds the ready-trained doughnut.
func doughnutFolder(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "model")
	if err := doughnut(t).Info().Export(dir, false); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestEveryReadyModelSamples(t *testing.T) {
	for _, name := range Ready() {
		model := must(Open(name))
		samples := must(must(model.NewSampler(Request{})).Sample(t.Context(), 1, 3))
		if samples.Len() != 3 || samples.Dim != model.Info().Dimension || model.Info().About == "" {
			t.Errorf("%s (%q) gave %v", name, model.Info().About, samples)
		}
		model.Close()
	}
}

func TestEverySamplerLandsOnTheDoughnut(t *testing.T) {
	model := doughnut(t)
	torus := must(shape.Parse(model.Info().Geometry.Shape))
	for request, calls := range map[Request]int{
		{}: model.Summary().(flat.Summary).Sampler.Calls, {Steps: 12}: 12, {Sampler: "DDPM"}: 1000, {Sampler: "ddim"}: 100, {Sampler: "dpmpp"}: 20, {Start: 400}: 400,
	} {
		sampler := must(model.NewSampler(request))
		samples, mean := must(sampler.Sample(t.Context(), 1, 200)), 0.0
		for i := range samples.Len() {
			mean += torus.Nearest(make([]float64, 3), samples.At(i)) / 200
		}
		if sampler.Evaluations != calls || mean > 0.01 {
			t.Errorf("%+v: %d calls end %g from the torus", request, sampler.Evaluations, mean)
		}
	}
}

func TestFewerSamplesAreTheFirstOfMore(t *testing.T) {
	sampler := must(doughnut(t).NewSampler(Request{}))
	few, many := must(sampler.Sample(t.Context(), 9, 300)), must(sampler.Sample(t.Context(), 9, 9000))
	for k, v := range few.Coords {
		if difference := v - many.Coords[k]; max(difference, -difference) > 1e-4 {
			t.Fatalf("coordinate %d is %g of 300 samples and %g of 9000", k, v, many.Coords[k])
		}
	}
	if slices.Equal(many.At(0), many.At(4096)) {
		t.Error("the second batch repeats the first")
	}
}

func TestStreamStopsWhenItsReaderFails(t *testing.T) {
	full := errors.New("the disk is full")
	err := must(doughnut(t).NewSampler(Request{})).Stream(t.Context(), 1, 1<<40, func(cloud.Cloud) error { return full })
	if !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestBadRequestsNameTheirField(t *testing.T) {
	for request, param := range map[Request]string{
		{Sampler: "euler"}: "sampler", {Steps: -1}: "steps", {Steps: 1001}: "steps", {Start: 10, Steps: 11}: "steps",
		{Start: 1001}: "start", {Start: -1}: "start", {Sampler: "tube", Start: 5}: "start",
	} {
		_, err := doughnut(t).NewSampler(request)
		if bad, ok := errors.AsType[*RequestError](err); !ok || bad.Param != param {
			t.Errorf("%+v: got %v", request, err)
		}
	}
}

func TestDamageNamesTheFile(t *testing.T) {
	replace := func(old, replacement string) func([]byte) []byte {
		return func(contents []byte) []byte { return bytes.Replace(contents, []byte(old), []byte(replacement), 1) }
	}
	for _, damage := range []struct {
		file, want string
		change     func([]byte) []byte
	}{
		{flat.DenoiserFile, "checksum", func(contents []byte) []byte { return contents[:len(contents)-1] }},
		{flat.DenoiserFile, "cannot read", nil},
		{ManifestFile, "damaged", func(contents []byte) []byte { return contents[:len(contents)/2] }},
		{ManifestFile, "upgrade", replace(`"format": 1`, `"format": 3, "dimension": "any"`)},
		{ManifestFile, "center", replace(`"dimension": 3`, `"dimension": 4`)},
		{ManifestFile, "unknown", replace(`"ddpm"`, `"flow"`)},
		{ManifestFile, "not a file of the folder", replace(`"denoiser.onnx"`, `"../denoiser.onnx"`)},
	} {
		dir := doughnutFolder(t)
		path := filepath.Join(dir, damage.file)
		contents := must(os.ReadFile(path))
		err := os.Remove(path)
		if err == nil && damage.change != nil {
			err = os.WriteFile(path, damage.change(contents), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), damage.want) {
			t.Errorf("want %q about %s, got %v", damage.want, damage.file, err)
		}
	}
}

func TestLoadRefusesAModelWhoseSamplesAreNotFinite(t *testing.T) {
	folder, details := doughnut(t).Info(), flat.Details{}
	err := folder.ReadDetails(&details)
	details.Center = slices.Repeat([]float64{math.MaxFloat64}, 3)
	model := must(must(folder, errors.Join(err, folder.SetDetails(details))).Open())
	if err := Load(t.Context(), model); err == nil || !strings.Contains(err.Error(), "not finite") {
		t.Errorf("got %v", err)
	}
}

func TestRuntimeLoadsWithItsTelemetryOff(t *testing.T) {
	if must(onnx.LoadRuntime()).Version == "" || os.Getenv("ORT_DISABLE_TELEMETRY") != "1" {
		t.Error("the runtime has no version, or may report its use")
	}
}

// Whatever manifest is accepted must give a sampler that can run.
func FuzzManifest(f *testing.F) {
	f.Add([]byte(`{"format":1,"kind":"ddpm","dimension":1,"center":[0],"scale":1,"files":{"denoiser.onnx":"0"},
		"sampler":{"calls":1,"finest":0.01,"rungs":[{"plan":[{"sigma":1,"weights":[1]}]}],"start":[{"weight":1,"mean":[0]}]}}`))
	f.Fuzz(func(t *testing.T, contents []byte) {
		manifest, err := ParseManifest(contents)
		if err != nil {
			return
		}
		var details flat.Details
		if _, err := (&Folder{Manifest: manifest}).Open(); err != nil || manifest.Kind != flat.Kind || manifest.ReadDetails(&details) != nil {
			return
		}
		for _, steps := range []int{details.Sampler.Calls, 1, 9} {
			if err := details.Sampler.Sampler(steps).Check(manifest.Dimension); err != nil {
				t.Error(err)
			}
		}
	})
}
