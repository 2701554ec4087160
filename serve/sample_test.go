package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/labstack/echo/v4"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
	coder "github.com/tubular/tubular/models/latent"
)

// A record holds any line of a stream.
type record struct {
	Type, Code string
	Frames     int
	Call       int
	Sigma      float64
	Particles  [][]float64
}

func recordsIn(t *testing.T, stream string) (records []record) {
	t.Helper()
	for line := range strings.Lines(stream) {
		var r record
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatalf("%.200s: %v", line, err)
		}
		records = append(records, r)
	}
	return records
}

func TestASeedGivesTheSameSamplesInEveryFormatAndNumber(t *testing.T) {
	s := newServer(t, servingTiny)
	for name, m := range tinyModels() {
		for _, sampler := range m.Samplers() {
			request, steps := models.Request{Sampler: sampler, Steps: 7}, `, "steps": 7`
			if sampler == coder.PlainSampler {
				request.Steps, steps = 0, ""
			}
			direct := must(m.NewSampler(request))
			many := direct.BatchRows() + 3
			want := must(direct.Sample(t.Context(), 5, many))
			for accept, n := range map[format]int{asJSON: 17, asCSV: 2, asNPY: many, asNDJSON: 33} {
				answer := post(s, name+"/sample", fmt.Sprintf(`{"n": %d, "seed": 5, "sampler": %q%s}`, n, sampler, steps), "Accept", string(accept))
				var got cloud.Cloud
				switch accept {
				case asJSON:
					got = cloudOf(decode[SampleResponse](t, answer).Samples)
				case asNDJSON:
					records := recordsIn(t, answer.Body.String())
					got = cloudOf(records[len(records)-2].Particles)
				default:
					got = tableIn(t, answer).Points
				}
				if !floats.EqualApprox(got.Coords, want.Slice(0, n).Coords, 1e-6) || answer.Header().Get(seedHeader) != "5" || answer.Header().Get(digestHeader) != m.Info().Digest {
					t.Errorf("%s by %s as %s: starts %v, not %v; headers %v", name, sampler, accept, got.At(0), want.At(0), answer.Header())
				}
			}
		}
	}
}

func TestAStreamIsThinnedEvenlyAndStartsAsWideAsTheData(t *testing.T) {
	m := readyModel(t)
	s := newServer(t, serving(m, "m"))
	for body, want := range map[string][]int{
		`{"n": 300, "sampler": "ddpm", "steps": 12, "frames": 4}`: {0, 4, 8, 12},
		`{"n": 300, "sampler": "ddim", "steps": 3}`:               {0, 1, 2, 3},
		`{"n": 300, "sampler": "dpmpp", "frames": 2}`:             {0, 20},
	} {
		records := recordsIn(t, post(s, "m/sample", body, "Accept", string(asNDJSON)).Body.String())
		var calls []int
		sigma := math.Inf(1)
		for _, frame := range records[1 : len(records)-1] {
			if calls = append(calls, frame.Call); frame.Sigma >= sigma {
				t.Errorf("%s: the noise rises to %g", body, frame.Sigma)
			}
			sigma = frame.Sigma
		}
		if !slices.Equal(calls, want) || records[0].Frames != len(want) || records[len(records)-1].Type != "done" || sigma != 0 {
			t.Errorf("%s: frames at %v of %d, the last with σ = %g", body, calls, records[0].Frames, sigma)
		}
		if spread := stat.StdDev(cloudOf(records[1].Particles).Coords, nil); math.Abs(spread/m.Schema().Scale-1) > 0.2 {
			t.Errorf("%s: the start's spread is %g, and the data's %g", body, spread, m.Schema().Scale)
		}
	}
}

func TestAGridOfImagesShowsTheSamples(t *testing.T) {
	s := newServer(t, servingTiny)
	want := decode[SampleResponse](t, post(s, "svae-ddpm/sample", `{"n": 5, "seed": 2, "start": 40}`))
	grid := must(png.Decode(post(s, "svae-ddpm/sample", `{"n": 5, "seed": 2, "start": 40, "across": 3}`, "Accept", "image/*").Body))
	const side = 6
	if size := grid.Bounds().Size(); size.X != 3*side+2 || size.Y != 2*side+1 || want.Evaluations != 41 || want.StartSigma == 0 {
		t.Fatalf("a grid of %v, of samples %+v", size, want.Sampling)
	}
	for pixel, value := range want.Samples[4] {
		if grey, _, _, _ := grid.At(side+1+pixel%side, side+1+pixel/side).RGBA(); math.Abs(float64(grey)/0xffff-value) > 0.003 {
			t.Fatalf("pixel %d is %d, for %g", pixel, grey, value)
		}
	}
}

func TestColumnNamesStayText(t *testing.T) {
	original := tinyModels()["ddpm-mlp"]
	m := must(models.NewFolder(original.Info().Manifest, map[string][]byte{flat.DenoiserFile: original.Info().File(flat.DenoiserFile)}).Open())
	defer m.Close()
	m.Info().Columns = []string{"=1+1", "a,\"b\"\r\nSet-Cookie: c"}
	s := newServer(t, serving(m, "m"))
	answer := post(s, "m/sample", `{"n": 2}`, "Accept", "text/csv")
	if text := answer.Body.String(); strings.HasPrefix(text, "=") || strings.Count(text, "\n") != 3 || tableIn(t, answer).Points.Dim != 2 || strings.Contains(fmt.Sprint(answer.Header()), "Cookie") {
		t.Errorf("sent %q with %v", text, answer.Header())
	}
	if got := decode[SampleResponse](t, post(s, "m/sample", `{"n": 1}`)).Columns; !slices.Equal(got, m.Info().Columns) {
		t.Errorf("the columns are %q", got)
	}
}

func TestAcceptPicksTheFormat(t *testing.T) {
	for accept, want := range map[string]format{
		"": asJSON, "*/*": asJSON, "text/*": asCSV, "TEXT/CSV; charset=utf-8": asCSV, "*/*, image/png": asPNG,
		"text/csv;q=0.5, application/x-npy;q=0.6":     asNPY,
		"application/json;q=0, */*":                   asCSV,
		"text/html, image/gif, *; q=.2, */*; q=.2":    asJSON,
		"application/*;q=0.1, application/x-npy;q=.2": asNPY,
		"text/html": "", "text/csv;q=0": "", "text/csv;q=NaN": "", ";;": "",
	} {
		got, err := negotiate([]string{accept}, []format{asJSON, asCSV, asNPY, asPNG})
		if got != want || want == "" && !strings.Contains(err.Error(), "application/json, text/csv, application/x-npy or image/png") {
			t.Errorf("%q: %q, %v; want %q", accept, got, err, want)
		}
	}
}

// failingRoute sends a few chunks' worth of rows, and then fails.
func failingRoute(failure func() error) route {
	rows := cloud.New(chunkBytes, 2)
	work := func(ctx context.Context, c *call) answer {
		samples := table{rows: 2 * rows.Len(), dim: 2, produce: func(emit func(cloud.Cloud) error) error { return errors.Join(emit(rows), failure()) }}
		stream := func() error {
			return errors.Join(c.writeJSON(StartRecord{Type: "start"}), offTurn(ctx, c.flush), failure())
		}
		return answer{json: SampleResponse{Samples: [][]float64{}}, endsInTable: true, table: samples, ndjson: stream}
	}
	return route{formats: []format{asJSON, asCSV, asNPY, asNDJSON}, handler: handle(func(c *call, _ *SampleRequest) (job, error) {
		return job{work: func(ctx context.Context) (answer, error) { return work(ctx, c), nil }}, nil
	})}
}

func TestAFailureMidwayNeverLooksComplete(t *testing.T) {
	audit := newAuditor(t)
	for code, failure := range map[string]func() error{"timeout": func() error { return context.DeadlineExceeded }, "internal": func() error { panic("a fault") }} {
		a, router, r := &api{Server: newServer(t, nil)}, echo.New(), failingRoute(failure)
		router.POST("/", func(e echo.Context) error { return a.answer(e, r) })
		server := httptest.NewServer(router)
		for _, accept := range r.formats {
			request := must(http.NewRequest(http.MethodPost, server.URL, nil))
			request.Header.Set("Accept", string(accept))
			response, err := server.Client().Do(request)
			if err != nil {
				t.Fatal(err)
			}
			body, cut := io.ReadAll(response.Body)
			response.Body.Close()
			switch text := string(body); {
			case accept == asNDJSON:
				if records := recordsIn(t, text); cut != nil || len(records) != 2 || records[1].Type != "error" || records[1].Code != code {
					t.Errorf("%s: the stream is %s (%v)", code, text, cut)
				}
				_, last, _ := strings.Cut(text, "\n")
				audit.conforms("the error record", audit.document.Components.Schemas["ErrorRecord"], last)
			case cut == nil, accept == asCSV && !strings.HasSuffix(text, "\nerror: this table is incomplete ("+code+")\n"):
				t.Errorf("%s as %s: ends in %q (%v)", code, accept, text[len(text)-50:], cut)
			}
		}
		server.Close()
	}
}

// A stalledReader takes nothing until it is let go.
type stalledReader struct {
	*httptest.ResponseRecorder
	resume  chan struct{}
	largest int
}

func (r *stalledReader) Write(p []byte) (int, error) {
	<-r.resume
	r.largest = max(r.largest, len(p))
	return r.ResponseRecorder.Write(p)
}

func TestASlowReaderHoldsNoTurnAndLittleMemory(t *testing.T) {
	m := tinyModels()["ddpm-mlp"]
	synctest.Test(t, func(t *testing.T) {
		alone := must(models.NewFolder(m.Info().Manifest, map[string][]byte{flat.DenoiserFile: m.Info().File(flat.DenoiserFile)}).Open())
		defer alone.Close()
		s := newServer(t, func(c *Config) { serving(alone, "m")(c); c.Limits.Sampling = Capacity{Running: 1, Waiting: 1} })
		const n = 60_000
		slow, done := &stalledReader{ResponseRecorder: httptest.NewRecorder(), resume: make(chan struct{})}, make(chan struct{})
		go func() {
			defer close(done)
			s.ServeHTTP(slow, httptest.NewRequest(http.MethodPost, "http://localhost/v1/models/m/sample", strings.NewReader(`{"n": `+strconv.Itoa(n)+`}`)))
		}()
		synctest.Wait()
		if got := outcome(post(s, "m/sample", `{"n": 1}`)); got != "200" || !busy(s.sampling) {
			t.Errorf("beside a slow reader: %s", got)
		}
		close(slow.resume)
		<-done
		if got := len(decode[SampleResponse](t, slow.ResponseRecorder).Samples); got != n || slow.largest > 2*chunkBytes {
			t.Errorf("the slow reader got %d samples, up to %d bytes at a time", got, slow.largest)
		}
	})
}
