package serve

import (
	"context"
	"net/http"
	"strconv"

	"github.com/tubular/tubular/geometry/embedding"
	"github.com/tubular/tubular/geometry/metric"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
)

// The headers that carry an embedding's result beside its CSV.
const (
	manifoldHeader   = "Tubular-Manifold"
	distortionHeader = "Tubular-Distortion"
)

// EmbedRequest is the body of POST /v1/embed.
type EmbedRequest struct {
	Data      Upload  `json:"data" cells:"any" doc:"The edges of a graph, a distance matrix or a cloud."`
	Dimension *int    `json:"dimension,omitempty" min:"1" max:"128" doc:"Find the best product of spaces with this many dimensions in all."`
	Manifold  string  `json:"manifold,omitempty" doc:"In place of dimension, the space, such as s2,h2. A curvature that is written stays, and the others are fitted."`
	Edges     *bool   `json:"edges,omitempty" doc:"Whether the rows are a graph's edges; by default the data tells."`
	Matrix    bool    `json:"matrix,omitempty" doc:"Insist that the rows are a distance matrix."`
	Straight  bool    `json:"straight,omitempty" doc:"Measure a cloud along straight lines, and not along its neighbour graph."`
	Seed      *uint64 `json:"seed,omitempty" doc:"Drawn at random if left out."`
	Picking
}

// EmbedResponse answers an EmbedRequest with the JSON of `tubular embed`, and the points.
type EmbedResponse struct {
	embedding.Report
	Notes  []string    `json:"notes" doc:"What was guessed or left out as the data was read."`
	Names  []string    `json:"names" doc:"Each point's name, or its row in the data, from 1."`
	Points [][]float64 `json:"points"`
}

func embed(c *call, request *EmbedRequest) (job, error) {
	options := embedding.Options{Dimension: valueOr(request.Dimension, 0), Manifold: request.Manifold}
	dim, err := options.Check()
	if err != nil {
		return job{}, blameClient(err, http.StatusBadRequest, "invalid_value", "manifold")
	}
	notes := []string{}
	reading := metric.Options{
		Matrix: request.Matrix, Edges: valueOr(request.Edges, false), NoEdges: !valueOr(request.Edges, true), PreferEdges: true,
		Note: func(text string) { notes = append(notes, flagsAsFields.Replace(text)) },
	}
	request.Data.isFile = true
	data, err := metric.Read(func(o pointfile.Options) (*pointfile.Table, error) {
		return c.readWith(request.Data, "data", request.Columns, o)
	}, reading)
	if err != nil {
		return job{}, blameClient(err, http.StatusBadRequest, "invalid_file", "data")
	}
	seconds, bytes := embedding.Needs(data.Len(), dim)
	if models.Cost(seconds) > c.limits.Cost {
		return job{}, refuse(http.StatusUnprocessableEntity, "too_large", "data",
			"embedding %d points in %d dimensions is past the limit on work; use the command", data.Len(), dim)
	}
	needs := price{work: models.Cost(seconds)}.of(1, 0)
	needs.bytes, options.Seed = bytes, c.seed(request.Seed)
	return job{cost: needs, long: true, work: func(ctx context.Context) (answer, error) {
		distances, names, err := data.Connected(ctx, request.Straight)
		if err != nil {
			return answer{}, blameClient(err, http.StatusBadRequest, "invalid_value", "straight")
		}
		result, err := embedding.Embed(ctx, distances, options)
		if err != nil {
			return answer{}, blameClient(err, http.StatusUnprocessableEntity, "unmeasurable", "data")
		}
		c.setHeader(manifoldHeader, result.Manifold.String())
		c.setHeader(distortionHeader, strconv.FormatFloat(result.Distortion, 'g', -1, 64))
		if c.format == asCSV {
			columns, forms, rows := result.Table(names)
			named := tableOf(columns, rows)
			named.forms = forms
			return answer{table: named}, nil
		}
		response := EmbedResponse{result.Report(data, options.Seed), notes, names, [][]float64{}}
		return answer{json: response, endsInTable: true, table: tableOf(nil, result.Points)}, nil
	}}, nil
}
