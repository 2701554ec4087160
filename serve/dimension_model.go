package serve

import (
	"context"
	"net/http"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/dimension"
	"github.com/tubular/tubular/models"
)

// LocalDimensionRequest is the body of POST /v1/models/{name}/local-dimension.
type LocalDimensionRequest struct {
	Points Upload   `json:"points,omitzero" doc:"In the model's columns; by default its own samples."`
	Scale  *float64 `json:"scale,omitempty" doc:"The noise level at which each point is read; by default the plateau's, or the finest."`
	Class  *int     `json:"class,omitempty" min:"0" doc:"For a network with a class input, the class of the points."`
	Seed   *uint64  `json:"seed,omitempty" doc:"Drawn at random if left out."`
	Picking
}

// LocalDimensionResponse answers a LocalDimensionRequest with the JSON of `tubular dimension MODEL`.
type LocalDimensionResponse struct {
	Digest string `json:"digest"`
	*dimension.Result
	Subject  string      `json:"subject"`
	Seed     uint64      `json:"seed"`
	RowScale float64     `json:"row_scale,omitempty" doc:"The scale of rows."`
	Rows     [][]float64 `json:"rows,omitempty" doc:"For each point that was sent, its dimension and the standard error."`
}

func localDimension(c *call, request *LocalDimensionRequest) (job, error) {
	given := request.Points.given()
	m, err := models.OneClass(c.model, request.Class, given)
	if err != nil {
		return job{}, err
	}
	// The curve takes up to half of the work that is allowed, and the rows the other half.
	response := LocalDimensionResponse{Digest: m.Info().Digest, Subject: models.DenoiserName(m), Seed: c.seed(request.Seed)}
	reader, err := models.NewDimensionReader(m, response.Seed, c.limits.Cost/2, nil)
	if err != nil {
		return job{}, err
	}
	if reader.MeasureCost() > c.limits.Cost {
		return job{}, refuse(http.StatusUnprocessableEntity, "too_large", "name", "%s is too slow for this server's limits; use the command", m.Info().Name)
	}
	if request.Scale != nil {
		if err := reader.CheckScale(*request.Scale); err != nil {
			return job{}, err
		}
	}
	var points cloud.Cloud
	if given {
		_, points, err = c.readFor(models.BodyOf(m), request.Points, request.Columns)
		if err != nil {
			return job{}, err
		}
	}
	each, n := price{work: 2 * reader.RowCost(), values: m.Info().Dimension}, points.Len()
	needs := price{work: reader.MeasureCost() + models.Cost(n)*reader.RowCost(), values: (n + reader.CurvePoints()) * each.values}
	return job{cost: needs.of(1, 1), long: true, work: func(ctx context.Context) (answer, error) {
		if !given {
			points, err = reader.OwnPoints(ctx)
			if err != nil {
				return answer{}, err
			}
		}
		response.Result, err = reader.Measure(ctx, points)
		if err != nil || !given && c.format == asJSON {
			return answer{json: response}, err
		}
		response.RowScale = reader.RowScale(response.Result, valueOr(request.Scale, 0))
		locals, err := reader.PerRow(ctx, points, response.RowScale)
		if err != nil {
			return answer{}, err
		}
		if !given {
			rows, names := models.WithLocals(m, points, locals)
			return answer{table: tableOf(names, rows)}, nil
		}
		response.Rows = locals.Rows()
		return answer{json: response, table: tableOf(models.LocalColumns, locals)}, nil
	}}, checkCount("points", n, c.limits.most(each))
}
