//go:build js && wasm

package main

import (
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/wasm/internal/preset"
	"github.com/tubular/tubular/wasm/internal/stroke"
)

// These jobs make points, and emit them as "csv". The page treats that file as it does a user's, so the
// command gives the same results for it.
func init() {
	jobs["preset"] = drawPreset
	jobs["stroke"] = smoothStroke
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

// emitCSV sends a file as a run of "csv" findings, each short enough not to hold the page up.
func (r request) emitCSV(columns []string, rows cloud.Cloud) error {
	return pointfile.Write(csvEmitter{r}, ".csv", columns, rows)
}

type csvEmitter struct{ request }

func (e csvEmitter) Write(text []byte) (int, error) {
	return len(text), e.emit("csv", map[string]string{"text": string(text)})
}
