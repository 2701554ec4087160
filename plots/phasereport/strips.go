package phasereport

import (
	"context"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots"
)

// A Strip names one row of the strips of images: the law and the step that its samples started from.
type Strip struct {
	Start phase.Start
	phase.Level
}

// decodedStarts are the starts of the paper's strips of images.
var decodedStarts = []int{1000, 500, 200, 100, 50, 1}

// DrawStrips shows the same particles from each start, if the analysis was of a model of images.
func (r *Report) DrawStrips(ctx context.Context, model models.Model) (err error) {
	size := model.Schema().Image
	if size == nil {
		return nil
	}
	images := cloud.Cloud{Dim: size.Size()}
	if _, hasLatents := model.(models.Coder); hasLatents {
		err = r.decodeStrips(ctx, &images, model)
	} else {
		r.collectStrips(&images, model.Schema().Units)
	}
	if err != nil {
		return err
	}
	r.Strips, err = plots.Images(StripsFile, images, *size, phase.ShownSamples)
	return err
}

func (r *Report) addStrip(images *cloud.Cloud, strip Strip, samples cloud.Cloud) {
	r.strips, r.StripStarts = append(r.strips, strip), append(r.StripStarts, int(strip.Step))
	images.Coords = append(images.Coords, samples.Coords...)
}

// decodeStrips takes every step of a latent diffusion, whose calls are cheap.
func (r *Report) decodeStrips(ctx context.Context, images *cloud.Cloud, model models.Model) error {
	for _, start := range decodedStarts {
		sampler, err := model.NewSampler(models.Request{Start: start})
		if err != nil {
			return err
		}
		samples, err := sampler.Sample(ctx, r.Seed, phase.ShownSamples)
		if err != nil {
			return err
		}
		r.addStrip(images, Strip{phase.Standard, phase.Level{Step: float64(start), Sigma: r.Sigma[start]}}, samples)
	}
	return nil
}

// collectStrips shows samples of the late starts themselves, at up to mostRows steps for each law.
func (r *Report) collectStrips(images *cloud.Cloud, units schema.Units) {
	const mostRows = 9
	for _, sweep := range r.Sweeps {
		stride := (len(sweep.Runs) + mostRows - 1) / mostRows
		for k := len(sweep.Runs) - 1; k >= 0; k -= stride {
			run := sweep.Runs[k]
			r.addStrip(images, Strip{sweep.Start, run.Level}, units.ToData(run.Samples))
		}
	}
}
