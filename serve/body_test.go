package serve

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestShortBodiesDoNotWaitForMeasurementsHoweverTheyAreSent(t *testing.T) {
	s := newServer(t, func(c *Config) { servingTiny(c); c.Limits.Measuring = Capacity{} })
	const route, file = "POST /v1/models/vae-ddpm/encode", "1.5,2,3,4\n"
	for contents, want := range map[string]string{file: "200", string(compress([]byte(file))): "503 busy", strings.Repeat(file, shortBody): "503 busy"} {
		form, formType := formBody("points", contents)
		for way, got := range map[string]string{
			"plain":        outcome(ask(s, route, strings.NewReader(contents))),
			"chunked":      outcome(ask(s, route, io.MultiReader(strings.NewReader(contents)))),
			"form":         outcome(ask(s, route, strings.NewReader(form), "Content-Type", formType)),
			"chunked form": outcome(ask(s, route, io.MultiReader(strings.NewReader(form)), "Content-Type", formType)),
		} {
			if got != want {
				t.Errorf("%d bytes, %s: %s, want %s", len(contents), way, got, want)
			}
		}
	}
}

func TestAFieldGivenTwiceIsRefused(t *testing.T) {
	s := newServer(t, servingTiny)
	twoFiles, twoFilesType := formBody("points", "1.5,2,3,4\n", "points", "4.5,3,2,1\n")
	seeded, seededType := formBody("points", "1.5,2,3,4\n", "seed", "2")
	for _, c := range [][]string{
		{"vae-ddpm/encode", twoFiles, "400 invalid_value points", "Content-Type", twoFilesType},
		{"vae-ddpm/log-density?seed=1", seeded, "400 invalid_value seed", "Content-Type", seededType},
		{"vae-ddpm/log-density?seed=1", `{"points": [[1.5, 2, 3, 4]], "seed": 0}`, "400 invalid_value seed"},
		{"vae-ddpm/log-density?draws=1", seeded, "200", "Content-Type", seededType},
	} {
		if got := outcome(post(s, c[0], c[1], c[3:]...)); got != c[2] {
			t.Errorf("%s %.60q: %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestRadiusHeedsEveryFieldOfARequest(t *testing.T) {
	s := newServer(t, nil)
	rows := circleRows()
	for body, want := range map[string][]string{
		`{"columns": "2,1", "points": ` + rows + `}`:                {"2", "1"},
		`{"seed": 1, "of": {"points": 0}, "samples": ` + rows + `}`: {"1", "2"},
	} {
		if got := decode[RadiusResponse](t, post(s, "/v1/radius", body)); !slices.Equal(got.Used, want) {
			t.Errorf("%.50s: measured the columns %v", body, got.Used)
		}
	}
	if got := outcome(post(s, "/v1/radius", `{"points": `+rows+`, "colums": "1"}`)); got != "400 unknown_field colums" {
		t.Errorf("a misspelt field: %s", got)
	}
}

// Any body and query, in any wrapping, fill a request or get a refusal.
func FuzzFields(f *testing.F) {
	all := routes()
	for route, r := range all {
		first := r.request[0].name
		f.Add(uint8(route), "seed=1&columns=a,2", `{"`+first+`": [[1, 2e3]], "n": 3}`, false, false)
		f.Add(uint8(route), "sigma=.5", "--B\r\nContent-Disposition: form-data; name="+first+"\r\n\r\n1,2\r\n--B--", true, false)
		f.Add(uint8(route), "", string(compress([]byte(`{"seed": 1}`))), false, true)
	}
	f.Fuzz(func(t *testing.T, route uint8, query, body string, isForm, zipped bool) {
		r := all[int(route)%len(all)]
		c := &call{request: httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)), limits: DefaultLimits()}
		c.request.URL.RawQuery = query
		if isForm {
			c.request.Header.Set("Content-Type", "multipart/form-data; boundary=B")
		}
		if zipped {
			c.request.Header.Set("Content-Encoding", "gzip")
		}
		rest, err := c.readStart(r.request.takesFiles())
		if rest != nil {
			err = rest()
		}
		if err == nil {
			err = r.request.fill(reflect.New(r.requestType).Interface(), c)
		}
		if refused, ok := errors.AsType[*refusal](err); err != nil && (!ok || refused.status >= http.StatusInternalServerError) {
			t.Errorf("%s: %v", r.name, err)
		}
	})
}

func FuzzRowsAreThoseOfTheStandardDecoder(f *testing.F) {
	for _, seed := range []string{`[[1, -2.5e3], [0, 4]]`, `[[1], [2, 3]]`, `[[1e999]]`, `[[null]]`, `[[[1]]]`, `{"a": [1]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if !json.Valid(text) {
			return
		}
		var want [][]float64
		isTable := json.Unmarshal(text, &want) == nil && !strings.Contains(string(text), "null") && len(want) > 0 &&
			!slices.ContainsFunc(want, func(row []float64) bool { return len(row) == 0 || len(row) != len(want[0]) })
		if got, err := readRows(text, defaultSizes()); (err == nil) != isTable || isTable && !reflect.DeepEqual(got.Rows(), want) {
			t.Errorf("%s gave %v, %v", text, got, err)
		}
	})
}
