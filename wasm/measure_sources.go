//go:build js && wasm

package main

import (
	"context"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/wasm/internal/preset"
	"github.com/tubular/tubular/wasm/internal/scene"
	"github.com/tubular/tubular/wasm/internal/stroke"
)

// These jobs make points, and emit them as "csv". The page treats that file as it does a user's, so the
// command gives the same results for it.
func init() {
	jobs["preset"] = drawPreset
	jobs["stroke"] = smoothStroke
	jobs["equation"] = measureEquations
}

func drawPreset(r request) error {
	var options struct {
		Name string
		Seed uint64
	}
	if err := r.decode(&options); err != nil {
		return err
	}
	points, recipe, err := preset.Draw(options.Name, options.Seed)
	if err != nil {
		return err
	}
	if err := r.emit("recipe", recipe); err != nil {
		return err
	}
	return r.emitCSV(nil, points)
}

func smoothStroke(r request) error {
	var options struct{ Coords []float64 }
	if err := r.decode(&options); err != nil {
		return err
	}
	curve, err := stroke.Smooth(cloud.Cloud{Dim: 2, Coords: options.Coords})
	if err != nil {
		return err
	}
	if err := r.emit("smoothed", curve); err != nil {
		return err
	}
	return r.emitCSV([]string{"x", "y"}, curve.Points)
}

// measureEquations does the work of `tubular radius --equation`. It emits "radius" and then, unless the
// zero set has no regular point, "cloud", "picture" and "csv".
func measureEquations(r request) error {
	var options struct {
		Equations []string
		Low, High float64
	}
	if err := r.decode(&options); err != nil {
		return err
	}
	result, set, err := reach.MeasureEquations(context.Background(), options.Equations, options.Low, options.High, reach.Options{Progress: r.progress()})
	if err != nil {
		return err
	}
	if err := r.emit("radius", result); err != nil {
		return err
	}
	sample, err := set.Sample(context.Background())
	if err != nil || sample.Points.Len() == 0 {
		return err
	}
	view, err := scene.New(sample.Points)
	if err != nil {
		return err
	}
	if err := r.emit("cloud", map[string]any{"scene": view}); err != nil {
		return err
	}
	if err := r.emitPicture(view.Shade(func(point int) float64 { return sample.Radii[point] }), view.MarkZeroSet(result, set)); err != nil {
		return err
	}
	return r.emitCSV(reach.SampleTable(sample))
}

// emitCSV sends a file as a run of "csv" findings, each short enough not to hold the page up.
func (r request) emitCSV(columns []string, rows cloud.Cloud) error {
	return pointfile.Write(csvEmitter{r}, ".csv", columns, rows)
}

type csvEmitter struct{ request }

func (e csvEmitter) Write(text []byte) (int, error) {
	return len(text), e.emit("csv", map[string]string{"text": string(text)})
}
