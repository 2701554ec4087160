package serve

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/tubular/tubular/models"
)

const (
	defaultSamples  = 1000
	maxRequestBytes = 4096
)

func (s *Server) sample(c echo.Context) error {
	m, err := s.findModel(c)
	if err != nil {
		return err
	}
	request, err := readSampleRequest(c.Request())
	if err != nil {
		return err
	}
	sampler, err := m.NewSampler(models.Request{Sampler: request.Sampler, Steps: valueOr(request.Steps, 0), Start: valueOr(request.Start, 0)})
	if bad, ok := errors.AsType[*models.RequestError](err); ok {
		return blameClient(err, http.StatusBadRequest, "invalid_value", bad.Param)
	} else if err != nil {
		return err
	}
	limits := s.config.Limits
	most := min(limits.Values/m.Dimension, limits.Evaluations/max(sampler.Evaluations, 1))
	n := valueOr(request.N, min(defaultSamples, max(most, 1)))
	if n > most {
		return refuse(http.StatusUnprocessableEntity, "too_large", "n", "n can be at most %d for this model at %d network calls a sample; split the request, with a new seed for each part",
			most, sampler.Evaluations)
	}
	// A drawn seed is small enough to survive JavaScript's numbers.
	seed := valueOr(request.Seed, uint64(rand.Uint32()))
	return s.sampling.run(c.Request().Context(), limits, cost{rows: n * sampler.Evaluations, bytes: 8 * int64(n*(m.Dimension+3))}, func(ctx context.Context) error {
		samples, err := sampler.Sample(ctx, seed, n)
		if err != nil {
			return err
		}
		return sendJSON(c, SampleResponse{
			Seed: seed, Sampler: sampler.Name, Evaluations: sampler.Evaluations, Digest: m.Digest, Columns: m.Columns, Samples: samples.Rows(),
		})
	})
}

// sendJSON streams its answer, where echo's would first build all of it in memory.
func sendJSON(c echo.Context, answer any) error {
	c.Response().Header().Set("Content-Type", echo.MIMEApplicationJSON)
	return json.MarshalWrite(c.Response(), answer)
}

func valueOr[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

// readSampleRequest takes the body as JSON whatever its Content-Type, so that a plain curl -d works.
func readSampleRequest(r *http.Request) (SampleRequest, error) {
	var request SampleRequest
	if _, err := parseQuery(r); err != nil {
		return request, err
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequestBytes+1))
	switch {
	case err != nil:
		return request, blameClient(err, http.StatusBadRequest, "invalid_json", "")
	case len(body) > maxRequestBytes:
		return request, refuse(http.StatusRequestEntityTooLarge, "too_large", "", "the body is longer than %d bytes; send only n, seed, sampler, steps and start", maxRequestBytes)
	case len(bytes.TrimSpace(body)) == 0:
		return request, nil
	}
	if err := json.Unmarshal(body, &request, json.RejectUnknownMembers(true)); err != nil {
		return request, explainJSON(err)
	}
	for _, field := range []struct {
		name  string
		value *int
	}{{"n", request.N}, {"steps", request.Steps}, {"start", request.Start}} {
		if valueOr(field.value, 1) < 1 {
			return request, refuse(http.StatusBadRequest, "invalid_value", field.name, "%s must be at least 1", field.name)
		}
	}
	return request, nil
}

func explainJSON(err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok || semantic.JSONPointer == "" {
		return refuse(http.StatusBadRequest, "invalid_json", "", `the body must be one JSON object with each field once, such as {"n": 100, "seed": 1}`)
	}
	switch field := semantic.JSONPointer.LastToken(); {
	case errors.Is(err, json.ErrUnknownName):
		return refuse(http.StatusBadRequest, "unknown_field", field, "there is no field %q; use n, seed, sampler, steps or start", field)
	case field == "sampler":
		return refuse(http.StatusBadRequest, "invalid_value", field, "sampler must be a string")
	default:
		return refuse(http.StatusBadRequest, "invalid_value", field, "%s must be a whole number in digits alone, not negative and within 64 bits", field)
	}
}
