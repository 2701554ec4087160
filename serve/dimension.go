package serve

import (
	"context"
	"errors"
	"net/http"

	"github.com/tubular/tubular/geometry/dimension"
	"github.com/tubular/tubular/geometry/pointfile"
)

// DimensionRequest is the body of POST /v1/dimension, where a JSON object without points is a file of them.
type DimensionRequest struct {
	Points Upload `json:"points" body:"file" doc:"The cloud to measure."`
	Labels string `json:"labels,omitempty" doc:"The column of classes, each of which is measured too, or none. By default the file's column of labels."`
	Picking
}

// DimensionResponse answers a DimensionRequest with the JSON of `tubular dimension`.
type DimensionResponse struct {
	*dimension.Result
	pointfile.Account
	LabelColumn string `json:"label_column,omitempty"`
}

func intrinsicDimension(c *call, request *DimensionRequest) (job, error) {
	request.Points.isFile = true
	cells, err := c.readWith(request.Points, "points", request.Columns, pointfile.Options{SkipGaps: true, Cells: true})
	if err != nil {
		return job{}, err
	}
	data, err := dimension.Label(cells, request.Labels)
	if errors.Is(err, pointfile.ErrNoSuchColumn) {
		return job{}, blameClient(err, http.StatusBadRequest, "invalid_value", "labels")
	}
	if err != nil {
		return job{}, blameClient(err, http.StatusBadRequest, "invalid_file", "points")
	}
	if c.format != asJSON {
		data.Labels = nil
	}
	return measuringJob(data.Points, func(ctx context.Context) (answer, error) {
		result, err := data.Measure(ctx, dimension.Options{})
		if err != nil {
			return answer{}, blameClient(err, http.StatusUnprocessableEntity, "unmeasurable", "points")
		}
		if c.format == asJSON {
			return answer{json: DimensionResponse{result, data.Account, data.LabelColumn}}, nil
		}
		locals, err := result.PerRow(ctx, dimension.Options{})
		if err != nil {
			return answer{}, err
		}
		return answer{table: tableOf([]string{dimension.LocalColumn}, data.InFileRows(locals))}, nil
	}), nil
}
