//go:build js && wasm

package main

import (
	"context"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/shape"
)

// watching holds the options of the Watch view's jobs.
type watching struct {
	Spec                             string
	Ambient, Start, First, Particles int
	Seed                             uint64
	Reach, Spacing                   float64
}

func init() {
	jobs["sketch"] = onShape(func(r request, known shape.Known, _ watching) error {
		return r.emit("sketch", struct {
			shape.Sketch
			Radius float64 `json:"radius"`
		}{known.Sketch(), known.Radius()})
	})
	jobs["film"] = onShape(func(r request, known shape.Known, o watching) error {
		film, err := phase.Shoot(context.Background(), known, o.Seed, o.Start, o.First, o.Particles)
		if err != nil {
			return err
		}
		return r.emitArrays("film", film, map[string][]float32{"particles": film.Particles})
	})
	jobs["arrows"] = onShape(func(r request, known shape.Known, o watching) error {
		arrows, err := phase.MapScore(context.Background(), known, o.Reach, o.Spacing)
		if err != nil {
			return err
		}
		return r.emitArrays("arrows", arrows, map[string][]float32{"places": arrows.Places, "pulls": arrows.Pulls})
	})
	jobs["shapeCurves"] = onShape(func(r request, known shape.Known, o watching) error {
		return r.emitCurves(phase.OfShape(known), o.Seed, o.Particles)
	})
}

func onShape(work func(request, shape.Known, watching) error) func(request) error {
	return func(r request) error {
		var options watching
		if err := r.decode(&options); err != nil {
			return err
		}
		known, err := shape.ParseIn(options.Spec, options.Ambient)
		if err != nil {
			return err
		}
		return work(r, known, options)
	}
}
