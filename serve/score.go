package serve

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/view"
)

const defaultScoreGrid = 32

func score(c *call, request *ScoreRequest) (job, error) {
	m, _ := models.DiffusionOf(c.model)
	sigma := *request.Sigma
	if low, high := m.NoiseRange(); sigma < low || sigma > high {
		return job{}, invalid("sigma", "sigma must be from %v to %v, the noise levels that the model has learned", low, high)
	}
	each := price{m.CallCost(), 1, 4 * m.Info().Dimension}
	rows, points, err := c.scorePoints(m, request, c.limits.most(each))
	if err != nil {
		return job{}, err
	}
	return job{cost: each.of(rows.Len(), rows.Len()), work: func(ctx context.Context) (answer, error) {
		var vectors, denoised cloud.Cloud
		err := models.InBlocks(ctx, points, func(_ int, batch cloud.Cloud) error {
			found, err := m.Score(batch, sigma)
			extend(&vectors, found.Vectors)
			extend(&denoised, found.Denoised)
			return err
		})
		if err != nil {
			return answer{}, err
		}
		names := slices.Concat(numbered(m.Info().Columns, "x", m.Info().Dimension), numbered(nil, "score_", vectors.Dim))
		for _, name := range names[:m.Info().Dimension] {
			names = append(names, "denoised_"+name)
		}
		return answer{
			json:  ScoreResponse{c.model.Info().Digest, sigma, m.Info().Columns, rows.Rows(), vectors.Rows(), denoised.Rows()},
			table: sideBySide(names, rows, vectors, denoised),
		}, nil
	}}, nil
}

// scorePoints gives the places that a request asks about, in the model's columns and on its space.
func (c *call) scorePoints(m models.Model, request *ScoreRequest, most int) (rows, points cloud.Cloud, err error) {
	surface, unmapped := view.SurfaceOf(m)
	columns := m.Schema()
	side := valueOr(request.Grid, defaultScoreGrid)
	switch {
	case request.Points.given() && request.Grid != nil:
		err = invalid("grid", "grid takes the place of points; leave one of them out")
	case request.Points.given():
		if _, points, err = c.readFor(m, request.Points, request.Columns); err == nil {
			err = checkCount("points", points.Len(), most)
		}
	case columns.Curved != nil && unmapped != nil:
		err = invalid("points", "points is needed, since %s has no grid", columns.Curved.Space)
	case side > mostGridRows(most, 1):
		err = checkCount("grid", side, mostGridRows(most, 1))
	case columns.Curved != nil:
		points = surface.Grid(side, side, columns.Curved.Space.Width()).Points
	default:
		points = flatGrid(columns.Units, side)
	}
	if err != nil {
		return rows, points, err
	}
	return columns.Rows(points), points, nil
}

// flatGrid spans the first two coordinates, or a lone one, well past the data and through its mean.
func flatGrid(units schema.Units, side int) cloud.Cloud {
	const reach = 2.5
	ticks, grid := floats.Span(make([]float64, side), -reach, reach), cloud.New(side*side, len(units.Center))
	if grid.Dim == 1 {
		return units.ToData(cloud.Cloud{Dim: 1, Coords: ticks})
	}
	for i, point := range grid.Rows() {
		point[0], point[1] = ticks[i%side], ticks[i/side]
	}
	return units.ToData(grid)
}
