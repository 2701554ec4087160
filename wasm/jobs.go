//go:build js && wasm

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/scene"
)

// A browser gives WASM 4 GB at most, and a phone far less.
const (
	maxBytes  = 200_000_000
	maxPoints = 1_000_000
	maxValues = 20_000_000
)

func init() {
	jobs["measure"] = measure
	jobs["show"] = func(r request) error {
		_, _, err := r.show()
		return err
	}
}

// show reads the file, and emits "cloud".
func (r request) show() (*pointfile.Table, *scene.Scene, error) {
	var options struct{ Columns []string }
	if err := r.decode(&options); err != nil {
		return nil, nil, err
	}
	limits := pointfile.Options{Columns: options.Columns, MaxBytes: maxBytes, MaxPoints: maxPoints, MaxValues: maxValues}
	table, err := pointfile.Read(bytes.NewReader(r.file), limits)
	if errors.Is(err, pointfile.ErrTooLarge) {
		return nil, nil, fmt.Errorf("%w, or run the command tubular radius, which takes far more", err)
	} else if err != nil {
		return nil, nil, err
	}
	view, err := scene.New(table.Points)
	if err != nil {
		return nil, nil, err
	}
	return table, view, r.emit("cloud", map[string]any{"scene": view, "file": table.Account})
}

// measure emits "cloud", then "radius" and "shading", with "progress" in between.
func measure(r request) error {
	table, view, err := r.show()
	if err != nil {
		return err
	}
	result, err := reach.Measure(context.Background(), table.Points, reach.Options{Progress: r.progress()})
	if err != nil {
		return err
	}
	if err := r.emit("radius", map[string]any{"result": result, "witness": view.Place(result.Witness)}); err != nil {
		return err
	}
	locals, err := result.PerPoint(context.Background())
	if err != nil {
		return err
	}
	return r.emit("shading", view.Shade(func(point int) float64 { return locals[point].Radius }))
}
