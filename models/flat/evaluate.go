package flat

import (
	"context"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/transport"
	"github.com/tubular/tubular/models"
)

// mostCompared bounds the exact distances, whose cost grows faster than the square of the points.
const mostCompared = 2000

// A Report compares samples with points, since a model of a thin shape has no density.
type Report struct {
	Points int `json:"points"`
	// Distance is W1 from samples to as many of the points, and Floor that between two sets of samples.
	Distance    float64 `json:"distance"`
	Floor       float64 `json:"floor"`
	Evaluations int     `json:"evaluations"`
	Seed        uint64  `json:"seed"`
}

func (m *model) Evaluate(ctx context.Context, points cloud.Cloud, options models.EvaluateOptions) (none models.Evaluation, _ error) {
	points = points.Subset(mostCompared, diffusion.Stream(options.Seed, -1))
	sampler, err := m.NewSampler(models.Request{})
	if err != nil {
		return none, err
	}
	n := points.Len()
	samples, err := sampler.Sample(ctx, options.Seed, 2*n)
	if err != nil {
		return none, err
	}
	report := Report{Points: n, Evaluations: sampler.Evaluations, Seed: options.Seed}
	if report.Distance, err = transport.Wasserstein(ctx, samples.Slice(0, n), points, 1); err != nil {
		return none, err
	}
	report.Floor, err = transport.Wasserstein(ctx, samples.Slice(0, n), samples.Slice(n, 2*n), 1)
	return models.Evaluation{Report: report}, err
}

func (r Report) String() string {
	var lines models.Lines
	lines.Add("distance\t%.4g\tW1 from %d samples to %[2]d of the points, seed %d", r.Distance, r.Points, r.Seed)
	lines.Add("floor\t%.4g\tW1 between two sets of samples: what a perfect model would get", r.Floor)
	return lines.String()
}
