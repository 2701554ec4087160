package serve

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots"
	"github.com/tubular/tubular/plots/view"
)

const (
	defaultSamples, defaultImages, defaultFrames = 1000, 100, 50
	// frameValues bounds the numbers in one frame of a stream, whose particles are all in memory at once.
	frameValues = 200_000
)

func sample(c *call, request *SampleRequest) (job, error) {
	choice, err := c.shownChoice(request)
	if err != nil {
		return job{}, err
	}
	if len(request.Given) > 0 {
		return sampleGiven(c, request, choice)
	}
	return sampleFrom(c, c.model, request, choice)
}

// sampleFrom draws from the call's model, or from that model under conditions.
func sampleFrom(c *call, m models.Model, request *SampleRequest, choice view.Choice) (job, error) {
	sampler, err := m.NewSampler(models.Request{Sampler: request.Sampler, Steps: valueOr(request.Steps, 0), Start: valueOr(request.Start, 0)})
	if err != nil {
		return job{}, err
	}
	if request.Frames != nil && c.format != asNDJSON {
		return job{}, invalid("frames", "frames applies to a stream; send Accept: %s, or leave it out", asNDJSON)
	}
	each, usual, frames := samplePrice(m, sampler), defaultSamples, sampler.Frames(valueOr(request.Frames, defaultFrames))
	if m.Schema().Image != nil {
		usual = defaultImages
	}
	most := c.mostShown(each)
	if c.format == asNDJSON {
		if _, decodes := m.(models.Coder); decodes || m.Schema().Types != nil {
			// The frames before the last are decoded, or have their other columns filled in, too.
			each.work += models.Cost(frames-1) * m.CallCost()
		}
		most = min(c.limits.most(price{each.work, each.calls, frames * m.Info().Dimension}), frameValues/m.Info().Dimension)
	}
	n := valueOr(request.N, min(usual, max(most, 1)))
	if err := cmp.Or(checkCount("n", n, most), c.checkAcross(request.Across)); err != nil {
		return job{}, err
	}
	about := Sampling{c.seed(request.Seed), sampler.Name, sampler.Evaluations, m.Info().Digest, m.Info().Columns, sampler.StartSigma}
	c.setHeader(samplerHeader, sampler.Name)
	c.setHeader(evaluationsHeader, strconv.Itoa(sampler.Evaluations))
	return job{cost: c.shownCost(each, n, 2*sampler.BatchRows()), work: func(ctx context.Context) (answer, error) {
		samples := c.dataTable(n, func(emit func(cloud.Cloud) error) error { return sampler.Stream(ctx, about.Seed, n, emit) })
		if c.format == asGeoJSON {
			samples.columns = view.ColumnsOf(c.model).PlaceNames()
		}
		return answer{
			json: SampleResponse{about, [][]float64{}}, endsInTable: true, table: samples,
			png:    func() ([]byte, error) { return c.picture(samples, valueOr(request.Across, plots.Across(n)), choice) },
			ndjson: func() error { return c.trace(ctx, sampler, StartRecord{"start", about, n, frames}) },
		}, nil
	}}, nil
}

func samplePrice(m models.Model, sampler *models.Sampler) price {
	return price{sampler.Cost, sampler.Evaluations, m.Info().Dimension}
}

// dataTable is n rows in the model's columns.
func (c *call) dataTable(n int, produce func(emit func(cloud.Cloud) error) error) table {
	m := c.model
	return table{columns: m.Info().Columns, forms: m.Schema().Forms(), rows: n, dim: m.Info().Dimension, single: m.Schema().Bounded(), produce: produce}
}

// trace sends each record as soon as it is known.
func (c *call) trace(ctx context.Context, sampler *models.Sampler, start StartRecord) error {
	if err := c.writeJSON(start); err != nil {
		return err
	}
	var computing time.Duration
	resumed := time.Now()
	err := sampler.Trace(ctx, start.Seed, start.N, max(start.Frames, 2), func(frame models.Frame) error {
		computing += time.Since(resumed)
		defer func() { resumed = time.Now() }()
		particles := c.dataTable(start.N, func(emit func(cloud.Cloud) error) error { return emit(frame.Particles) })
		if err := particles.writeInside(ctx, &c.outlet, FrameRecord{"frame", frame.Call, frame.Sigma, [][]float64{}}); err != nil {
			return err
		}
		return offTurn(ctx, c.flush)
	})
	if err != nil {
		return err
	}
	return c.writeJSON(DoneRecord{"done", start.Seed, start.Digest, start.Evaluations, computing.Seconds()})
}
