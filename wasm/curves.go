//go:build js && wasm

package main

import (
	"context"

	"github.com/tubular/tubular/diffusion/phase"
)

// emitCurves emits "tubes", then "run" for each late start, and last "curves". They equal those of
// tubular phase --starts standard with the same seed and particles.
func (r request) emitCurves(subject phase.Subject, seed uint64, particles int) error {
	options := phase.Options{Seed: seed, Particles: particles, Starts: []phase.Start{phase.Standard}, Progress: r.progress()}
	// The last finding holds all the others, so any failure to encode them shows there.
	curves, err := phase.Trace(context.Background(), subject, options,
		func(found *phase.Curves) { _ = r.emit("tubes", found) },
		func(run phase.Run) { _ = r.emit("run", run) })
	if err != nil {
		return err
	}
	return r.emit("curves", curves)
}
