package serve

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"
)

var openAPI = sync.OnceValues(func() ([]byte, error) { return json.MarshalIndent(document(), "", " ") })

func sendOpenAPI(c echo.Context) error {
	contents, err := openAPI()
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, contents)
}

// failureCodes lists the codes that come with each status.
var failureCodes = map[int]string{
	http.StatusBadRequest:            "invalid_json, unknown_field, invalid_value, invalid_file",
	http.StatusUnauthorized:          "unauthorized",
	http.StatusForbidden:             "forbidden, forbidden_host, cross_origin",
	http.StatusNotFound:              "model_not_found",
	http.StatusNotAcceptable:         "not_acceptable",
	http.StatusRequestTimeout:        "timeout",
	http.StatusRequestEntityTooLarge: "too_large",
	http.StatusUnsupportedMediaType:  "unsupported_encoding",
	http.StatusUnprocessableEntity:   "too_large, not_applicable, unmeasurable, not_computable, timeout",
	http.StatusTooManyRequests:       "rate_limited",
	http.StatusInternalServerError:   "internal",
	http.StatusServiceUnavailable:    "busy",
}

var headerMeanings = map[string]string{
	digestHeader:      "The model's digest.",
	seedHeader:        "The seed, where the answer is random.",
	samplerHeader:     "The sampler.",
	evaluationsHeader: "Network calls for each sample.",
	distanceHeader:    "The geodesic's length.",
	manifoldHeader:    "The space of an embedding.",
	distortionHeader:  "The distortion of an embedding.",
	gapRowsHeader:     "The number of rows of the measured data that were left out for their gaps, if any were.",
	columnsHeader:     "The columns of an uploaded file, counted from 1, that were taken as the model's or the data's coordinates.",
	timingHeader:      "compute;dur= and the milliseconds of work. An answer that is sent while it is computed has none.",
}

var formatMeanings = map[format]string{
	asCSV:     "A row for each point, under the columns' names if they have any.",
	asGeoJSON: "A Point for each row, with its other columns as properties. The model must have a latitude and a longitude.",
	asNPY:     "The CSV's numbers as a NumPy array of two axes.",
	asPNG:     "A grid of images, or a plot.",
	asNDJSON:  "One record a line: a start, the frames, and then a done or an error. The schema is that of one line.",
}

var anyFile = object{"type": "string", "format": "binary"}

var modelName = object{"name": "name", "in": "path", "required": true, "schema": object{"type": "string"}, "description": "The name of the model's folder."}

// document is the OpenAPI description of every route but the site's.
func document() object {
	s, failures := schemas{}, object{}
	for status, codes := range failureCodes {
		failure := s.response("The code is one of: "+codes+".", Error{})
		if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
			failure["headers"] = object{"Retry-After": header("Seconds to wait.")}
		}
		failures[strconv.Itoa(status)] = failure
	}
	paths := s.reads()
	for _, r := range routes() {
		paths[strings.Replace(r.path(), ":name", "{name}", 1)] = object{"post": s.operation(r)}
	}
	return object{
		"openapi": "3.0.3",
		"info": object{
			"title": "Tubular", "version": "1", "license": object{"name": "MIT"},
			"description": "Samples, densities and scores of diffusion models, and the injectivity radius of a cloud. Accept picks the format, and any body may have Content-Encoding: gzip.",
		},
		"paths": paths,
		// Whether the token is needed is the operator's choice.
		"security":   []object{{}, {"token": []string{}}},
		"components": object{"schemas": s, "responses": failures, "securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	}
}

func header(meaning string) object {
	return object{"description": meaning, "schema": object{"type": "string"}}
}

func (s schemas) response(description string, body any) object {
	return object{"description": description, "content": object{string(asJSON): object{"schema": s.of(reflect.TypeOf(body))}}}
}

func responses(success object, failures ...int) object {
	all := object{"200": success}
	for _, status := range failures {
		all[strconv.Itoa(status)] = object{"$ref": "#/components/responses/" + strconv.Itoa(status)}
	}
	return all
}

func (s schemas) reads() object {
	get := func(id, summary string, answers object, parameters ...object) object {
		return object{"get": object{"operationId": id, "summary": summary, "responses": answers, "parameters": append([]object{}, parameters...)}}
	}
	text := func(description, mediaType, kind string) object {
		return object{"description": description, "content": object{mediaType: object{"schema": object{"type": kind}}}}
	}
	guarded := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests}
	model := s.response("The model.", ModelInfo{})
	model["headers"] = object{digestHeader: header(headerMeanings[digestHeader])}
	readiness := responses(s.response("Ready.", Health{}))
	readiness["503"] = s.response("Draining before it stops, or its GPU is lost.", Health{})
	liveness := responses(s.response("Alive.", Health{}))
	liveness["503"] = s.response("Its GPU is lost, so it must be started again.", Health{})
	return object{
		"/v1/models":        get("models", "Every model", responses(s.response("The models.", ModelList{}), guarded...)),
		"/v1/models/{name}": get("model", "What a model is, and what it answers", responses(model, append(guarded, http.StatusNotFound)...), modelName),
		"/healthz":          get("health", "Whether the server is alive", liveness),
		"/readyz":           get("readiness", "Whether the server should be sent requests", readiness),
		"/metrics":          get("metrics", "Metrics for Prometheus", responses(text("The metrics.", "text/plain", "string"), guarded[:2]...)),
		"/openapi.json":     get("openapi", "This document", responses(text("The document.", string(asJSON), "object"), http.StatusForbidden)),
	}
}

func (s schemas) operation(r route) object {
	parameters, failures := []object{}, slices.Collect(maps.Keys(failureCodes))
	if r.applies != nil {
		parameters = append(parameters, modelName)
	} else {
		failures = slices.DeleteFunc(failures, func(status int) bool { return status == http.StatusNotFound })
	}
	for _, f := range r.request {
		if r.request.takesFiles() && !f.isUpload() {
			parameters = append(parameters, object{"name": f.name, "in": "query", "schema": s.ofField(f), "description": "For a request whose body is a file."})
		}
	}
	return object{"operationId": r.name, "summary": r.summary, "parameters": parameters, "requestBody": s.requestBody(r), "responses": responses(s.success(r), failures...)}
}

func (s schemas) requestBody(r route) object {
	first, content := r.request[0], object{string(asJSON): object{"schema": s.of(r.requestType)}}
	body := object{"content": content, "required": !first.optional}
	if !first.isUpload() {
		return body
	}
	parts := object{}
	for _, f := range r.request {
		if parts[f.name] = s.ofField(f); f.isUpload() {
			parts[f.name] = anyFile
		}
	}
	content["multipart/form-data"] = object{"schema": object{"type": "object", "properties": parts, "additionalProperties": false}}
	content["application/octet-stream"] = object{"schema": anyFile}
	body["description"] = "A body that is a file gives " + first.name + ", whatever its Content-Type: CSV, JSON, JSON Lines, Parquet, xlsx, " +
		".npy, .npz, safetensors, PLY, OFF, OBJ, STL, glTF, PCD or IDX, gzipped or not, " +
		"or where images are taken, a PNG, JPEG or WebP."
	return body
}

func (s schemas) success(r route) object {
	success, headers := s.response("The answer, in the format that Accept picks.", r.response), object{}
	for _, f := range r.formats[1:] {
		schema := maps.Clone(anyFile)
		if f == asNDJSON {
			var records []object
			for _, record := range []any{StartRecord{}, FrameRecord{}, DoneRecord{}, ErrorRecord{}} {
				records = append(records, s.of(reflect.TypeOf(record)))
			}
			schema = object{"oneOf": records}
		}
		schema["description"] = formatMeanings[f]
		success["content"].(object)[string(f)] = object{"schema": schema}
	}
	// Most headers repeat the JSON field of their name.
	for name, meaning := range headerMeanings {
		_, has := fieldsOf(reflect.TypeOf(r.response)).find(strings.ToLower(strings.TrimPrefix(name, "Tubular-")))
		if name == columnsHeader {
			has = r.request.takesFiles()
		}
		if has || name == timingHeader {
			headers[name] = header(meaning)
		}
	}
	if r.applies == nil {
		headers[gapRowsHeader] = header(headerMeanings[gapRowsHeader])
	}
	success["headers"] = headers
	return success
}
