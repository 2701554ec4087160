package riemann

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// Tolerance is the usual bound on one step's error in a likelihood: in nats, and in place as a
// share of the noise's spread.
const Tolerance = 1e-3

const (
	// batchSize is the number of points that go to the field at once.
	batchSize = 1024
	// longestStride, in λ, keeps a step from passing over a scale at which the field changes.
	longestStride = 1.5
	mostSteps     = 2000
)

// A pair is a Runge–Kutta method with an estimate of its error, which grows as the stride to the
// power order. Its last stage is the next step's first.
type pair struct {
	order   float64
	times   []float64
	weights [][]float64
	errors  []float64
}

var (
	dormandPrince = pair{
		order: 5,
		times: []float64{0, 1. / 5, 3. / 10, 4. / 5, 8. / 9, 1, 1},
		weights: [][]float64{
			{}, {1. / 5}, {3. / 40, 9. / 40}, {44. / 45, -56. / 15, 32. / 9},
			{19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
			{9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
			{35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
		},
		errors: []float64{71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40},
	}
	bogackiShampine = pair{
		order:   3,
		times:   []float64{0, 1. / 2, 3. / 4, 1},
		weights: [][]float64{{}, {1. / 2}, {0, 3. / 4}, {2. / 9, 1. / 3, 4. / 9}},
		errors:  []float64{-5. / 72, 1. / 12, 1. / 9, -1. / 8},
	}
)

// LogLikelihood is the model's exact log-density at each point, against the volume of the chart's
// space. It follows dx/ds = −a/2 to the prior and integrates that velocity's divergence, with steps
// sized for each point alone to keep their error under tolerance. progress may be nil.
func (m Model) LogLikelihood(ctx context.Context, points cloud.Cloud, tolerance float64, progress func(stage string, done float64)) ([]float64, error) {
	x, logDensity := m.Chart.ToStandard(points)
	f := m.flow(tolerance).anchored()
	for from := 0; from < x.Len(); from += batchSize {
		if progress != nil {
			progress("likelihoods", float64(from)/float64(x.Len()))
		}
		paths := make([]*flowPath, min(batchSize, x.Len()-from))
		for i := range paths {
			paths[i] = newFlowPath(x.At(from + i))
		}
		if err := f.follow(ctx, paths); err != nil {
			return nil, err
		}
		for i, path := range paths {
			logDensity[from+i] += f.logDensity(path)
		}
		f.addAnchor(logDensity[from:], x.Slice(from, from+len(paths)), paths)
	}
	return logDensity, nil
}

type flow struct {
	Model
	process   process
	clock     clock
	method    pair
	tolerance float64
	// until is the λ at which paths stop.
	until float64
	// anchor, if set, is the mixture in the field, and correction the rest of the field or nil.
	anchor     *Mixture
	correction Field
}

func (m Model) flow(tolerance float64) flow {
	p, clock := m.process()
	return flow{Model: m, process: p, clock: clock, method: dormandPrince, tolerance: tolerance, until: clock.end}
}

// logDensity is that of the start of a path that has reached the prior.
func (f flow) logDensity(path *flowPath) float64 {
	return f.process.LogPrior(path.place(), f.process.priorDeviation()) + path.gain()
}

// A flowPath's state is a point and then the integral of the divergence so far.
type flowPath struct {
	state, trial   []float64
	slopes         cloud.Cloud
	lambda, stride float64
}

func newFlowPath(x []float64) *flowPath {
	return &flowPath{state: append(slices.Clone(x), 0), trial: make([]float64, len(x)+1), slopes: cloud.New(len(dormandPrince.times), len(x)+1), stride: 0.5}
}

func (p *flowPath) place() []float64 { return p.state[:len(p.state)-1] }
func (p *flowPath) gain() float64    { return p.state[len(p.state)-1] }

func (f flow) follow(ctx context.Context, paths []*flowPath) error {
	// Paths that have come some way know their first slope.
	if len(paths) > 0 && paths[0].lambda == 0 {
		if err := f.evaluate(paths, 0); err != nil {
			return err
		}
	}
	active := slices.Clone(paths)
	for step := 0; len(active) > 0; step++ {
		if step == mostSteps {
			return errors.New("the likelihood's integral does not converge; the model's score is too rough, so train it again")
		}
		for _, path := range active {
			path.stride = min(path.stride, f.until-path.lambda)
		}
		for stage := 1; stage < len(f.method.times); stage++ {
			if err := errors.Join(ctx.Err(), f.evaluate(active, stage)); err != nil {
				return err
			}
		}
		active = slices.DeleteFunc(active, f.conclude)
	}
	return nil
}

// evaluate fills one stage's slopes in λ, for every path.
func (f flow) evaluate(paths []*flowPath, stage int) error {
	n, width := len(paths), f.process.Width()
	x, score := cloud.New(n, width), cloud.New(n, width)
	times, divergence := make([]float64, n), make([]float64, n)
	for i, path := range paths {
		copy(path.trial, path.state)
		for j, weight := range f.method.weights[stage] {
			floats.AddScaled(path.trial, weight*path.stride, path.slopes.At(j))
		}
		f.process.Project(x.At(i), path.trial[:width])
		times[i] = f.clock.time(path.lambda + f.method.times[stage]*path.stride)
	}
	if err := f.slopes(score, divergence, x, times); err != nil {
		return err
	}
	for i, path := range paths {
		slope := path.slopes.At(stage)
		copy(slope, score.At(i))
		slope[width] = divergence[i]
		floats.Scale(-(times[i]+f.Finest)/2, slope)
	}
	return nil
}

// conclude accepts or refuses a path's step, sizes its next, and reports whether it has arrived.
func (f flow) conclude(path *flowPath) (arrived bool) {
	width := f.process.Width()
	miss := make([]float64, width+1)
	for j, weight := range f.method.errors {
		floats.AddScaled(miss, weight*path.stride, path.slopes.At(j))
	}
	spread := min(1, math.Sqrt(f.clock.rate(path.lambda)))
	// Far from all the data a point's speed and its log-density are huge, and errors count relative to them.
	far := max(1, floats.Norm(path.slopes.At(0)[:width], 2)/(10*spread))
	slack, longest := f.leeway(path)
	excess := max(floats.Norm(miss[:width], 2)/(spread*far*slack), math.Abs(miss[width])/(far*far)) / f.tolerance
	if excess <= 1 {
		copy(path.state, path.trial)
		f.process.Project(path.place(), path.place())
		copy(path.slopes.At(0), path.slopes.At(len(f.method.times)-1))
		path.lambda += path.stride
	}
	path.stride = min(path.stride*min(3, max(0.2, 0.8*math.Pow(excess, -1/f.method.order))), longest)
	return f.until-path.lambda < 1e-12
}
