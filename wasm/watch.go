//go:build js && wasm

package main

import (
	"context"
	"syscall/js"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/wasm/internal/parts"
)

// A film holds so many values for each particle of each frame.
const filmValues = 4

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
			Radius  float64       `json:"radius"`
			Parts   [2]parts.Part `json:"parts"`
			EdgeGap *float64      `json:"edge_gap"`
		}{known.Sketch(), known.Radius(), parts.Of(known).Parts, parts.EdgeGap(known)})
	})
	jobs["film"] = onShape(func(r request, known shape.Known, o watching) error {
		film, err := phase.Shoot(context.Background(), known, o.Seed, o.Start, o.First, o.Particles)
		if err != nil {
			return err
		}
		ends := film.Particles[len(film.Particles)-filmValues*o.Particles:]
		return r.emitArrays("film", struct {
			phase.Film
			Ends [2]int `json:"ends"`
		}{film, parts.Of(known).Count(ends, filmValues)}, map[string]js.Value{"particles": float32Array(film.Particles)})
	})
	jobs["arrows"] = onShape(func(r request, known shape.Known, o watching) error {
		arrows, err := phase.MapScore(context.Background(), known, o.Reach, o.Spacing)
		if err != nil {
			return err
		}
		arrays := map[string]js.Value{"places": float32Array(arrows.Places), "pulls": float32Array(arrows.Pulls)}
		return r.emitArrays("arrows", arrows, arrays)
	})
	jobs["shapeCurves"] = onShape(func(r request, known shape.Known, _ watching) error { return r.leadCurves(phase.OfShape(known)) })
	jobs["joinShape"] = onShape(func(r request, known shape.Known, _ watching) error { return r.joinCurves(phase.OfShape(known)) })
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
