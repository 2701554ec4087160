package serve

import (
	"bytes"
	"encoding/json"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// tinyModels holds a very small model of every kind and prior, named as in rdm-sphere or svae-ddpm.
var tinyModels = sync.OnceValue(func() map[string]models.Model {
	opened := map[string]models.Model{}
	for _, folder := range must(modelFolders(filepath.Join("..", "models", "testdata", "format1"))) {
		m := must(models.OpenFolder(folder))
		opened[m.Info().Name] = m
	}
	return opened
})

func servingTiny(c *Config) { c.Models = tinyModels() }

// post sends a body to a path below /v1/models, or to one that starts with a slash.
func post(s *Server, path, body string, headers ...string) *httptest.ResponseRecorder {
	if !strings.HasPrefix(path, "/") {
		path = "/v1/models/" + path
	}
	return ask(s, "POST "+path, strings.NewReader(body), headers...)
}

func asText(value any) string { return string(must(json.Marshal(value))) }

// samplesOf is n rows of a model's data, as JSON.
func samplesOf(t *testing.T, s *Server, name string, n int) string {
	t.Helper()
	return asText(decode[SampleResponse](t, post(s, name+"/sample", fmt.Sprintf(`{"n": %d, "seed": 1}`, n))).Samples)
}

// circleRows is the points of circle, as JSON.
func circleRows() string {
	return asText(must(pointfile.Read(strings.NewReader(circle()), pointfile.Options{})).Points.Rows())
}

// tableIn reads an answer in CSV or .npy.
func tableIn(t *testing.T, answer *httptest.ResponseRecorder) *pointfile.Table {
	t.Helper()
	table, err := pointfile.Read(bytes.NewReader(answer.Body.Bytes()), pointfile.Options{Columns: []string{"1-"}})
	if err != nil || answer.Code != http.StatusOK {
		t.Fatalf("status %d, %.300q: %v", answer.Code, answer.Body, err)
	}
	return table
}

func cloudOf(rows [][]float64) (points cloud.Cloud) {
	for _, row := range rows {
		extend(&points, cloud.Cloud{Dim: len(row), Coords: row})
	}
	return points
}

// formBody returns a multipart body of names and contents in turn, and its Content-Type.
func formBody(parts ...string) (body, contentType string) {
	var text strings.Builder
	form := multipart.NewWriter(&text)
	for i := 0; i < len(parts); i += 2 {
		_, _ = must(form.CreateFormFile(parts[i], "file")).Write([]byte(parts[i+1]))
	}
	_ = form.Close()
	return text.String(), form.FormDataContentType()
}
