package flat

import (
	"context"
	"fmt"

	"github.com/tubular/tubular/diffusion/conditional"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
)

var _ models.Conditional = (*model)(nil)

func (m *model) conditioned() (*conditional.Model, error) {
	if m.Dimension > space.MaxDim {
		const problem = "takes a %s of up to %d columns, and %s has %d"
		return nil, models.BadRequest("given", problem, Kind, space.MaxDim, m.Name, m.Dimension)
	}
	denoiser, err := m.Denoiser()
	if err != nil {
		return nil, err
	}
	var radius float64
	if m.Geometry != nil && m.Geometry.Radius != nil {
		radius = *m.Geometry.Radius
	}
	return conditional.Flat(denoiser, m.own.Sampler, m.own.Units, radius)
}

// LogConditional always fails, since a thin shape has no density, and neither has a slice of it.
func (m *model) LogConditional(context.Context, cloud.Cloud, []int) ([]float64, error) {
	_, _, err := models.AsDensity(m)
	return nil, fmt.Errorf("no column can be scored given others: %w", err)
}
