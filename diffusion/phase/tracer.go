package phase

import (
	"cmp"
	"context"
	"errors"
	"slices"
)

// A Tracer finds the same Curves as Analyse does, but for the tubes' Reverse.
// It works in parts, which programs that share no memory can divide between them: Tracers of the same
// options, whose subjects differ at most in their shapes, give the same late starts.
type Tracer struct {
	study  *study
	pairs  []pair
	result *Result
}

// NewTracer prepares the parts.
func NewTracer(ctx context.Context, subject Subject, options Options) (*Tracer, error) {
	s, err := newStudy(ctx, subject, options)
	if err != nil {
		return nil, err
	}
	return &Tracer{s, s.drawPairs(), s.emptyResult()}, nil
}

// Tubes finds all of the curves but their late starts.
func (t *Tracer) Tubes() (*Curves, error) {
	if err := t.study.measureForward(t.result); err != nil {
		return nil, err
	}
	t.result.Table = t.study.emptyTable(t.result.Tubes)
	return &t.result.Curves, t.study.measureFloor(t.result, t.pairs)
}

// Steps lists the late starts that the curves need, in rising order. Tubes may add a few.
func (t *Tracer) Steps() []int { return t.study.sweepSteps(t.result.Table) }

// StartLate makes the run from one of the Steps, from the first of the options' Starts.
func (t *Tracer) StartLate(step int) (Run, error) {
	return t.study.startLate(t.study.ctx, t.study.Starts[0], step, t.pairs[0].reference)
}

// Finish completes the curves, after Tubes, given the run of each of the Steps in any order. It needs options with one start.
func (t *Tracer) Finish(runs []Run) (*Curves, error) {
	steps := t.Steps()
	runs = slices.SortedFunc(slices.Values(runs), func(a, b Run) int { return cmp.Compare(a.Step, b.Step) })
	if len(t.study.Starts) > 1 || !slices.EqualFunc(runs, steps, func(run Run, step int) bool { return int(run.Step) == step }) {
		return nil, errors.New("the curves need one law to start from, and one run from each of their steps")
	}
	t.study.concludeSweeps(t.result, steps, runs)
	return &t.result.Curves, nil
}

// Trace does all of a Tracer's parts, on all cores. onTubes sees the curves once they hold the tubes.
// onRun, if set, then hears each late start, from any goroutine.
func Trace(ctx context.Context, subject Subject, options Options, onTubes func(*Curves), onRun func(Run)) (*Curves, error) {
	t, err := NewTracer(ctx, subject, options)
	if err != nil {
		return nil, err
	}
	curves, err := t.Tubes()
	if err != nil {
		return nil, err
	}
	onTubes(curves)
	return curves, t.study.startAllLate(t.result, t.pairs[0].reference, onRun)
}
