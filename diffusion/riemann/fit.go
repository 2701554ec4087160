package riemann

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

const (
	// pointsPerComponent keeps a mixture a summary of its points, and no kernel density.
	pointsPerComponent = 20
	// mostDetailedWidth is the most coordinates in which points lie close enough to show more
	// detail than a mixture holds.
	mostDetailedWidth = 4

	mostComponents, mostBlurredComponents = 384, 256
	// mostCovariances caps the components in many dimensions, where each costs the square.
	mostCovariances = 1 << 16
	// mostFitted is the most points in one pass of a fit.
	mostFitted = 16384
	// worthwhile is the gain, in nats, for which a mixture may grow.
	worthwhile = 0.004
)

// FitOptions are the settings of Fit. The zero value is usable.
type FitOptions struct {
	Seed uint64
	// Components, if positive, lowers the cap on the mixture's size.
	Components int
	// Time, if positive, has the fit try no mixture after the first that it expects to end later.
	// One that proves a fifth later still is given up.
	Time time.Duration
	// Trials, if positive, stands in for Time: with the Trials of an earlier fit, that fit is repeated.
	Trials   int
	Progress func(stage string, done float64)
}

// Fitted is a mixture fitted to some points, and the examples from which to learn what it misses.
type Fitted struct {
	Mixture *Mixture
	// Detailed says that the points hold finer detail than the mixture can. Training then sees
	// each point blurred to the distance of a near neighbour, so it cannot learn them by heart.
	Detailed bool
	// Finest is the variance of the finest detail to learn.
	Finest float64
	// Trials is the number of mixtures that were tried, and Hurried says that more might have been.
	Trials  int
	Hurried bool

	source  source
	heldOut cloud.Cloud
}

// Fit fits a mixture to training points of a standard space, with at most one component for
// 20 of them. The held-out points choose its size. Without a Time, the seed fixes the result.
func Fit(ctx context.Context, standard space.Space, training, heldOut cloud.Cloud, options FitOptions) (*Fitted, error) {
	if heldOut.Len() < 2 {
		return nil, errors.New("a fit needs at least 2 held-out points")
	}
	pace := pace{began: time.Now(), time: options.Time, most: options.Trials}
	source, err := newProcess(standard).newSource(training)
	if err != nil {
		return nil, err
	}
	f := fitter{source: source, pace: pace, ctx: ctx, heldOut: heldOut, seed: options.Seed, random: diffusion.Stream(options.Seed, -1), progress: options.Progress}
	f.most = max(1, min(training.Len()/pointsPerComponent, mostComponents, mostCovariances/(standard.Width()*standard.Width())))
	if options.Components > 0 {
		f.most = min(f.most, options.Components)
	}
	fitted, err := f.fit()
	if err != nil {
		return nil, err
	}
	fitted.source, fitted.heldOut, fitted.Finest = f.source, heldOut, fitted.Mixture.Finest()
	fitted.Trials, fitted.Hurried = f.pace.trials, f.pace.hurried
	if fitted.Detailed {
		fitted.Finest = min(fitted.Finest, f.grain)
	}
	return fitted, nil
}

type fitter struct {
	source
	ctx      context.Context
	heldOut  cloud.Cloud
	seed     uint64
	random   *rand.Rand
	progress func(stage string, done float64)
	most     int
	pace     pace
}

// A candidate is a mixture and its log-densities of the held-out points.
type candidate struct {
	*Mixture
	heldOut []float64
}

func (c candidate) merit() float64 { return stat.Mean(c.heldOut, nil) }
func (c candidate) size() int      { return len(c.components) }

func (f *fitter) judge(m *Mixture, err error) (candidate, error) {
	if err != nil {
		return candidate{}, err
	}
	return candidate{m, m.LogDensity(f.heldOut)}, nil
}

func (f *fitter) fit() (*Fitted, error) {
	ladder, err := f.climb()
	if err != nil {
		return nil, err
	}
	if f.Width() <= mostDetailedWidth {
		all, err := f.merge(ladder)
		if err != nil {
			return nil, err
		}
		blurred, logDensity, err := f.blurred(f.ctx, f.heldOut, all.heldOut)
		if err != nil {
			return nil, err
		}
		if ClearlyAbove(logDensity, all.heldOut) {
			f.source = blurred
			mixture, err := f.fitBlurred(ladder)
			return &Fitted{Mixture: mixture, Detailed: true}, err
		}
	}
	best, err := f.committee(ladder)
	return &Fitted{Mixture: best.Mixture}, err
}

// ClearlyAbove reports whether a's mean exceeds b's by more than the standard error of their differences.
func ClearlyAbove(a, b []float64) bool {
	gain, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(a)), a, b), nil)
	return gain > deviation/math.Sqrt(float64(len(a)))
}

// climb fits mixtures of 1, 2, 4, … components while they get better. Small ones are cheap and
// often miss, so those get a second chance.
func (f *fitter) climb() (ladder []candidate, err error) {
	best, patience := math.Inf(-1), 2
	for size := 1; size == 1 || patience > 0 && size < min(f.most, 100) && f.pace.allows(size); size *= 2 {
		rung, err := f.judge(f.fitSize(size))
		if errors.Is(err, errOverdue) {
			break
		} else if err != nil {
			return nil, err
		}
		if ladder = append(ladder, rung); rung.merit() > best+worthwhile {
			best, patience = rung.merit(), 2
		} else if patience--; size > 16 {
			break
		}
	}
	return ladder, nil
}

// committee blends the ladder's single component, which covers for outliers, its best mixture,
// and fresh fits of that size while they help. Fits that settle in different optima err in different ways.
func (f *fitter) committee(ladder []candidate) (candidate, error) {
	best := slices.MaxFunc(ladder, func(a, b candidate) int { return cmp.Compare(a.merit(), b.merit()) })
	if best.size() == 1 {
		return best, nil
	}
	members := []candidate{ladder[0], best}
	all, err := f.merge(members)
	for err == nil && all.size()+best.size() <= f.most && f.pace.allows(best.size()) {
		var member, more candidate
		if member, err = f.judge(f.fitSize(best.size())); errors.Is(err, errOverdue) {
			return all, nil
		} else if err != nil {
			break
		}
		if more, err = f.merge(append(members, member)); err != nil || more.merit() < all.merit()+worthwhile {
			break
		}
		members, all = append(members, member), more
	}
	return all, err
}

// merge is the blend of the members that best explains the held-out points.
func (f *fitter) merge(members []candidate) (candidate, error) {
	logDensities := make([][]float64, len(members))
	for j, member := range members {
		logDensities[j] = member.heldOut
	}
	shares, logDensity := blend(logDensities)
	var components []Component
	for j, member := range members {
		for _, c := range member.components {
			floats.Scale(shares[j], c.Weights[:])
			components = append(components, c)
		}
	}
	mixture, err := NewMixture(f.Space, components)
	return candidate{mixture, logDensity}, err
}

// fitSize fits heavy-tailed components to the points themselves.
func (f *fitter) fitSize(size int) (*Mixture, error) {
	defer f.pace.record(size, time.Now())
	points, passes := f.draw(min(f.points.Len(), mostFitted), f.random), 28
	if size == 1 {
		passes = 8 // It has no poor optimum to escape.
	}
	return f.anneal(plan{size: size, start: 5 * size / 2, passes: passes, weights: [layers]float64{1, 1, 1}, lesson: func() cloud.Cloud { return points }})
}

// fitBlurred fits as many components as are allowed, or else fewer than the ladder had time for.
func (f *fitter) fitBlurred(ladder []candidate) (*Mixture, error) {
	size := min(f.most-1, mostBlurredComponents)
	if size < 2 || f.pace.allows(size) {
		if mixture, err := f.fitBlurredSize(ladder[0], size); !errors.Is(err, errOverdue) {
			return mixture, err
		}
	}
	// A trial that was given up has drawn numbers that a repeated fit will not.
	f.random = diffusion.Stream(f.seed, -2)
	return f.fitBlurredSize(ladder[0], ladder[len(ladder)-1].size()/2)
}

// fitBlurredSize fits components to ever new blurred points. They have one layer each, which is
// quicker to run: the network will add the detail.
func (f *fitter) fitBlurredSize(background candidate, size int) (*Mixture, error) {
	if size < 2 {
		return background.Mixture, nil
	}
	defer f.pace.record(size, time.Now())
	lesson := func() cloud.Cloud { return f.draw(min(100*size, mostFitted), f.random) }
	body, err := f.judge(f.anneal(plan{size: size, start: 4 * size, passes: 50, weights: [layers]float64{1: 1}, lesson: lesson}))
	if err != nil {
		return nil, err
	}
	all, err := f.merge([]candidate{background, body})
	return all.Mixture, err
}
