//go:build js && wasm

package main

import (
	"syscall/js"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/cloud"
)

func init() {
	jobs["phase"] = traceSubject
	jobs["joinKernel"] = joinKernel
}

// traceSubject begins the work of `tubular phase FILE`. It emits "kernel" for the helpers and "account", and leads the curves.
func traceSubject(r request) error {
	var options sampling
	if err := r.decode(&options); err != nil {
		return err
	}
	s, err := r.subject()
	if err != nil {
		return err
	}
	analysis := phase.Case{Options: phase.Options{Seed: options.Seed}}
	if err := analysis.UseCloud("", s.table.Points); err != nil {
		return err
	}
	if err := s.giveTube(r, &analysis); err != nil {
		return err
	}
	subject := analysis.Subject
	if subject.Radius > 0 {
		analysis.NoteCoarseSteps(subject.Radius)
	}
	if err := r.emit("account", analysis.Account); err != nil {
		return err
	}
	units := map[string]any{"center": subject.Center, "spread": subject.Scale}
	if err := r.emitArrays("kernel", units, map[string]js.Value{"points": float64Array(subject.Kernel.Coords)}); err != nil {
		return err
	}
	return r.leadCurves(subject)
}

func (s *subject) giveTube(r request, analysis *phase.Case) error {
	smoothed, err := s.atScale(r)
	if err != nil {
		return err
	}
	if smoothed != nil {
		return analysis.UseSmoothed(smoothed)
	}
	if err := s.measure(r); err != nil {
		return err
	}
	analysis.UseTube(s.result)
	return nil
}

// joinKernel readies a helper from the finding "kernel", so that it need not read or measure the whole file.
func joinKernel(r request) error {
	var kernel struct {
		Points, Center []float64
		Spread         float64
	}
	if err := r.decode(&kernel); err != nil {
		return err
	}
	points := cloud.Cloud{Dim: len(kernel.Center), Coords: kernel.Points}
	return r.joinCurves(phase.OfKernel(points, kernel.Center, kernel.Spread))
}
