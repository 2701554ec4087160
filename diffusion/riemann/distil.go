package riemann

import (
	"errors"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// placesPerComponent is pointsPerComponent for a mixture of blurred points, which cannot close in on any of
	// them. It counts independent places, and no component is left on fewer than leastRows rows.
	placesPerComponent, leastRows = 5, 2
	// mostLayered is the most such components that get all their layers. More have one each, which is
	// quicker to run, and leave the tails to the network.
	mostLayered = 192
	// mostRepeated caps the share of the mass that stays close to repeated places. Held-out places are all new
	// and cannot set it, and they lose at most −ln(1 − 0.1) = 0.11 nats by it.
	mostRepeated = 0.1
	// leastDetailGain, in nats, is what the kernels must promise over a small mixture. Fitting their blend
	// to the held-out points flatters it by up to so much.
	leastDetailGain = 0.02
)

// distil fits a mixture to draws from a blend of the kernel estimates and the mixtures so far, if that blend
// is better than those alone. The network then learns from the same draws.
func (f *fitter) distil() (done bool, err error) {
	smooth, err := f.merge(f.doublings)
	if err != nil {
		return false, err
	}
	shares, logDensity := f.kernels.blendWith(smooth.heldOut)
	promise := stat.Mean(logDensity, nil)
	isClear := ClearlyAbove(logDensity, smooth.heldOut) && promise > smooth.merit()+leastDetailGain
	if !isClear && !f.isCramped(promise) {
		return false, nil
	}
	f.detailed, f.promise, f.smooth, f.smoothShare = true, promise, smooth.Mixture, shares[0]
	f.blurBy(f.kernels.times, floats.ScaleTo(shares[1:], 1/(1-shares[0]), shares[1:]))
	size := min(min(len(f.distinct), f.options.Groups)/placesPerComponent, mostComponents, f.options.Components) - 1
	body, err := f.fitBlurred(size)
	if err != nil || body.Mixture == nil {
		f.best = smooth
		return true, err
	}
	f.best, err = f.merge([]candidate{f.doublings[0], body})
	return true, err
}

// isCramped reports whether the best mixture is near the most components allowed, and behind the promise.
// That speaks for detail where the held-out points are too few to prove it.
func (f *fitter) isCramped(promise float64) bool {
	const leastSize, nearMost = 8, 5
	best := bestOf(f.doublings)
	return best.size() >= max(leastSize, f.most/nearMost) && promise > best.merit()+2*leastDetailGain
}

// blurBy has the source blur its points by the kernels. A place that has come up twice is likely to come up
// again, so its later rows take the narrowest blur that hides it.
func (f *fitter) blurBy(times cloud.Cloud, chances []float64) {
	b := blur{times: times, chances: chances, shares: f.shares, repeatTime: f.leastTime()}
	if repeats := f.points.Len() - len(f.distinct); repeats > 0 {
		b.repeatChance = min(1, mostRepeated*float64(f.points.Len())/float64(repeats))
		for row, first := range f.firsts {
			b.repeats = append(b.repeats, row != first)
		}
	}
	f.blurs = []blur{b}
}

// fitBlurred fits so many components, or as many as there is time for. It gives no mixture for fewer than 2.
func (f *fitter) fitBlurred(size int) (candidate, error) {
	if size < 2 {
		return candidate{}, nil
	}
	var body candidate
	// The earlier trials' costs say little of this one's, so it is begun whenever there is time left.
	_, err := f.pace.try(0, func() (err error) {
		body, err = f.anneal(blurredPlan(size))
		return err
	})
	if !errors.Is(err, errNoTime) {
		return body, err
	}
	// A trial that was given up has drawn numbers that a repeated fit will not.
	f.random = diffusion.Stream(f.options.Seed, -2)
	return f.anneal(hastyPlan(size))
}

// blurredPlan fits components to ever new blurred points.
func blurredPlan(size int) plan {
	if size <= mostLayered {
		return plan{size: size, start: 3 * size / 2, passes: 14, weights: [layers]float64{1, 1, 1}, batch: max(80*size, 2048), redraw: true}
	}
	return plan{size: size, start: 3 * size, passes: 24, weights: [layers]float64{1: 1}, batch: 60 * size, redraw: true}
}

// hastyPlan takes about a tenth of the time, and runs even when there is none.
func hastyPlan(size int) plan {
	return plan{size: size, start: 2 * size, passes: 6, weights: [layers]float64{1: 1}, batch: 30 * size, redraw: true}
}
