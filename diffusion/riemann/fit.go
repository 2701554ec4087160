package riemann

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// mostRows is the most training points that a fit, and so its network, learns from.
	mostRows = 1 << 18
	// mostJudges is the most held-out points that it scores.
	mostJudges = 4096
	// mostDetailedFactors is the most factors of a product in which each is searched for detail.
	mostDetailedFactors = 4
)

// FitOptions are the settings of Fit. The zero value is usable.
type FitOptions struct {
	Seed uint64
	// Components, if positive, lowers the cap on the size of the joint mixture, and of each factor's.
	Components int
	// Groups, if positive, is the number of independent draws among the training points, such as tracks.
	Groups int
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
	// DetailedFactors lists the factors of a product that hold such detail, if the whole does not.
	DetailedFactors []DetailedFactor
	// Finest is the variance of the finest detail to learn.
	Finest float64
	// Spread is the root mean square chord from the training points to their mean, or 0 if it is not known.
	Spread float64
	// Trials is the number of estimates that were tried, and CutShort says that more might have been.
	Trials   int
	CutShort bool

	source  source
	heldOut cloud.Cloud
	// fitters holds that of the joint mixture, which has jointShare, and then those of the factors in use.
	fitters    []*fitter
	jointShare float64
}

// A DetailedFactor is a factor of a product, and the variance of its finest detail.
type DetailedFactor struct {
	space.Part
	Finest float64
}

// Fit fits a mixture to training points of a standard space, with at most one component for 20 of them,
// or for 5 if it is fitted to them blurred.
// A product's factors are also fitted apart, and the product of their mixtures joins in if it helps.
// The held-out points make every choice. Without a Time, the seed fixes the result.
func Fit(ctx context.Context, standard space.Space, training, heldOut cloud.Cloud, options FitOptions) (*Fitted, error) {
	if heldOut.Len() < 2 {
		return nil, errors.New("a fit needs at least 2 held-out points")
	}
	pace := &pace{began: time.Now(), time: options.Time, most: options.Trials}
	training, heldOut = someOf(training, mostRows, options.Seed), someOf(heldOut, mostJudges, options.Seed)
	joint, err := newFitter(ctx, standard, training, heldOut, options, pace)
	if err != nil {
		return nil, err
	}
	factors, err := joint.fitWithFactors(training)
	if err != nil {
		return nil, err
	}
	fitted := &Fitted{Mixture: joint.best.Mixture, Detailed: joint.detailed, source: joint.source, heldOut: heldOut}
	fitted.fitters, fitted.jointShare = []*fitter{joint}, 1
	if len(factors) > 0 {
		if err := fitted.include(joint, factors); err != nil {
			return nil, err
		}
	}
	fitted.Finest, fitted.Trials, fitted.CutShort = fitted.Mixture.Finest(), pace.trials, pace.cutShort
	fitted.Spread = spreadOf(joint.unrollAll(someOf(training, scaleProbes, options.Seed), nil))
	for _, b := range fitted.source.blurs {
		if b.times.Dim == len(kernelWidths) {
			fitted.Finest = min(fitted.Finest, b.finest())
		}
	}
	return fitted, nil
}

func spreadOf(points cloud.Cloud) float64 {
	mean, sum := points.Mean(), 0.0
	for i := range points.Len() {
		sum += kernel.SquaredDistance(points.At(i), mean)
	}
	return math.Sqrt(sum / float64(points.Len()))
}

func someOf(points cloud.Cloud, most int, seed uint64) cloud.Cloud {
	if points.Len() <= most {
		return points
	}
	// One from each of so many equal runs, which takes no longer for more points.
	random, rows := diffusion.Stream(seed, -3), make([]int, most)
	for i := range rows {
		from, to := i*points.Len()/most, (i+1)*points.Len()/most
		rows[i] = from + random.IntN(to-from)
	}
	return points.Pick(rows)
}

// forFactors returns a fitter for each factor of a product, or none if they cannot be fitted apart.
func (f *fitter) forFactors(training cloud.Cloud) (factors []*fitter, err error) {
	parts, options := f.Parts(), f.options
	// Together they may have twice the usual number.
	options.Components = min(2*mostComponents/len(parts), options.Components)
	if options.Components < 2 {
		return nil, nil
	}
	for _, part := range parts {
		own, heldOut := columns(training, part.From, part.To), columns(f.heldOut, part.From, part.To)
		options.Seed++
		factor, err := newFitter(f.ctx, part.Alone(), own, heldOut, options, f.pace)
		if errors.Is(err, errFewPoints) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		factor.seeksDetail = factor.seeksDetail && len(parts) <= mostDetailedFactors
		factors = append(factors, factor)
	}
	return factors, nil
}

// fitWithFactors fits the whole, and returns the factors of a product if all of those were fitted too.
// They take turns, so that all have come equally far if time runs out.
func (f *fitter) fitWithFactors(training cloud.Cloud) (factors []*fitter, err error) {
	if err := f.grow(1); isFailure(err) {
		return nil, err
	}
	if len(f.Parts()) > 1 {
		_, err := f.pace.try(0, func() error {
			factors, err = f.forFactors(training)
			return err
		})
		if isFailure(err) {
			return nil, err
		}
	}
	// The factors go first, as they are cheaper.
	all := append(slices.Clone(factors), f)
	for size := 1; size < mostSearchedSize; size *= 2 {
		for _, each := range all {
			if err := each.grow(size); isFailure(err) {
				return nil, err
			}
		}
	}
	if len(factors) > 0 && len(factors[len(factors)-1].doublings) == 0 {
		return nil, f.finish()
	}
	for _, each := range all {
		if err := each.finish(); err != nil {
			return nil, err
		}
	}
	return factors, nil
}

// include blends the product of the factors' mixtures with the joint one, if it adds to that.
// The network learns the factors' detail if they promise more apart.
func (f *Fitted) include(joint *fitter, factors []*fitter) (err error) {
	apart, promise := make([]float64, f.heldOut.Len()), 0.0
	for _, factor := range factors {
		floats.Add(apart, factor.best.heldOut)
		promise += factor.promise
	}
	if promise > joint.promise {
		f.blurApart(joint.Parts(), factors)
	}
	shares, logDensity := blend([][]float64{joint.best.heldOut, apart}, []float64{1, 1})
	if stat.Mean(logDensity, nil) < joint.best.merit()+worthwhile {
		return nil
	}
	var mixtures [][]Component
	for _, factor := range factors {
		mixtures = append(mixtures, factor.best.components)
	}
	f.fitters, f.jointShare = append(f.fitters, factors...), shares[0]
	f.Mixture, err = NewMixture(joint.Space, withFactors(weighted(joint.best.components, shares[0]), mixtures))
	return err
}

// withFactors appends each factor's components to the joint ones.
func withFactors(components []Component, factors [][]Component) []Component {
	for number, own := range factors {
		for _, c := range own {
			c.Factor = number + 1
			components = append(components, c)
		}
	}
	return components
}

func (f *Fitted) blurApart(parts []space.Part, factors []*fitter) {
	f.Detailed, f.source.blurs, f.source.smooth, f.source.smoothShare = false, nil, nil, 0
	firstBlock := 0
	for number, factor := range factors {
		own := factor.blurs[0]
		own.firstBlock, firstBlock = firstBlock, firstBlock+len(factor.blocks)
		f.source.blurs = append(f.source.blurs, own)
		if factor.detailed {
			f.DetailedFactors = append(f.DetailedFactors, DetailedFactor{parts[number], own.finest()})
		}
	}
}

// ClearlyAbove reports whether a's mean exceeds b's by more than the standard error of their differences.
func ClearlyAbove(a, b []float64) bool {
	gain, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(a)), a, b), nil)
	return gain > deviation/math.Sqrt(float64(len(a)))
}
