package serve

import (
	"encoding/json"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
)

func newServer(t *testing.T, adjust func(*Config)) *Server {
	t.Helper()
	config := Config{
		Site:   fstest.MapFS{"index.html": {Data: []byte("<p>page")}, "tubular.wasm": {Data: []byte("\x00asm")}},
		Limits: DefaultLimits(),
		Log:    slog.New(slog.DiscardHandler),
	}
	if adjust != nil {
		adjust(&config)
	}
	s, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// readyModel opens a ready-trained diffusion model in flat space.
func readyModel(t *testing.T) models.Model {
	t.Helper()
	for _, name := range models.Ready() {
		m, err := models.OpenReady(name)
		if err == nil && m.Info().Kind == flat.Kind {
			t.Cleanup(m.Close)
			return m
		}
	}
	t.Fatal("no ready-trained ddpm model opens")
	return nil
}

func serving(m models.Model, name string) func(*Config) {
	return func(c *Config) { c.Models = map[string]models.Model{name: m} }
}

func allowing(access Access) func(*Config) {
	return func(c *Config) { c.Access = access }
}

// ask sends a request such as "GET /healthz" straight to the handler. headers are names and values in turn.
func ask(s *Server, request string, body io.Reader, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, "http://localhost:8080"+path, body)
	r.RemoteAddr = "127.0.0.1:50000"
	for i := 0; i < len(headers); i += 2 {
		if r.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			r.Host = headers[i+1]
		}
	}
	answer := httptest.NewRecorder()
	s.ServeHTTP(answer, r)
	return answer
}

func decode[T any](t *testing.T, answer *httptest.ResponseRecorder) T {
	t.Helper()
	var value T
	if err := json.Unmarshal(answer.Body.Bytes(), &value); err != nil || answer.Code != http.StatusOK {
		t.Fatalf("status %d, %.300s: %v", answer.Code, answer.Body, err)
	}
	return value
}

// outcome is an answer's status and, for an error, its code and param.
func outcome(answer *httptest.ResponseRecorder) string {
	var failure Error
	_ = json.Unmarshal(answer.Body.Bytes(), &failure)
	return strings.TrimSpace(strconv.Itoa(answer.Code) + " " + failure.Code + " " + valueOr(failure.Param, ""))
}

// circle is a file of 200 points on a circle of radius 2, with a column of labels.
func circle() string {
	text := "x,y,name\n"
	for i := range 200 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 200)
		text += strconv.FormatFloat(2*cos, 'f', 9, 64) + "," + strconv.FormatFloat(2*sin, 'f', 9, 64) + ",p\n"
	}
	return text
}
