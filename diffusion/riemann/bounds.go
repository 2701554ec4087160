package riemann

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// boundStride is a noising path's step in λ. Longer steps add noise to the weights, which
// flatters the K-sample bound.
const boundStride = 0.05

// Bounds returns two lower bounds on each point's log-density under the generative SDE, from the
// same number of noising paths a point. A path's weight is
//
//	log w = log p₀(Y_T) − ∫(½‖a‖² + div a) ds − ∫⟨a, dB⟩.
//
// The CT-ELBO is the mean of log w, and the K-sample bound the log of the mean of w.
// With an exact score every w is the density itself. progress may be nil.
func (m Model) Bounds(ctx context.Context, points cloud.Cloud, paths int, seed uint64, progress func(stage string, done float64)) (elbo, kSample []float64, err error) {
	x, logJacobian := m.Chart.ToStandard(points)
	logWeights := make([]float64, x.Len()*paths)
	for from := 0; from < len(logWeights); from += batchSize {
		batch := logWeights[from:min(from+batchSize, len(logWeights))]
		starts := cloud.New(len(batch), x.Dim)
		for i := range batch {
			copy(starts.At(i), x.At((from+i)/paths))
		}
		err := m.weighPaths(ctx, batch, starts, diffusion.Streams(seed, from, len(batch)), func(done float64) {
			if progress != nil {
				progress("bounds", (float64(from)+done*float64(len(batch)))/float64(len(logWeights)))
			}
		})
		if err != nil {
			return nil, nil, err
		}
	}
	for i, shift := range logJacobian {
		own := logWeights[i*paths : (i+1)*paths]
		elbo = append(elbo, shift+stat.Mean(own, nil))
		kSample = append(kSample, shift+floats.LogSumExp(own)-math.Log(float64(paths)))
	}
	return elbo, kSample, nil
}

// weighPaths noises the points y in place, and adds each path's log w to logWeights.
//
// Over a step v of time h, ∫⟨a, dB⟩ is taken as ½⟨a, v⟩ at each end, less ½h·div a at the far one.
// This has the second-order term that the plain sum lacks. Its mean is exactly zero, by parts, when
// the far end's v is written as −h times the kernel's score.
func (m Model) weighPaths(ctx context.Context, logWeights []float64, y cloud.Cloud, streams []*rand.Rand, progress func(float64)) error {
	p, clock := m.process()
	steps := int(math.Ceil(clock.end / boundStride))
	stride := clock.end / float64(steps)
	score, divergence := cloud.New(y.Len(), y.Dim), make([]float64, y.Len())
	before, move := y.Clone(), make([]float64, y.Dim)
	for step := 0; step <= steps; step++ {
		progress(float64(step) / float64(steps))
		lambda := float64(step) * stride
		time, span := clock.time(lambda), clock.rate(lambda)*stride
		if step == 0 || step == steps {
			span /= 2
		}
		if err := errors.Join(ctx.Err(), m.scoreAt(score, divergence, y, time)); err != nil {
			return err
		}
		last, next := time-clock.time(lambda-stride), clock.time(lambda+stride)-time
		lasts := p.everywhere(last)
		for i, stream := range streams {
			a := score.At(i)
			logWeights[i] -= span * (floats.Dot(a, a)/2 + divergence[i])
			if step > 0 {
				p.kernelScore(move, y.At(i), before.At(i), lasts)
				logWeights[i] += last / 2 * (floats.Dot(a, move) + divergence[i])
			}
			if step == steps {
				logWeights[i] += p.LogPrior(y.At(i), p.priorDeviation())
				continue
			}
			p.step(move, y.At(i), next, stream)
			logWeights[i] -= floats.Dot(a, move) / 2
			copy(before.At(i), y.At(i))
			p.Exp(y.At(i), y.At(i), move)
		}
	}
	return nil
}
