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
	// Distance is W1 from samples to as many of the points. Floor is W1 from as many other points to those,
	// but at most Distance: samples that lie nearer do so by chance, or by huddling in the middle.
	Distance    float64 `json:"distance"`
	Floor       float64 `json:"floor"`
	Evaluations int     `json:"evaluations"`
	Seed        uint64  `json:"seed"`
}

func (m *model) Evaluate(ctx context.Context, points cloud.Cloud, options models.EvaluateOptions) (none models.Evaluation, _ error) {
	points = points.Subset(2*mostCompared, diffusion.Stream(options.Seed, -1))
	sampler, err := m.NewSampler(models.Request{})
	if err != nil {
		return none, err
	}
	n := max(points.Len()/2, 1)
	half, others := points.Head(n), points.Slice(points.Len()-n, points.Len())
	samples, err := sampler.Sample(ctx, options.Seed, n)
	if err != nil {
		return none, err
	}
	distance, err := transport.Wasserstein(ctx, samples, half, 1)
	if err != nil {
		return none, err
	}
	floor, err := transport.Wasserstein(ctx, others, half, 1)
	report := Report{Points: n, Distance: distance, Floor: min(floor, distance), Evaluations: sampler.Evaluations, Seed: options.Seed}
	return models.Evaluation{Report: report}, err
}

func (r Report) String() string {
	var lines models.Lines
	lines.Add("distance\t%.4g\tW1 from %d samples to %[2]d of the points, seed %d; it sees only wide columns",
		r.Distance, r.Points, r.Seed)
	lines.Add("floor\t%.4g\tthe same from %d other points, or the distance if that is less", r.Floor, r.Points)
	return lines.String()
}
