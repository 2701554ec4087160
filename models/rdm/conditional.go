package rdm

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion/conditional"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

var _ models.Conditional = (*model)(nil)

func (m *model) conditioned() (*conditional.Model, error) {
	whole, _, err := m.Diffusion()
	if err != nil {
		return nil, err
	}
	start, err := m.mixtureStart()
	if err != nil {
		return nil, err
	}
	return conditional.Curved(whole, start, m.own.Units), nil
}

func (m *model) LogConditional(ctx context.Context, rows cloud.Cloud, given []int) ([]float64, error) {
	for _, column := range given {
		if column < 0 || column >= rows.Dim {
			return nil, models.BadRequest("given", "names column %d, and the rows have %d", column+1, rows.Dim)
		}
	}
	if len(given) == 0 && !floats.HasNaN(rows.Coords) {
		points, err := m.own.Points(rows)
		if err != nil {
			return nil, err
		}
		densities, err := m.LogDensities(ctx, points, 0, 0)
		return densities.LogDensity, err
	}
	conditioned, err := m.Conditioned()
	if err != nil {
		return nil, err
	}
	return conditioned.LogConditional(ctx, rows, given)
}
