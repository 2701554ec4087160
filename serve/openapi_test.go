package serve

import (
	"encoding/json"
	"fmt"
	"image/png"
	"maps"
	"mime"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/labstack/echo/v4"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/view"
)

// An auditor holds answers to the served document, and notes which parts of it they have shown.
type auditor struct {
	*testing.T
	document *openapi3.T
	seen     map[string]bool
}

func newAuditor(t *testing.T) auditor {
	document := must(openapi3.NewLoader().LoadFromData(ask(newServer(t, nil), "GET /openapi.json", nil).Body.Bytes()))
	if err := document.Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
	// The document leaves room for later fields, but today's must all be in it.
	for _, schema := range document.Components.Schemas {
		schema.Value.AdditionalProperties.Has = new(false)
	}
	return auditor{t, document, map[string]bool{}}
}

func (a auditor) conforms(what string, schema *openapi3.SchemaRef, text string) {
	var value any
	err := json.Unmarshal([]byte(text), &value)
	if err == nil {
		err = schema.Value.VisitJSON(value)
	}
	if err != nil {
		a.Errorf("%s: %.400s", what, err)
	}
}

// audit checks an answer to the operation at a path of the document.
func (a auditor) audit(method, path string, answer *httptest.ResponseRecorder) {
	mediaType, _, _ := mime.ParseMediaType(answer.Header().Get("Content-Type"))
	what := fmt.Sprint(path, " ", answer.Code, " ", mediaType)
	response := a.document.Paths.Value(path).GetOperation(method).Responses.Status(answer.Code)
	if response == nil || response.Value.Content[mediaType] == nil {
		a.Errorf("%s is not in the document: %.200s", what, answer.Body)
		return
	}
	a.seen[what], a.seen[strconv.Itoa(answer.Code)] = true, true
	switch schema := response.Value.Content[mediaType].Schema; format(mediaType) {
	case asJSON:
		a.conforms(what, schema, answer.Body.String())
	case asNDJSON:
		for line := range strings.Lines(answer.Body.String()) {
			a.conforms(what, schema, line)
		}
	case asPNG:
		must(png.Decode(answer.Body))
	case asCSV, asNPY:
		must(pointfile.Read(answer.Body, pointfile.Options{Cells: true}))
	}
	if fields := strings.Fields(outcome(answer)); len(fields) > 1 && !strings.Contains(*response.Value.Description, fields[1]) {
		a.Errorf("%s: the code %s is not in the document", what, fields[1])
	}
	for _, name := range exposedHeaders {
		if answer.Header().Get(name) != "" && response.Value.Headers[name] == nil && (answer.Code == http.StatusOK || name == "Retry-After") {
			a.Errorf("%s: the header %s is not in the document", what, name)
		}
	}
}

func documented(path string) string { return strings.Replace(path, ":name", "{name}", 1) }

func TestEveryRouteIsInTheDocument(t *testing.T) {
	s, a := newServer(t, nil), newAuditor(t)
	missing := a.document.Paths.Map()
	for _, r := range s.Handler.(*echo.Echo).Routes() {
		if r.Method == http.MethodHead || s.routeNames[r.Path] == "site" {
			continue
		}
		if item := a.document.Paths.Value(documented(r.Path)); item == nil || item.GetOperation(r.Method) == nil {
			t.Errorf("%s %s is not in the document", r.Method, r.Path)
		}
		delete(missing, documented(r.Path))
	}
	if len(missing) > 0 {
		t.Errorf("there are no routes %v", slices.Collect(maps.Keys(missing)))
	}
}

// goodBody is a request that a route answers for a model that it applies to.
func goodBody(t *testing.T, s *Server, route, model string) string {
	switch route {
	case "log-density", "encode", "impute":
		return `{"points": ` + samplesOf(t, s, model, 2) + `}`
	case "score":
		diffuser := must(models.DiffusionOf(tinyModels()[model]))
		return `{"sigma": 0.3, "points": ` + asText(must(must(diffuser.NewSampler(models.Request{})).Sample(t.Context(), 1, 2)).Rows()) + `}`
	case "decode":
		return `{"latents": ` + asText(decode[InterpolateResponse](t, post(s, model+"/interpolate", "")).Latents) + `}`
	}
	return map[string]string{
		"sample": `{"n": 3}`, "density-grid": `{"rows": 3, "samples": 1000}`,
		"phase":       `{"particles": 50, "seed": 1, "starts": ["scaled"], "tube_radii": [0.3]}`,
		"interpolate": `{"n": 3}`, "radius": `{"points": ` + circleRows() + `}`, "tube": `{"shape": "circle", "queries": [[0.5, 0.5]]}`,
		"dimension": `{"points": ` + circleRows() + `}`, "local-dimension": `{"seed": 1}`,
		"distance": `{"a": [[0, 179.9]], "b": [[0, -179.9]], "angles": "latlon"}`,
		"embed":    `{"data": [["a", "b"], ["b", "c"], ["b", "d"]], "manifold": "e2"}`,
	}[route]
}

func TestRealAnswersKeepToTheDocument(t *testing.T) {
	s, a := newServer(t, servingTiny), newAuditor(t)
	for path, item := range a.document.Paths.Map() {
		if item.Get != nil {
			a.audit(http.MethodGet, path, ask(s, "GET "+strings.Replace(path, "{name}", "rdm-sphere", 1), nil))
		}
	}
	for _, r := range routes() {
		slow := r.name == "phase" || r.name == "local-dimension"
		for name, m := range tinyModels() {
			if r.applies == nil && name != "ddpm-mlp" || r.applies != nil && r.applies(m) != nil || slow && name != "ddpm-mlp" && name != "vae-ddpm" {
				continue
			}
			path, body := documented(r.path()), goodBody(t, s, r.name, name)
			if described := a.document.Paths.Value(path).Post.RequestBody.Value.Content[string(asJSON)]; described != nil {
				a.conforms("the request to "+path, described.Schema, body)
			}
			for _, accept := range r.formats {
				if accept == asGeoJSON && view.ColumnsOf(m).PlaceNames() == nil {
					continue
				}
				answer := post(s, strings.Replace(path, "{name}", name, 1), body, "Accept", string(accept))
				if a.audit(http.MethodPost, path, answer); answer.Code != http.StatusOK {
					t.Errorf("%s of %s as %s: %s", r.name, name, accept, answer.Body)
				}
			}
		}
	}
	auditTables(a)
	for path, item := range a.document.Paths.Map() {
		for _, operation := range item.Operations() {
			for mediaType := range operation.Responses.Status(http.StatusOK).Value.Content {
				if !a.seen[path+" 200 "+mediaType] {
					t.Errorf("%s never answered as %s", path, mediaType)
				}
			}
		}
	}
	a.audit(http.MethodPost, "/v1/radius", post(s, "/v1/radius", asText(must(shape.Parse("sphere:n=4")).Sample(60, diffusion.Stream(1, 0)).Rows())))
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("a fault") }

func TestRealRefusalsKeepToTheDocument(t *testing.T) {
	a := newAuditor(t)
	with := func(adjust func(*Config)) *Server { return newServer(t, func(c *Config) { servingTiny(c); adjust(c) }) }
	s, locked := with(servingTiny), with(allowing(Access{Token: strings.Repeat("t", 32)}))
	full, rationed := with(func(c *Config) { c.Limits.Sampling, c.Limits.Measuring = Capacity{}, Capacity{} }), with(allowing(Access{Public: true, Rate: 0.001}))
	hurried := with(func(c *Config) { c.Limits.Work = 0 })
	for _, r := range routes() {
		name := "svae-ddpm"
		if r.name == "density-grid" {
			name = "rdm-sphere"
		}
		path, body := strings.Replace(r.path(), ":name", name, 1), goodBody(t, s, r.name, name)
		for _, answer := range []*httptest.ResponseRecorder{
			post(s, path, `{"what": 1}`), post(s, path, body, "Accept", "text/html"), post(s, path, body, "Content-Encoding", "br"),
			post(s, path, body, "Host", "elsewhere.test"), post(s, strings.Replace(path, name, "nobody", 1), "{"), post(s, path, strings.Repeat("[", shortBody+1)),
			ask(s, "POST "+path, iotest.ErrReader(os.ErrDeadlineExceeded)), ask(s, "POST "+path, panicking{}),
			post(locked, path, body), post(full, path, body), post(hurried, path, body), post(rationed, path, "{"),
		} {
			a.audit(http.MethodPost, documented(r.path()), answer)
		}
	}
	s.draining.Store(true)
	for path, item := range a.document.Paths.Map() {
		if request := "GET " + path; item.Get != nil {
			for _, answer := range []*httptest.ResponseRecorder{ask(s, request, nil), ask(locked, request, nil), ask(rationed, request, nil), ask(s, request, nil, "Host", "elsewhere.test")} {
				a.audit(http.MethodGet, path, answer)
			}
		}
	}
	for status := range a.document.Components.Responses {
		if !a.seen[status] {
			t.Errorf("nothing answered with status %s", status)
		}
	}
}
