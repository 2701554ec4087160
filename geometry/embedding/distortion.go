package embedding

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/metric"
)

const (
	// Up to exactNodes, the distortion is measured on every pair.
	exactNodes = 5000
	// Beyond that it is measured from sampledSources random nodes, each to at most sampledTargets others.
	sampledSources, sampledTargets = 256, 20_000
)

// measure sets the distortion, from the points as they are returned and the space's own distance.
func (r *Result) measure(ctx context.Context, m metric.Metric, random *rand.Rand, progress func(float64)) error {
	n, sources, step := m.Len(), span(0, m.Len()), 1
	r.Sampled = n > exactNodes
	// A source meets every step-th of the shuffled nodes.
	order := random.Perm(n)
	if r.Sampled {
		sources, step = random.Perm(n)[:sampledSources], (n+sampledTargets-1)/sampledTargets
	}
	sums, counts := make([]float64, len(sources)), make([]float64, len(sources))
	err := eachRow(ctx, m, sources, progress, func(k int, distances []float64) {
		from := r.Points.At(sources[k])
		for at := k % step; at < n; at += step {
			if j := order[at]; distances[j] > 0 && (r.Sampled || j < k) {
				sums[k] += math.Abs(r.Manifold.Distance(from, r.Points.At(j))/distances[j] - 1)
				counts[k]++
			}
		}
	})
	if err != nil {
		return err
	}
	r.Pairs, r.Distortion = int(floats.Sum(counts)), floats.Sum(sums)/floats.Sum(counts)
	if !(r.Distortion < math.Inf(1)) {
		return errors.New("the embedding is not finite; look for extreme distances, or leave the curvatures to be fitted")
	}
	if r.Sampled {
		// The pairs of one source err together, so the sources are the sample.
		floats.AddScaled(sums, -r.Distortion, counts)
		r.StandardError = new(stat.StdDev(sums, nil) / stat.Mean(counts, nil) / math.Sqrt(sampledSources))
	}
	return nil
}
