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

	mostComponents = 384
	// mostSearchedSize ends the doubling of sizes. Several smaller fits together do better.
	mostSearchedSize = 100
	// mostCovariances caps the components in many dimensions, where each costs the square.
	mostCovariances = 1 << 16
	// mostFitted is the most points in one pass of a fit.
	mostFitted = 16384
	// worthwhile is the gain, in nats, for which a mixture may grow.
	worthwhile = 0.004
	// unseenOutliers is the number of training points imagined for a mixture's one broad component. It costs
	// an outlier four nats more than a whole point would, and keeps stray samples rarer than the data's own.
	unseenOutliers = 0.02
)

// A fitter chooses the mixture of one space.
type fitter struct {
	source
	scales
	ctx         context.Context
	options     FitOptions
	pace        *pace
	heldOut     cloud.Cloud
	random      *rand.Rand
	most        int
	seeksDetail bool
	// perComponent is the last trial's cost.
	perComponent time.Duration

	// doublings holds the mixtures of 1, 2, 4, … components, and patience the number more that may fail to gain.
	doublings []candidate
	patience  int
	kernels   *kernelEstimates

	best     candidate
	detailed bool
	// promise is the held-out points' mean log-density that the best mixture and a network might reach.
	promise float64
}

func newFitter(ctx context.Context, standard space.Space, training, heldOut cloud.Cloud, options FitOptions, pace *pace) (*fitter, error) {
	f := &fitter{ctx: ctx, options: options, pace: pace, heldOut: heldOut, random: diffusion.Stream(options.Seed, -1), patience: 2}
	err := f.proceed("measuring the points", 0)
	if err != nil {
		return nil, err
	}
	f.source, f.scales, err = newProcess(standard).newSource(training, f.random)
	f.seeksDetail = standard.Width() <= mostDetailedWidth
	f.options.Groups = cmp.Or(options.Groups, training.Len())
	f.options.Components = cmp.Or(options.Components, mostComponents)
	draws, affordable := min(len(f.distinct), f.options.Groups), mostCovariances/(standard.Width()*standard.Width())
	f.most = max(1, min(draws/pointsPerComponent, mostComponents, affordable, f.options.Components))
	return f, err
}

// proceed reports progress, and fails if the work should stop.
func (f *fitter) proceed(stage string, done float64) error {
	if f.options.Progress != nil {
		f.options.Progress(stage, done)
	}
	if err := f.ctx.Err(); err != nil {
		return err
	}
	return f.pace.check()
}

// A candidate is a mixture and its log-densities of the held-out points.
type candidate struct {
	*Mixture
	heldOut []float64
	// members are the mixtures that it blends, if it is a blend, in these shares.
	members []candidate
	shares  []float64
}

func (c candidate) merit() float64 { return stat.Mean(c.heldOut, nil) }
func (c candidate) size() int      { return len(c.components) }

func bestOf(candidates []candidate) candidate {
	return slices.MaxFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.merit(), b.merit()) })
}

// try fits a mixture, if there is time.
func (f *fitter) try(p plan) (c candidate, err error) {
	took, err := f.pace.try(time.Duration(p.size)*f.perComponent, func() error {
		c, err = f.anneal(p)
		return err
	})
	f.perComponent = took / time.Duration(p.size)
	return c, err
}

// grow tries a size, if it is the next, while mixtures get better. Small ones are cheap and often miss, so those
// get a second chance. The kernel estimates follow the first.
func (f *fitter) grow(size int) error {
	const small = 16
	if size != 1<<len(f.doublings) || size > 1 && (f.patience <= 0 || size >= f.most) {
		return nil
	}
	next, err := f.try(f.sharpPlan(size))
	if err != nil {
		return err
	}
	switch {
	case size == 1 || next.merit() > bestOf(f.doublings).merit()+worthwhile:
		f.patience = 2
	case size > small:
		f.patience = 0
	default:
		f.patience--
	}
	if f.kernels != nil && size >= small && f.isOutrun(next) {
		f.patience = 0
	}
	f.doublings = append(f.doublings, next)
	if size == 1 && f.seeksDetail {
		_, err = f.pace.try(0, func() error {
			f.kernels, err = f.estimateByKernels()
			return err
		})
	}
	return err
}

// isOutrun reports whether the kernels would stay ahead, were each doubling that is left to gain as much as
// this one did. The time is then better spent on them.
func (f *fitter) isOutrun(next candidate) bool {
	_, logDensity := f.kernels.blendWith(next.heldOut)
	gain := max(0, next.merit()-bestOf(f.doublings).merit())
	left := math.Floor(math.Log2(mostSearchedSize / float64(max(next.size(), 1))))
	return ClearlyAbove(logDensity, next.heldOut) && stat.Mean(logDensity, nil) > next.merit()+left*gain+leastDetailGain
}

// finish chooses between a mixture of the points themselves, and one of the points blurred.
func (f *fitter) finish() (err error) {
	if f.kernels != nil {
		done, err := f.distil()
		if done || err != nil {
			return err
		}
	}
	f.best, err = f.ensemble()
	f.promise = f.best.merit()
	return err
}

// ensemble blends the single component, which covers for outliers, the best mixture, and fresh fits
// of that size while they help. Fits that settle in different optima err in different ways.
func (f *fitter) ensemble() (candidate, error) {
	best := bestOf(f.doublings)
	if best.size() == 1 {
		return f.merge([]candidate{best})
	}
	members := []candidate{f.doublings[0], best}
	all, err := f.merge(members)
	for err == nil && all.size()+best.size() <= f.most {
		member, err := f.try(f.sharpPlan(best.size()))
		if errors.Is(err, errNoTime) {
			break
		} else if err != nil {
			return all, err
		}
		members = append(members, member)
		more, err := f.merge(members)
		if err != nil || more.merit() < all.merit()+worthwhile {
			return all, err
		}
		all = more
	}
	return all, err
}

// merge is the blend of the members, the single component first, that best explains the held-out points.
func (f *fitter) merge(members []candidate) (candidate, error) {
	logDensities := make([][]float64, len(members))
	for j, member := range members {
		logDensities[j] = member.heldOut
	}
	imagined := slices.Repeat([]float64{1}, len(members))
	imagined[0] = unseenOutliers * float64(f.heldOut.Len()) / float64(f.points.Len())
	shares, logDensity := blend(logDensities, imagined)
	var components []Component
	for j, member := range members {
		components = append(components, weighted(member.components, shares[j])...)
	}
	mixture, err := NewMixture(f.Space, components)
	return candidate{mixture, logDensity, members, shares}, err
}

// weighted returns the components with their weights multiplied.
func weighted(components []Component, by float64) []Component {
	components = slices.Clone(components)
	for k := range components {
		floats.Scale(by, components[k].Weights[:])
	}
	return components
}

// sharpPlan fits heavy-tailed components to one draw of the points.
func (f *fitter) sharpPlan(size int) plan {
	p := plan{size: size, start: 5 * size / 2, passes: 28, weights: [layers]float64{1, 1, 1}}
	p.batch = min(f.points.Len(), mostFitted)
	if size == 1 {
		p.passes = 8 // It has no poor optimum to escape.
	}
	return p
}
