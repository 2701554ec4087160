package latent

import (
	"context"
	"math"
	"math/rand/v2"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/parallel"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
)

// rowBounds holds, for each row of data, what draws z from its posterior q tell of its likelihood
// under the plain prior p. With weights w = p(x | z)·p(z)/q(z):
type rowBounds struct {
	// LogLikelihood is log mean w, ELBO is mean log w, and KL is mean log(q/p), in nats.
	LogLikelihood, ELBO, KL []float64
	// Drawn is one of the draws, and Resampled is one picked with a chance in proportion to w.
	// The prior's gain at the first turns the ELBO into that of the diffusion prior; at the second, by
	// Jensen's inequality, it turns LogLikelihood into a lower bound under that prior.
	Drawn, Resampled cloud.Cloud
}

// bound takes the given number of draws for each row, as the likelihood sees it.
// The posterior must have a density. progress may be nil.
func (m *model) bound(
	ctx context.Context, data cloud.Cloud, draws int, seed uint64, progress func(stage string, done float64),
) (*rowBounds, error) {
	data = m.design.Observed(data, diffusion.Stream(seed, -1))
	posteriors, err := m.Encode(data)
	if err != nil {
		return nil, err
	}
	n, width := data.Len(), posteriors.Centres.Dim
	b := &rowBounds{make([]float64, n), make([]float64, n), make([]float64, n), cloud.New(n, width), cloud.New(n, width)}
	failures := make([]error, parallel.Workers())
	var finished atomic.Int64
	err = parallel.For(ctx, n, 1, func(worker, i, _ int) {
		if failures[worker] == nil {
			failures[worker] = m.boundRow(b, i, data.At(i), posteriors, draws, diffusion.Stream(seed, i))
		}
		if progress != nil {
			progress("importance sampling", float64(finished.Add(1))/float64(n))
		}
	})
	for _, failure := range append([]error{err}, failures...) {
		if failure != nil {
			return nil, failure
		}
	}
	return b, models.CheckFinite(cloud.Cloud{Coords: b.ELBO})
}

func (m *model) boundRow(b *rowBounds, i int, x []float64, posteriors models.Posteriors, draws int, random *rand.Rand) error {
	posterior := m.design.Posterior(posteriors.Centres.At(i), posteriors.Spreads.At(i))
	points, logRatios := cloud.New(draws, posteriors.Centres.Dim), make([]float64, draws)
	for k := range draws {
		logRatios[k] = posterior(points.At(k), random)
	}
	floats.Sub(logRatios, m.design.LogPrior(points))
	logWeights := make([]float64, 0, draws)
	for from := 0; from < draws; from += onnx.BlockRows {
		values, err := m.logLikelihoods(x, points.Slice(from, min(from+onnx.BlockRows, draws)))
		if err != nil {
			return err
		}
		logWeights = append(logWeights, values...)
	}
	floats.Sub(logWeights, logRatios)
	b.LogLikelihood[i] = floats.LogSumExp(logWeights) - math.Log(float64(draws))
	b.ELBO[i], b.KL[i] = stat.Mean(logWeights, nil), stat.Mean(logRatios, nil)
	// Gumbel noise makes the largest a fair pick.
	for k := range logWeights {
		logWeights[k] -= math.Log(random.ExpFloat64())
	}
	copy(b.Drawn.At(i), points.At(0))
	copy(b.Resampled.At(i), points.At(floats.MaxIdx(logWeights)))
	return nil
}
