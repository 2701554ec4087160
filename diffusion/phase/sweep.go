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
	// batches holds W1 on each of some independent small batches. Batch k has the same random
	// numbers in every run.
	batches []float64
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
	random := s.random(forReference)
	reference := s.toModel(s.Draw(s.Particles, random))
	samples := make([]cloud.Cloud, floorSamples)
	for k := range samples {
		samples[k] = s.toModel(s.Draw(s.Particles, random))
	}
	if err := s.measureFloor(result, reference, samples); err != nil {
		return err
	}
	steps := sweepSteps(result.Table)
	runs := make([]Run, len(s.Starts)*len(steps))
	err := s.forEach("starting late", len(runs), func(ctx context.Context, k int) (err error) {
		// The longest runs go first.
		k = len(runs) - 1 - k
		runs[k], err = s.startLate(ctx, s.Starts[k/len(steps)], steps[k%len(steps)], reference)
		runs[k].Error = max(runs[k].Error, result.FloorSpread.W1)
		if err == nil && s.onRun != nil {
			s.onRun(runs[k])
		}
		return err
	})
	if err != nil {
		return err
	}
	for k, start := range s.Starts {
		sweep := Sweep{Start: start, Runs: runs[k*len(steps) : (k+1)*len(steps)]}
		sweep.Transitions = s.transitions(sweep.Runs, result.Tubes)
		result.Sweeps = append(result.Sweeps, sweep)
		for _, row := range result.Table {
			row.Distances[start] = sweep.Runs[slices.Index(steps, int(row.Step))].Distance
		}
	}
	return nil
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
	return append(table, Row{1, s.level(diffusion.Steps), map[Start]Distance{}})
}

// sweepSteps crowds the starts where σ is near the data's size, and takes in the table's steps.
func sweepSteps(table []Row) []int {
	steps := []int{1, 10, 20, 35, 50, 70, 90, 115, 140, 170, 200, 230, 260, 300, 340, 380, 430, 500, 600, 750, diffusion.Steps}
	for _, row := range table {
		steps = append(steps, int(row.Step))
	}
	slices.Sort(steps)
	return slices.Compact(steps)
}

func (s *study) measureFloor(result *Result, reference cloud.Cloud, samples []cloud.Cloud) error {
	w1, w2 := make([]float64, len(samples)), make([]float64, len(samples))
	err := s.forEach("measuring the sampling floor", len(samples), func(ctx context.Context, k int) error {
		distance, err := s.distance(ctx, samples[k], reference)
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
	streams, plan := diffusion.Streams(s.Seed, 0, s.Particles), latePlan(step, s.EveryStep)
	samples, err := plan.Run(ctx, s.Denoiser, s.drawStart(start, streams, plan[0].Sigma), streams, nil)
	if err != nil {
		return Run{}, err
	}
	distance, err := s.distance(ctx, samples, reference)
	if err != nil {
		return Run{}, err
	}
	batches, err := s.batchDistances(ctx, samples, reference)
	return Run{s.level(float64(step)), distance, batchError(batches), batches}, err
}

// batchError estimates the standard error of W1 from its spread over independent small batches,
// as that spread falls with the square root of the sample's size.
func batchError(batches []float64) float64 {
	return stat.StdDev(batches, nil) / math.Sqrt(errorBatches)
}

func (s *study) batchDistances(ctx context.Context, a, b cloud.Cloud) ([]float64, error) {
	size, batches := a.Len()/errorBatches, make([]float64, errorBatches)
	for k := range batches {
		w1, err := transport.Wasserstein(ctx, a.Slice(k*size, (k+1)*size), b.Slice(k*size, (k+1)*size), 1)
		if err != nil {
			return nil, err
		}
		batches[k] = s.Scale * w1
	}
	return batches, nil
}

// distance takes clouds in model units, and answers in the data's.
func (s *study) distance(ctx context.Context, a, b cloud.Cloud) (Distance, error) {
	w1, err1 := transport.Wasserstein(ctx, a, b, 1)
	w2, err2 := transport.Wasserstein(ctx, a, b, 2)
	return Distance{s.Scale * w1, s.Scale * w2}, cmp.Or(err1, err2)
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
