package serve

import (
	"bytes"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
	"github.com/tubular/tubular/models/onnx"
)

func TestSamplesAreTheModelsOwn(t *testing.T) {
	m := readyModel(t)
	s := newServer(t, serving(m, "my model+1"))
	const route = "POST /v1/models/my%20model%2B1/sample"
	got := decode[SampleResponse](t, ask(s, route, strings.NewReader(`{"n": 7, "sampler": "ddim", "steps": 5, "start": 300}`)))
	sampler, err := m.NewSampler(models.Request{Sampler: "ddim", Steps: 5, Start: 300})
	if err != nil {
		t.Fatal(err)
	}
	want, err := sampler.Sample(t.Context(), got.Seed, 7)
	if err != nil || !reflect.DeepEqual(got.Samples, want.Rows()) || got.Evaluations != 5 || got.Digest != m.Info().Digest {
		t.Errorf("got %+v, want %v, %v", got, want.Rows(), err)
	}
	if plain := decode[SampleResponse](t, ask(s, route, nil)); len(plain.Samples) != defaultSamples {
		t.Errorf("an empty body gave %d samples", len(plain.Samples))
	}
	if zero := decode[SampleResponse](t, ask(s, route, strings.NewReader(`{"n": 1, "seed": 0}`))); zero.Seed != 0 {
		t.Errorf("the seed 0 became %d", zero.Seed)
	}
}

func TestBadSampleRequestsNameTheirField(t *testing.T) {
	s := newServer(t, serving(readyModel(t), "m"))
	for body, want := range map[string]string{
		`{"count": 3}`:                     "400 unknown_field count",
		`{"N": 3}`:                         "400 unknown_field N",
		`{"n": 0}`:                         "400 invalid_value n",
		`{"n": 1.5}`:                       "400 invalid_value n",
		`{"n": "3"}`:                       "400 invalid_value n",
		`{"n": {"deep": 1}}`:               "400 invalid_value n",
		`{"seed": -1}`:                     "400 invalid_value seed",
		`{"steps": 0}`:                     "400 invalid_value steps",
		`{"steps": 9223372036854775807}`:   "400 invalid_value steps",
		`{"start": 1001}`:                  "400 invalid_value start",
		`{"sampler": "euler"}`:             "400 invalid_value sampler",
		`{"sampler": 3}`:                   "400 invalid_value sampler",
		`{"n": 9223372036854775807}`:       "422 too_large n",
		`{"n": 100000, "sampler": "ddpm"}`: "422 too_large n",
		`{"n": 1} {"n": 2}`:                "400 invalid_json",
		`{"n": 1, "n": 2}`:                 "400 invalid_json n",
		`[1]`:                              "400 invalid_json",
		`n=3`:                              "400 invalid_json",
		strings.Repeat(" ", shortBody+1):   "413 too_large",
	} {
		if got := outcome(ask(s, "POST /v1/models/m/sample", strings.NewReader(body))); got != want {
			t.Errorf("%.40s: %s, want %s", body, got, want)
		}
	}
}

func TestRoutes(t *testing.T) {
	m := readyModel(t)
	s := newServer(t, serving(m, "m"))
	for request, want := range map[string]string{
		"GET /":                          "200",
		"HEAD /healthz":                  "200",
		"GET /readyz":                    "200",
		"GET /v1/models/m":               "200",
		"GET /v1/models/other":           "404 model_not_found name",
		"POST /v1/models/..%2Fm/sample":  "404 model_not_found name",
		"POST /v1/models/m/sample?n=3":   "400 unknown_field n",
		"GET /v1/radius":                 "405 method_not_allowed",
		"GET /../server.go":              "404 not_found",
		"POST /v1/radius?column=1":       "400 unknown_field column",
		"POST /v1/radius?columns=height": "400 invalid_value columns",
	} {
		if got := outcome(ask(s, request, strings.NewReader(circle()))); got != want {
			t.Errorf("%s: %s, want %s", request, got, want)
		}
	}
	if list := decode[ModelList](t, ask(s, "GET /v1/models", nil)); len(list.Models) != 1 || list.Models[0].Digest != m.Info().Digest {
		t.Errorf("listed %+v", list)
	}
}

func TestRadius(t *testing.T) {
	s := newServer(t, nil)
	got := decode[RadiusResponse](t, ask(s, "POST /v1/radius?columns=Y,x", bytes.NewReader(compress([]byte(circle())))))
	if got.Radius == nil || math.Abs(*got.Radius-2) > 0.1 || !slices.Equal(got.Used, []string{"y", "x"}) {
		t.Errorf("got %+v from columns %v", got.Result, got.Used)
	}
	for body, want := range map[string]string{"": "400 invalid_file points", "1,2\n3,nan\n": "400 invalid_file points", "1,2\n3,4\n": "422 unmeasurable points"} {
		if got := outcome(ask(s, "POST /v1/radius", strings.NewReader(body))); got != want {
			t.Errorf("%q: %s, want %s", body, got, want)
		}
	}
	if got := outcome(ask(s, "POST /v1/radius", nil, "Content-Type", "multipart/form-data; boundary=x")); got != "400 invalid_file" {
		t.Errorf("a form: %s", got)
	}
}

func TestUploadLimits(t *testing.T) {
	file := circle()
	for name, tighten := range map[string]func(*Config){
		"bytes":   func(c *Config) { c.Limits.FileBytes = int64(len(file) - 1) },
		"points":  func(c *Config) { c.Limits.Points = 199 },
		"values":  func(c *Config) { c.Limits.Values = 399 },
		"columns": func(c *Config) { c.Limits.Columns = 1 },
	} {
		for form, body := range map[string]io.Reader{
			"plain": strings.NewReader(file), "chunked": io.MultiReader(strings.NewReader(file)), "gzipped": bytes.NewReader(compress([]byte(file))),
		} {
			if got := outcome(ask(newServer(t, tighten), "POST /v1/radius", body)); !strings.HasPrefix(got, "413 too_large") {
				t.Errorf("%s, %s: %s", name, form, got)
			}
		}
	}
}

func TestSiteIsCompressedAndRevalidated(t *testing.T) {
	s := newServer(t, nil)
	first := ask(s, "GET /tubular.wasm", nil, "Accept-Encoding", "gzip, br")
	if first.Header().Get("Content-Type") != "application/wasm" || !bytes.Equal(first.Body.Bytes(), compress([]byte("\x00asm"))) {
		t.Errorf("sent %q with %v", first.Body, first.Header())
	}
	if again := ask(s, "GET /tubular.wasm", nil, "If-None-Match", first.Header().Get("ETag")); again.Code != 304 {
		t.Errorf("an unchanged file came with status %d", again.Code)
	}
	if page := ask(s, "GET /", nil); page.Body.String() != "<p>page" || page.Header().Get("Content-Security-Policy") != contentPolicy {
		t.Errorf("sent %q with %v", page.Body, page.Header())
	}
}

func TestABadFolderStopsNoOtherAndIsNotStoodInFor(t *testing.T) {
	ready, dir := readyModel(t), t.TempDir()
	for _, name := range []string{"mine", ready.Info().Name} {
		if err := os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join("..", "models", "ready", ready.Info().Name))); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, ready.Info().Name, flat.DenoiserFile), []byte("damaged"), 0o666); err != nil {
		t.Fatal(err)
	}
	for folder, wantSkipped := range map[string]int{dir: 1, filepath.Join(dir, "mine"): 0} {
		var skipped []error
		opened, err := OpenModels(t.Context(), folder, onnx.Device{}, func(err error) { skipped = append(skipped, err) })
		if err != nil || opened["mine"] == nil || len(skipped) != wantSkipped || len(opened) != len(models.Ready())+1-wantSkipped {
			t.Errorf("%s: opened %d models, skipped %v: %v", folder, len(opened), skipped, err)
		}
		for _, m := range opened {
			m.Close()
		}
	}
}
