//go:build js && wasm

package main

import (
	"context"
	"errors"

	"github.com/tubular/tubular/diffusion/phase"
)

// Several workers share the phase curves, which equal those of tubular phase --starts standard. One leads: it finds the
// tubes and finishes. It and the others, which join, make the late starts.
func init() {
	jobs["lateStart"] = startLate
	jobs["finishCurves"] = finishCurves
}

// tracer is that of the curves that this worker last led or joined.
var tracer *phase.Tracer

var errNoCurves = errors.New("the curves were interrupted; trace them again")

type sampling struct {
	Seed      uint64
	Particles int
}

// lateRun is a phase.Run, as it passes between workers.
type lateRun struct {
	phase.Run
	Batches []float64 `json:"batches"`
}

func (r request) joinCurves(subject phase.Subject) (err error) {
	var options sampling
	if err := r.decode(&options); err != nil {
		return err
	}
	tracer, err = phase.NewTracer(context.Background(), subject, phase.Options{
		Seed: options.Seed, Particles: options.Particles, Starts: []phase.Start{phase.Standard}, Progress: r.progress(),
	})
	return err
}

// leadCurves emits "steps" for the helpers to begin on, then "tubes", and "steps" again with those that the tubes add.
func (r request) leadCurves(subject phase.Subject) error {
	if err := r.joinCurves(subject); err != nil {
		return err
	}
	if err := r.emit("steps", tracer.Steps()); err != nil {
		return err
	}
	curves, err := tracer.Tubes()
	if err != nil {
		return err
	}
	if err := r.emit("tubes", curves); err != nil {
		return err
	}
	return r.emit("steps", tracer.Steps())
}

// startLate emits "run".
func startLate(r request) error {
	var options struct{ Step int }
	if err := r.decode(&options); err != nil {
		return err
	}
	if tracer == nil {
		return errNoCurves
	}
	run, err := tracer.StartLate(options.Step)
	if err != nil {
		return err
	}
	return r.emit("run", lateRun{run, run.Batches})
}

// finishCurves takes every "run", and emits "curves".
func finishCurves(r request) error {
	var options struct{ Runs []lateRun }
	if err := r.decode(&options); err != nil {
		return err
	}
	if tracer == nil {
		return errNoCurves
	}
	runs := make([]phase.Run, len(options.Runs))
	for i, late := range options.Runs {
		runs[i] = late.Run
		runs[i].Batches = late.Batches
	}
	curves, err := tracer.Finish(runs)
	if err != nil {
		return err
	}
	return r.emit("curves", curves)
}
