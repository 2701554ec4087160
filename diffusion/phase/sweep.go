package phase

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/transport"
	"github.com/tubular/tubular/internal/parallel"
)

const floorSamples, errorBatches = 8, 25

// ShownSamples is the number of samples that a late start of images keeps.
const ShownSamples = 16

// spreadMultiples are the noise levels, in the data's widest spreads, at which a brief analysis starts late.
var spreadMultiples = []float64{1.0 / 64, 1.0 / 16, 1.0 / 8, 1.0 / 4, 1.0 / 2, 1, 2, 4}

// Distance holds the Wasserstein distances between two samples. The paper's tables list W2².
type Distance struct {
	W1 float64 `json:"w1"`
	W2 float64 `json:"w2"`
}

// A Run is one late start, and how far its samples end from the data.
type Run struct {
	Level
	Distance
	// Error is the standard error of W1, and never less than the floor's.
	Error float64 `json:"w1_error"`
	// Samples holds the first ShownSamples, in model units, where they are images.
	Samples cloud.Cloud `json:"-"`
	// Batches holds W1 on each of some independent small batches. Batch k has the same random
	// numbers in every run.
	Batches []float64 `json:"-"`
}

// A Sweep holds the late starts from one law, by rising step, and the transitions in their W1,
// in the order in which a sampler meets them.
type Sweep struct {
	Start       Start        `json:"start"`
	Runs        []Run        `json:"runs"`
	Transitions []Transition `json:"transitions"`
}

// A Row is a column of the paper's tables: the distance from each start, at the step where the
// forward process has Share of its particles outside the tube. A share of 1 stands for the whole
// chain. A share that is never reached has no row.
type Row struct {
	Share float64 `json:"share"`
	Level
	Distances map[Start]Distance `json:"distances"`
}

func (s *study) measureSweeps(result *Result) error {
	result.Table = s.emptyTable(result.Tubes)
	pairs := s.drawPairs()
	if err := s.measureFloor(result, pairs); err != nil {
		return err
	}
	return s.startAllLate(result, pairs[0].reference, nil)
}

// startAllLate adds the sweeps to a result that has its table and floor. onRun may be nil.
func (s *study) startAllLate(result *Result, reference cloud.Cloud, onRun func(Run)) error {
	steps := s.sweepSteps(result.Table)
	runs := make([]Run, len(s.Starts)*len(steps))
	err := s.forEach("starting late", len(runs), func(ctx context.Context, k int) (err error) {
		// The longest runs go first.
		k = len(runs) - 1 - k
		runs[k], err = s.startLate(ctx, s.Starts[k/len(steps)], steps[k%len(steps)], reference)
		if err == nil && onRun != nil {
			onRun(runs[k])
		}
		return err
	})
	if err != nil {
		return err
	}
	s.concludeSweeps(result, steps, runs)
	return nil
}

// concludeSweeps takes the runs of each start in turn, one for each of the steps.
func (s *study) concludeSweeps(result *Result, steps []int, runs []Run) {
	for k := range runs {
		runs[k].Error = max(runs[k].Error, result.FloorSpread.W1)
	}
	for k, start := range s.Starts {
		sweep := Sweep{Start: start, Runs: runs[k*len(steps) : (k+1)*len(steps)]}
		sweep.Transitions = s.transitions(sweep.Runs, result.Tubes)
		result.Sweeps = append(result.Sweeps, sweep)
		for _, row := range result.Table {
			row.Distances[start] = sweep.Runs[slices.Index(steps, int(row.Step))].Distance
		}
	}
}

func (s *study) emptyTable(tubes []Tube) []Row {
	table := []Row{}
	if len(tubes) == 0 {
		return table
	}
	for _, crossing := range tubes[0].Crossings {
		if at := crossing.Forward; at != nil && at.Step > 0 {
			table = append(table, Row{crossing.Share, *at, map[Start]Distance{}})
		}
	}
	return append(table, Row{1, s.level(float64(s.lastStep())), map[Start]Distance{}})
}

// sweepSteps crowds the starts where σ is near the data's size, and takes in the table's steps.
func (s *study) sweepSteps(table []Row) []int {
	steps := []int{s.lastStep()}
	if !s.Brief {
		// These steps of the DDPM suit data whose widest spread is about 1.
		for _, step := range []int{1, 10, 20, 35, 50, 70, 90, 115, 140, 170, 200, 230, 260, 300, 340, 380, 430, 500, 600, 750} {
			steps = append(steps, s.stepAt(diffusion.SigmaAt(step)))
		}
	}
	for _, multiple := range spreadMultiples {
		// Images spread far wider than that, in the units of their networks.
		if s.Brief || s.Images && multiple >= 1 {
			steps = append(steps, s.stepAt(multiple*s.axes.Spread[0]))
		}
	}
	for _, row := range table {
		steps = append(steps, int(row.Step))
	}
	slices.Sort(steps)
	return slices.Compact(steps)
}

func (s *study) measureFloor(result *Result, pairs []pair) error {
	w1, w2 := make([]float64, len(pairs)), make([]float64, len(pairs))
	err := s.forEach("measuring the sampling floor", len(pairs), func(ctx context.Context, k int) error {
		distance, err := s.distance(ctx, pairs[k].sample, pairs[k].reference)
		w1[k], w2[k] = distance.W1, distance.W2
		return err
	})
	result.Floor.W1, result.FloorSpread.W1 = stat.MeanStdDev(w1, nil)
	result.Floor.W2, result.FloorSpread.W2 = stat.MeanStdDev(w2, nil)
	return err
}

// startLate gives every run the same random numbers and reference, so that runs differ mostly by
// their start.
func (s *study) startLate(ctx context.Context, start Start, step int, reference cloud.Cloud) (Run, error) {
	run, plan := Run{Level: s.level(float64(step))}, s.latePlan(step)
	seen, block := cloud.Cloud{Dim: reference.Dim}, blockNumbers/s.clean.Dim
	for first := 0; first < s.Particles; first += block {
		streams := diffusion.Streams(s.Seed, first, min(block, s.Particles-first))
		samples, err := plan.Run(ctx, s.Denoiser, s.drawStart(start, streams, plan[0].Sigma), streams, nil)
		if err != nil {
			return Run{}, err
		}
		if s.Images {
			s.clip(samples)
		}
		if s.Images && first == 0 {
			run.Samples = samples.Head(ShownSamples).Clone()
		}
		seen.Coords = append(seen.Coords, s.summarise(samples).Coords...)
	}
	var err error
	run.Distance, err = s.distance(ctx, seen, reference)
	if err != nil {
		return Run{}, err
	}
	run.Batches, err = s.batchDistances(ctx, seen, reference)
	run.Error = batchError(run.Batches)
	return run, err
}

// batchError estimates the standard error of W1 from its spread over independent small batches,
// as that spread falls with the square root of the sample's size.
func batchError(batches []float64) float64 {
	return stat.StdDev(batches, nil) / math.Sqrt(errorBatches)
}

func (s *study) batchDistances(ctx context.Context, a, b cloud.Cloud) ([]float64, error) {
	size, batches := a.Len()/errorBatches, make([]float64, errorBatches)
	for k := range batches {
		w1, err := s.wasserstein(ctx, a.Slice(k*size, (k+1)*size), b.Slice(k*size, (k+1)*size), 1)
		if err != nil {
			return nil, err
		}
		batches[k] = w1
	}
	return batches, nil
}

func (s *study) distance(ctx context.Context, a, b cloud.Cloud) (Distance, error) {
	w1, err := s.wasserstein(ctx, a, b, 1)
	if err != nil {
		return Distance{}, err
	}
	w2, err := s.wasserstein(ctx, a, b, 2)
	return Distance{w1, w2}, err
}

// wasserstein takes what summarise gives, in model units, and answers in the data's.
func (s *study) wasserstein(ctx context.Context, a, b cloud.Cloud, order int) (float64, error) {
	if s.summarised() {
		return s.Scale * marginalDistance(a, b, order), nil
	}
	distance, err := transport.Wasserstein(ctx, a, b, order)
	return s.Scale * distance, err
}

// forEach runs n jobs on all cores, and stops at the first failure.
func (s *study) forEach(stage string, n int, job func(ctx context.Context, k int) error) error {
	ctx, cancel := context.WithCancelCause(s.ctx)
	defer cancel(nil)
	var done atomic.Int64
	if parallel.For(ctx, n, 1, func(_, k, _ int) {
		if err := job(ctx, k); err != nil {
			cancel(err)
		}
		s.Progress(stage, float64(done.Add(1))/float64(n))
	}) != nil {
		return cmp.Or(s.ctx.Err(), context.Cause(ctx))
	}
	return nil
}
