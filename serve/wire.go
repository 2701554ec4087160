package serve

import (
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/models"
)

// SampleRequest is the body of POST /v1/models/{name}/sample. Every field is optional.
type SampleRequest struct {
	N       *int    `json:"n,omitempty"`
	Seed    *uint64 `json:"seed,omitempty"`
	Sampler string  `json:"sampler,omitempty"`
	Steps   *int    `json:"steps,omitempty"`
	Start   *int    `json:"start,omitempty"`
}

// SampleResponse answers a SampleRequest.
type SampleResponse struct {
	Seed    uint64 `json:"seed"`
	Sampler string `json:"sampler"`
	// Evaluations is the number of network calls for each sample.
	Evaluations int `json:"evaluations"`
	// Digest identifies the model's exact contents.
	Digest  string      `json:"digest"`
	Columns []string    `json:"columns,omitempty"`
	Samples [][]float64 `json:"samples"`
}

// RadiusResponse answers POST /v1/radius. It is the JSON of `tubular radius`.
type RadiusResponse struct {
	*reach.Result
	pointfile.Account
}

// ModelInfo answers GET /v1/models/{name}.
type ModelInfo struct {
	Name      string           `json:"name"`
	Kind      string           `json:"kind"`
	About     string           `json:"about,omitempty"`
	Digest    string           `json:"digest"`
	Dimension int              `json:"dimension"`
	Columns   []string         `json:"columns,omitempty"`
	Geometry  *models.Geometry `json:"geometry,omitempty"`
	// Image is the size of the picture that each sample is, for a model of images.
	Image *models.Image `json:"image,omitempty"`
}

// ModelList answers GET /v1/models, in order of name.
type ModelList struct {
	Models []ModelInfo `json:"models"`
}

// Error is the body of every answer with a status of 400 or more.
type Error struct {
	// Message gives the cause and the cure.
	Message string `json:"error"`
	// Code is stable, for programs to match on.
	Code string `json:"code"`
	// Param names the field at fault, where there is one.
	Param *string `json:"param"`
}
