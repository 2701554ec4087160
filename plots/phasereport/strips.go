package phasereport

import (
	"context"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots"
)

// stripStarts are the starts of the paper's strips of images.
var stripStarts = []int{1000, 500, 200, 100, 50, 1}

// DrawStrips decodes the same particles from each start, if the model is one of images.
func (r *Report) DrawStrips(ctx context.Context, model models.Model, seed uint64) (err error) {
	const across = 16
	size := model.Schema().Image
	if size == nil {
		return nil
	}
	images := cloud.Cloud{Dim: size.Size()}
	for _, start := range stripStarts {
		sampler, err := model.NewSampler(models.Request{Start: start})
		if err != nil {
			return err
		}
		strip, err := sampler.Sample(ctx, seed, across)
		if err != nil {
			return err
		}
		images.Coords = append(images.Coords, strip.Coords...)
	}
	r.StripStarts = stripStarts
	r.Strips, err = plots.Images(StripsFile, images, *size, across)
	return err
}
