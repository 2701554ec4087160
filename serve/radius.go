package serve

import (
	"context"
	"net/http"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/tubemetrics"
	"github.com/tubular/tubular/models"
)

func radius(c *call, request *RadiusRequest) (job, error) {
	// A list is read as the command reads it, so its rows may be objects, and columns picks among them.
	request.Points.isFile = true
	scale, err := request.scale()
	if err != nil {
		return job{}, err
	}
	table, err := c.readToMeasure(request.Points, "points", request.Columns)
	if err != nil {
		return job{}, err
	}
	return measuringJob(table.Points, func(ctx context.Context) (answer, error) {
		result, err := measure(ctx, table, "points")
		if err != nil {
			return answer{}, err
		}
		err = result.AddSmoothed(ctx, table.Points, scale, reach.Options{Faces: table.Faces})
		return answer{json: RadiusResponse{result, table.Account}}, err
	}), nil
}

func measuringJob(points cloud.Cloud, work func(context.Context) (answer, error)) job {
	return job{cost: price{values: points.Dim}.of(points.Len(), points.Len()), long: true, work: work}
}

// scale is 0 where none is asked for.
func (s Smoothing) scale() (float64, error) {
	if s.Scale == nil {
		return 0, nil
	}
	if err := reach.CheckScale(*s.Scale); err != nil {
		return 0, blameClient(err, http.StatusBadRequest, "invalid_value", "scale")
	}
	return *s.Scale, nil
}

func smoothedTube(ctx context.Context, data *pointfile.Table, scale float64) (none tubemetrics.Tube, _ error) {
	smoothed, err := reach.Smooth(ctx, data.Points, scale, reach.Options{Faces: data.Faces})
	if err != nil {
		return none, blameClient(err, http.StatusUnprocessableEntity, "unmeasurable", "data")
	}
	found, err := tubemetrics.OfSmoothed(smoothed)
	if err != nil {
		return none, blameClient(err, http.StatusUnprocessableEntity, "unmeasurable", "scale")
	}
	return found, nil
}

func measure(ctx context.Context, table *pointfile.Table, field string) (*reach.Result, error) {
	result, err := reach.Measure(ctx, table.Points, reach.Options{Faces: table.Faces, UnlikeUnits: table.HasUnlikeUnits()})
	if err != nil {
		return nil, blameClient(err, http.StatusUnprocessableEntity, "unmeasurable", field)
	}
	return result, nil
}

func tube(c *call, request *TubeRequest) (job, error) {
	if request.Data.given() == (request.Shape != "") {
		return job{}, invalid("data", "give either data or a shape beside the queries, as in curl -F data=@FILE -F queries=@FILE")
	}
	queries, err := c.read(request.Queries, "queries", request.Columns)
	if err != nil {
		return job{}, err
	}
	findTube, err := c.tubeFinder(request, queries)
	if err != nil {
		return job{}, err
	}
	return measuringJob(queries.Points, func(ctx context.Context) (answer, error) {
		found, err := findTube(ctx)
		if err != nil {
			return answer{}, err
		}
		metrics, err := found.Measure(ctx, queries.Points, nil)
		if err != nil {
			return answer{}, err
		}
		if c.format != asJSON {
			return answer{table: tableOf(metrics.Table(queries.Columns))}, nil
		}
		return answer{json: TubeResponse{metrics.Summary, metrics.Distances, [][]float64{}}, endsInTable: true, table: tableOf(nil, metrics.Nearest)}, nil
	}), nil
}

// tubeFinder checks the shape or the data against the queries, whose columns it puts in the data's order.
func (c *call) tubeFinder(request *TubeRequest, queries *pointfile.Table) (func(context.Context) (tubemetrics.Tube, error), error) {
	scale, err := request.scale()
	if err != nil {
		return nil, err
	}
	if request.Shape != "" && scale != 0 {
		return nil, invalid("scale", "scale applies to data, and not to a known shape; leave it out")
	}
	if request.Shape != "" {
		known, err := tubemetrics.OfSpec(request.Shape, queries.Points.Dim)
		if err != nil {
			return nil, blameClient(err, http.StatusBadRequest, "invalid_value", "shape")
		}
		return func(context.Context) (tubemetrics.Tube, error) { return known, nil }, nil
	}
	data, err := c.readToMeasure(request.Data, "data", request.Columns)
	if err != nil {
		return nil, err
	}
	if _, err := queries.Align("queries", data.Points.Dim, data.Columns, "data"); err != nil {
		return nil, blameClient(err, http.StatusBadRequest, "invalid_value", "queries")
	}
	c.nameColumns(queries)
	return func(ctx context.Context) (tubemetrics.Tube, error) {
		if scale != 0 {
			return smoothedTube(ctx, data, scale)
		}
		result, err := measure(ctx, data, "data")
		if err != nil {
			return tubemetrics.Tube{}, err
		}
		return tubemetrics.OfCloud(result), checkCount("queries", queries.Points.Len(), int(c.limits.Cost/queryCost(result, data.Points)))
	}, nil
}

// queryCost is that of one nearest point. In many dimensions, data with no shape must be searched whole.
func queryCost(measured *reach.Result, data cloud.Cloud) models.Cost {
	const onShape, eachPoint, eachNumber, mostIndexed = 1.5e-5, 6e-9, 4e-10, 6
	if measured.Radius != nil || data.Dim <= mostIndexed {
		return onShape
	}
	return onShape + models.Cost(data.Len())*(eachPoint+eachNumber*models.Cost(data.Dim))
}
