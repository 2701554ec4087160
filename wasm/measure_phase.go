//go:build js && wasm

package main

import "github.com/tubular/tubular/diffusion/phase"

func init() { jobs["phase"] = traceFile }

// traceFile does the work of `tubular phase FILE` for the tubes and the late starts. It emits "account", then the curves.
func traceFile(r request) error {
	var options struct {
		Seed      uint64
		Particles int
	}
	if err := r.decode(&options); err != nil {
		return err
	}
	m, err := r.measure(nil)
	if err != nil {
		return err
	}
	analysis := phase.Case{Options: phase.Options{Seed: options.Seed}}
	if err := analysis.UseCloud("", m.table.Points); err != nil {
		return err
	}
	smoothed, err := r.smoothed(m.table)
	if err != nil {
		return err
	}
	if smoothed == nil {
		analysis.UseTube(m.result)
	} else if err := analysis.UseSmoothed(smoothed); err != nil {
		return err
	}
	if analysis.Subject.Radius > 0 {
		analysis.NoteCoarseSteps(analysis.Subject.Radius)
	}
	if err := r.emit("account", analysis.Account); err != nil {
		return err
	}
	return r.emitCurves(analysis.Subject, options.Seed, options.Particles)
}
