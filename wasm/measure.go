//go:build js && wasm

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/tubemetrics"
	"github.com/tubular/tubular/wasm/internal/scene"
)

// A browser gives WASM 4 GB at most, and a phone far less.
const (
	maxBytes  = 200_000_000
	maxPoints = 1_000_000
	maxValues = 20_000_000
)

func init() {
	jobs["measure"] = measureFile
	jobs["tube"] = measureQueries
}

// measured is a file and what was found in it.
type measured struct {
	file    []byte
	columns []string
	table   *pointfile.Table
	result  *reach.Result
}

// latest spares the jobs that follow a measurement from repeating it, unless the worker was ended in between.
var latest measured

func readPoints(file []byte, columns []string) (*pointfile.Table, error) {
	return readTable(file, pointfile.Options{Columns: columns, Faces: true}, "radius")
}

// readTable adds the browser's limits to the options. Past them, it names the command that does the same job.
func readTable(file []byte, options pointfile.Options, command string) (*pointfile.Table, error) {
	options.SkipGaps, options.MaxBytes, options.MaxPoints, options.MaxValues = true, maxBytes, maxPoints, maxValues
	table, err := pointfile.Read(bytes.NewReader(file), options)
	if errors.Is(err, pointfile.ErrTooLarge) {
		return nil, fmt.Errorf("%w, or run the command tubular %s, which takes far more", err, command)
	}
	return table, err
}

// measure reads and measures the request's file. onRead, if set, gets the table before the long work.
func (r request) measure(onRead func(*pointfile.Table) error) (measured, error) {
	var options struct{ Columns []string }
	if err := r.decode(&options); err != nil {
		return measured{}, err
	}
	if onRead == nil && latest.result != nil && bytes.Equal(latest.file, r.file) && slices.Equal(latest.columns, options.Columns) {
		return latest, nil
	}
	latest = measured{}
	table, err := readPoints(r.file, options.Columns)
	if err == nil && onRead != nil {
		err = onRead(table)
	}
	if err != nil {
		return measured{}, err
	}
	result, err := reach.Measure(context.Background(), table.Points, reach.Options{Progress: r.progress(), Faces: table.Faces})
	latest = measured{r.file, options.Columns, table, result}
	return latest, err
}

// measureFile does the work of `tubular radius FILE -o FILE`, and of `tubular tube` for the file's own points.
// It emits "cloud", "radius", "picture", "csv" and "tube".
func measureFile(r request) error {
	var view *scene.Scene
	m, err := r.measure(func(table *pointfile.Table) (err error) {
		if view, err = scene.New(table.Points); err != nil {
			return err
		}
		return r.emit("cloud", map[string]any{"scene": view, "file": table.Account})
	})
	if err != nil {
		return err
	}
	var options struct{ Scale float64 }
	if err := r.decode(&options); err != nil {
		return err
	}
	err = m.result.AddSmoothed(context.Background(), m.table.Points, options.Scale, reach.Options{Progress: r.progress(), Faces: m.table.Faces})
	if err != nil {
		return err
	}
	report := struct {
		*reach.Result
		pointfile.Account
	}{m.result, m.table.Account}
	if err := r.emit("radius", report); err != nil {
		return err
	}
	locals, err := m.result.PerPoint(context.Background())
	if err != nil {
		return err
	}
	if err := r.emitPicture(view.Shade(func(point int) float64 { return locals[point].Radius }), view.MarkCloud(m.result, locals)); err != nil {
		return err
	}
	fields := pointfile.Fields{Points: m.table.Points, Axes: m.table.Columns}
	fields.Names, fields.Values = reach.LocalTable(locals)
	if err := fields.Write(csvEmitter{r}, ".csv"); err != nil {
		return err
	}
	return r.emitTube(tubemetrics.OfCloud(m.result), m.table)
}

// smoothed is the file's shape at the request's scale, or nil without one.
func (r request) smoothed(table *pointfile.Table) (*reach.Smoothed, error) {
	var options struct{ Scale float64 }
	if err := r.decode(&options); err != nil || options.Scale == 0 {
		return nil, err
	}
	return reach.Smooth(context.Background(), table.Points, options.Scale, reach.Options{Progress: r.progress(), Faces: table.Faces})
}

func (r request) emitPicture(scale *scene.Scale, marks scene.Marks) error {
	return r.emit("picture", map[string]any{"scale": scale, "marks": marks})
}

// measureQueries does the work of `tubular tube FILE QUERIES`, and emits "tube". With no queries it takes the file's points.
func measureQueries(r request) error {
	var options struct {
		Columns []string
		Queries string
	}
	if err := r.decode(&options); err != nil {
		return err
	}
	text := []byte(options.Queries)
	if len(text) == 0 {
		text = r.file
	}
	queries, err := readPoints(text, options.Columns)
	if err != nil {
		return err
	}
	m, err := r.measure(nil)
	if err != nil {
		return err
	}
	note, err := queries.Align("the pasted table", m.table.Points.Dim, m.table.Columns, "the data")
	if err != nil {
		return err
	}
	if queries.GapRows > 0 {
		note = strings.TrimSpace(note + " " + queries.Summary())
	}
	if err := r.emit("columns", map[string]string{"note": note}); err != nil {
		return err
	}
	smoothed, err := r.smoothed(m.table)
	if err != nil {
		return err
	}
	if smoothed == nil {
		return r.emitTube(tubemetrics.OfCloud(m.result), queries)
	}
	tube, err := tubemetrics.OfSmoothed(smoothed)
	if err != nil {
		return err
	}
	return r.emitTube(tube, queries)
}

func (r request) emitTube(tube tubemetrics.Tube, queries *pointfile.Table) error {
	metrics, err := tube.Measure(context.Background(), queries.Points, r.progress())
	if err != nil {
		return err
	}
	return r.emit("tube", metrics.Summary)
}
