package serve

import (
	"encoding/json"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

func TestBadRequestsNameTheirField(t *testing.T) {
	s := newServer(t, servingTiny)
	for _, c := range [][]string{
		{"ddpm-mlp/sample", `{"frames": 5}`, "400 invalid_value frames"},
		{"ddpm-mlp/sample", `{"frames": 1}`, "400 invalid_value frames", "Accept", string(asNDJSON)},
		{"ddpm-mlp/sample", `{"n": 100001}`, "422 too_large n", "Accept", string(asNDJSON)},
		{"ddpm-mlp/sample", `{"n": 10001}`, "422 too_large n", "Accept", string(asPNG)},
		{"ddpm-mlp/sample", `{"across": 2}`, "400 invalid_value across", "Accept", string(asPNG)},
		{"ddpm-mlp/sample", ``, "406 not_acceptable", "Accept", "text/html"},
		{"ddpm-mlp/sample", `{}`, "415 unsupported_encoding", "Content-Encoding", "br"},
		{"ddpm-mlp/sample", `{}`, "400 invalid_file", "Content-Encoding", "gzip"},
		{"ddpm-mlp/sample", string(compress(make([]byte, shortBody+1))), "413 too_large", "Content-Encoding", "gzip"},
		{"ddpm-mlp/sample", "\ufeff" + `{"n": 1, "seed": null}`, "200"},
		{"rdm-sphere/sample", `{"start": 5}`, "400 invalid_value start"},
		{"ddpm-mlp/log-density", `{"points": [[1, 2]]}`, "422 not_applicable name"},
		{"ddpm-mlp/encode", `{"points": [[1, 2]]}`, "422 not_applicable name"},
		{"rdm-product/density-grid", `{"columns": ["1", "1"]}`, "400 invalid_value columns"},
		{"rdm-sphere/density-grid", `{"region": "50:40,0:10"}`, "400 invalid_value region"},
		{"rdm-sphere/density-grid", `{"given": {"nothing": 1}}`, "400 invalid_value given"},
		{"rdm-sphere/sample", `{"region": "40:50,0:10"}`, "400 invalid_value region"},
		{"rdm-sphere/phase", ``, "422 not_applicable name"},
		{"mvae-none/score", `{"sigma": 1}`, "422 not_applicable name"},
		{"rdm-sphere/log-density", `{}`, "400 invalid_value points"},
		{"rdm-sphere/log-density", ``, "400 invalid_file points"},
		{"rdm-sphere/log-density", `{"points": []}`, "400 invalid_value points"},
		{"rdm-sphere/log-density", `{"points": [[]]}`, "400 invalid_value points"},
		{"rdm-sphere/log-density", `{"points": [1, 2]}`, "400 invalid_value points"},
		{"rdm-sphere/log-density", `{"points": [[1, 2], [3]]}`, "400 invalid_value points"},
		{"rdm-sphere/log-density", `{"points": [[1, null]]}`, "400 invalid_value points"},
		{"rdm-sphere/log-density", `{"points": [[1, 2, 3]]}`, "400 invalid_value points"},
		{"rdm-sphere/log-density", `{"points": [[1, 95]]}`, "400 invalid_value points"},
		{"rdm-sphere/log-density", `{"points": [[1, 1e999]]}`, "400 invalid_value points"},
		{"rdm-sphere/log-density", `{"points": [[1, NaN]]}`, "400 invalid_json points"},
		{"rdm-sphere/log-density", `{"points": [[1, 2]], "draws": 5}`, "400 invalid_value draws"},
		{"rdm-sphere/log-density?columns=1,2", `{"points": [[1, 2]]}`, "400 invalid_value columns"},
		{"rdm-sphere/log-density?points=1", "1.5,2\n", "400 unknown_field points"},
		{"vae-ddpm/log-density?seed=x", "1.5,2,3,4\n", "400 invalid_value seed"},
		{"vae-ddpm/log-density?draws=0", "1.5,2,3,4\n", "400 invalid_value draws"},
		{"vae-ddpm/log-density", strings.Repeat("1.5,2,3,4\n", models.MostGains+1), "422 too_large points"},
		{"vae-ddpm/encode", `{"points": [[1e308, 0, 0, 0]]}`, "422 not_computable"},
		{"svae-ddpm/encode", `{"points": [[0.5, 0.5]]}`, "400 invalid_value points"},
		{"svae-ddpm/encode", "\x89PNG\r\n", "400 invalid_file points"},
		{"svae-ddpm/decode", `{"latents": [[1, 1, 1]]}`, "400 invalid_value latents"},
		{"svae-ddpm/interpolate", `{"from": []}`, "400 invalid_value from"},
		{"svae-ddpm/interpolate", `{"to": [1, "0", 0]}`, "400 invalid_value to"},
		{"svae-ddpm/interpolate", `{"n": 1}`, "400 invalid_value n"},
		{"rdm-sphere/density-grid", `{"rows": 361}`, "400 invalid_value rows"},
		{"ddpm-mlp/score", ``, "400 invalid_value sigma"},
		{"ddpm-mlp/score?sigma=.5", ``, "200"},
		{"ddpm-mlp/score?sigma=nan", ``, "400 invalid_value sigma"},
		{"ddpm-mlp/score?sigma=inf", ``, "400 invalid_value sigma"},
		{"ddpm-mlp/score", `{"sigma": 0}`, "400 invalid_value sigma"},
		{"ddpm-mlp/score", `{"sigma": 1, "grid": 3, "points": [[1, 2]]}`, "400 invalid_value grid"},
		{"ddpm-mlp/score", `{"sigma": 1, "points": [[1e308, -1e308]]}`, "422 not_computable"},
		{"rdm-product/score", `{"sigma": 1}`, "400 invalid_value points"},
		{"ddpm-mlp/phase", `{"particles": 20000}`, "422 too_large particles"},
		{"ddpm-mlp/phase", `{"class": 1}`, "400 invalid_value class"},
		{"ddpm-mlp/phase", `{"brief": 1}`, "400 invalid_value brief"},
		{"rdm-sphere/local-dimension", ``, "422 not_applicable name"},
		{"ddpm-mlp/local-dimension", `{"scale": 1e-20}`, "400 invalid_value scale"},
		{"ddpm-mlp/phase", `{"starts": ["early"]}`, "400 invalid_value starts"},
		{"ddpm-mlp/phase", `{"tube_radii": [-1]}`, "400 invalid_value tube_radii"},
		{"/v1/distance", `{"a": [[0, 0, 0, 1]], "b": [[0, 0, 0, 2]], "manifold": "so3"}`, "400 invalid_value"},
		{"/v1/distance", `{"a": [[1, 2]], "b": [[1, 2]], "order": 3}`, "400 invalid_value order"},
		{"/v1/tube", `{"queries": [[1, 2]]}`, "400 invalid_value data"},
		{"/v1/tube", `{"queries": [[1, 2]], "shape": "cube"}`, "400 invalid_value shape"},
		{"/v1/tube", `{"queries": [[1]], "data": [[1, 2]]}`, "400 invalid_value queries"},
		{"/v1/tube", `{"queries": [[1, 2]], "data": [[1, 2]]}`, "422 unmeasurable data"},
		{"/v1/tube", `{"queries": [[1.7e308, 1.7e308]], "shape": "circle"}`, "422 not_computable"},
	} {
		answer := post(s, c[0], c[1], c[3:]...)
		if got := outcome(answer); got != c[2] {
			t.Errorf("%s %.50q: %s, want %s; %.200s", c[0], c[1], got, c[2], answer.Body)
		}
	}
}

func TestListsAndImagesHaveTheLimitsOfFiles(t *testing.T) {
	plain := newServer(t, servingTiny)
	list, image := `{"points": `+samplesOf(t, plain, "svae-ddpm", 3)+`}`, post(plain, "svae-ddpm/sample", `{"n": 1}`, "Accept", "image/png").Body.String()
	for name, c := range map[string]struct {
		tighten func(*Sizes)
		request []string
	}{
		"points":   {func(s *Sizes) { s.Points = 2 }, []string{list}},
		"values":   {func(s *Sizes) { s.Values = 3*36 - 1 }, []string{list}},
		"pixels":   {func(s *Sizes) { s.Pixels = 35 }, []string{image}},
		"unzipped": {func(s *Sizes) { s.FileBytes = 3 * shortBody }, []string{string(compress([]byte(strings.Repeat(" ", 3*shortBody) + list))), "Content-Encoding", "gzip"}},
	} {
		tight := newServer(t, func(config *Config) { servingTiny(config); c.tighten(&config.Limits.Sizes) })
		if usual, got := post(plain, "svae-ddpm/encode", c.request[0], c.request[1:]...), post(tight, "svae-ddpm/encode", c.request[0], c.request[1:]...); usual.Code != http.StatusOK || got.Code != http.StatusRequestEntityTooLarge {
			t.Errorf("%s: %s under the usual limits, and %s under a tight one", name, outcome(usual), outcome(got))
		}
	}
}

func TestTheStatedMostSamplesIsTheLimitAndFollowsTheCost(t *testing.T) {
	s := newServer(t, func(c *Config) { servingTiny(c); c.Limits.Cost = 0.002 })
	most := map[string]int{}
	for _, name := range []string{"ddpm-mlp", "mvae-rdm"} {
		most[name] = decode[ModelInfo](t, ask(s, "GET /v1/models/"+name, nil)).Samplers[0].MaxN
		for n, want := range map[int]string{most[name]: "200", most[name] + 1: "422 too_large n"} {
			if got := outcome(post(s, name+"/sample", asText(SampleRequest{N: &n}))); got != want {
				t.Errorf("%d of %s: %s", n, name, got)
			}
		}
	}
	if most["ddpm-mlp"] < 100*most["mvae-rdm"] {
		t.Errorf("the limits are %v", most)
	}
}

func TestAStreamThatDecodesNothingMayHaveAsManySamples(t *testing.T) {
	s := newServer(t, func(c *Config) { servingTiny(c); c.Limits.Cost = 0.002 })
	most := decode[ModelInfo](t, ask(s, "GET /v1/models/rdm-sphere", nil)).Samplers[0].MaxN
	if got := outcome(post(s, "rdm-sphere/sample", asText(SampleRequest{N: &most}), "Accept", string(asNDJSON))); got != "200" {
		t.Errorf("a stream of %d: %s", most, got)
	}
}

func TestQueriesOfShapelessDataCostMore(t *testing.T) {
	s := newServer(t, func(c *Config) { c.Limits.Cost = 0.0032 })
	noise := diffusion.StandardStart(30).Draw(diffusion.Streams(1, 0, 200), 0).Rows()
	shapeless, formType := formBody("data", asText(noise), "queries", asText(noise))
	round, roundType := formBody("data", circle(), "queries", circle())
	if a, b := outcome(post(s, "/v1/tube", shapeless, "Content-Type", formType)), outcome(post(s, "/v1/tube", round, "Content-Type", roundType)); a != "422 too_large queries" || b != "200" {
		t.Errorf("200 queries of noise: %s; of a circle: %s", a, b)
	}
}

// These pass every check of their form, so they reach the mathematics.
func TestExtremeValuesGetAnAnswerOrARefusal(t *testing.T) {
	s := newServer(t, servingTiny)
	noise := asText(diffusion.StandardStart(2).Draw(diffusion.Streams(1, 0, 50), 0).Rows())
	wavy := cloud.New(300, 2)
	for i, point := range wavy.Rows() {
		angle := 2 * math.Pi * float64(i) / 300
		point[0], point[1] = (3+math.Cos(5*angle)/4)*math.Cos(angle), (3+math.Cos(5*angle)/4)*math.Sin(angle)
	}
	if got := outcome(post(s, "ddpm-unet/phase", `{"particles": 50, "seed": 1, "starts": ["scaled"], "tube_radii": [1e-320, 1e18, 1e299]}`)); got != "200" {
		t.Errorf("extreme tubes: %s", got)
	}
	for _, value := range []string{"1e-320", "1e18", "1e99", "1e160", "1.7e308"} {
		for _, c := range [][2]string{
			{"rdm-product/log-density", `{"points": [[@, 0, 1, 0, 0]]}`},
			{"rdm-product/log-density", `{"points": [[0, 0, @, @, 0]]}`},
			{"rdm-product/score", `{"sigma": 0, "points": [[@, 0, 1, 0, 0], [0, 0, @, @, 0]]}`},
			{"vae-ddpm/log-density", `{"draws": 2, "points": [[@, 0, -@, 0]]}`},
			{"ae-rdm/log-density", `{"points": [[@, 0, -@, 0]]}`},
			{"mvae-rdm/interpolate", `{"from": [@, @, 0, 0, 1.0729, 0, 0]}`},
			{"mvae-none/interpolate", `{"from": [@, 0, 0, 0], "to": [-@, 0, 0, @]}`},
			{"/v1/radius", strings.Replace(noise, "[[", "[[@, -@], [", 1)},
			{"/v1/tube", `{"queries": [[@, -@], [0, @]], "data": ` + noise + `}`},
			{"/v1/tube", `{"queries": [[@, -@], [0, @]], "data": ` + asText(wavy.Rows()) + `}`},
			{"/v1/tube", `{"queries": [[@, -@], [0, @]], "shape": "ellipse"}`},
		} {
			if answer := post(s, c[0], strings.ReplaceAll(c[1], "@", value)); answer.Code >= http.StatusInternalServerError || !json.Valid(answer.Body.Bytes()) {
				t.Errorf("%s %.60s at %s: %s", c[0], c[1], value, outcome(answer))
			}
		}
	}
}

// Whatever is sent to any route gets a whole answer or a refusal.
func FuzzRequests(f *testing.F) {
	names, all := slices.Sorted(maps.Keys(tinyModels())), slices.DeleteFunc(routes(), func(r route) bool { return r.name == "phase" })
	for route := range all {
		for model, name := range names {
			m := tinyModels()[name]
			for _, value := range []string{"0.5", "-1e308", "1e30"} {
				row := func(width int) string { return "[" + strings.Repeat(value+",", width-1) + value + "]" }
				point, latent := row(m.Info().Dimension), row(2)
				if coder, ok := m.(models.Coder); ok {
					latent = row(coder.Design().Space.Width())
				}
				f.Add(uint8(route), uint8(model), uint8(model), "", map[string]string{
					"sample": `{"n": 2, "steps": 1}`, "density-grid": `{"rows": 2, "samples": 1000}`, "decode": `{"latents": [` + latent + `]}`,
					"interpolate": `{"n": 3, "from": ` + latent + `}`, "score": `{"sigma": 0.5, "points": [` + point + `]}`,
					"tube": `{"shape": "ellipse", "queries": [` + point + `]}`, "radius": "x,y\n1," + value,
					"log-density": `{"points": [` + point + `]}`, "encode": "[" + point + "]",
					"local-dimension": `{"points": [` + point + `]}`,
				}[all[route].name])
			}
		}
	}
	f.Fuzz(func(t *testing.T, route, model, accept uint8, query, body string) {
		s := newServer(t, func(c *Config) { servingTiny(c); c.Limits.Cost, c.Limits.Values = 0.02, 2000 })
		r := all[int(route)%len(all)]
		path := strings.Replace(r.path(), ":name", names[int(model)%len(names)], 1) + "?" + strings.ReplaceAll(url.QueryEscape(query), "%3D", "=")
		answer := post(s, path, body, "Accept", string(r.formats[int(accept)%len(r.formats)]))
		if answer.Code >= http.StatusInternalServerError || answer.Body.Len() == 0 {
			t.Errorf("%s %q: %s", path, body, outcome(answer))
		}
	})
}
