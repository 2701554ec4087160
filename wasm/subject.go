//go:build js && wasm

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/tubular/tubular/geometry/implicit"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
)

// A browser gives WASM 4 GB at most, and a phone far less.
const (
	maxBytes  = 200_000_000
	maxPoints = 1_000_000
	maxValues = 20_000_000
)

// source says what a job of the Measure view is about: the request's file, or else equations.
type source struct {
	Columns   []string
	Equations []string
	Low, High float64
}

// subject is a source, and what has been found of it so far.
type subject struct {
	source
	file []byte
	// table holds the file's points, or those of sample.
	table  *pointfile.Table
	result *reach.Result
	// set and sample are those of equations.
	set    *implicit.ZeroSet
	sample implicit.Sample
	// smoothed is the shape at the scale that was last asked for.
	smoothed *reach.Smoothed
	// hasCurve says that the result's Smoothed has been sought.
	hasCurve bool
}

// latest spares each job from repeating the work of those before it, unless the worker was ended in between.
var latest *subject

// subject reads the request's source. Only equations are measured by then.
func (r request) subject() (*subject, error) {
	s := &subject{file: r.file}
	if err := r.decode(&s.source); err != nil {
		return nil, err
	}
	if latest != nil && bytes.Equal(latest.file, s.file) && latest.key() == s.key() {
		return latest, nil
	}
	latest = nil
	var err error
	if s.Equations == nil {
		s.table, err = readTable(s.file, pointfile.Options{Columns: s.Columns, Faces: true}, "radius")
	} else {
		err = s.search(r)
	}
	if err != nil {
		return nil, err
	}
	latest = s
	return s, nil
}

func (s source) key() string {
	return fmt.Sprintf("%q %q %v %v", s.Columns, s.Equations, s.Low, s.High)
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

func (s *subject) search(r request) (err error) {
	ctx := context.Background()
	s.result, s.set, err = reach.MeasureEquations(ctx, s.Equations, s.Low, s.High, reach.Options{Progress: r.progress()})
	if err != nil {
		return err
	}
	s.sample, err = s.set.Sample(ctx)
	s.table = &pointfile.Table{Points: s.sample.Points, Columns: s.result.Variables}
	return err
}

func (s *subject) options(r request) reach.Options {
	return reach.Options{Progress: r.progress(), Faces: s.table.Faces, UnlikeUnits: s.table.HasUnlikeUnits()}
}

// measure sets the result.
func (s *subject) measure(r request) (err error) {
	if s.result == nil {
		s.result, err = reach.Measure(context.Background(), s.table.Points, s.options(r))
	}
	return err
}

// atScale is the shape smoothed at the request's scale, or nil without one.
func (s *subject) atScale(r request) (_ *reach.Smoothed, err error) {
	var options struct{ Scale float64 }
	if err := r.decode(&options); err != nil || options.Scale == 0 {
		return nil, err
	}
	if s.smoothed == nil || s.smoothed.Scale != options.Scale {
		s.smoothed, err = reach.Smooth(context.Background(), s.table.Points, options.Scale, s.options(r))
	}
	return s.smoothed, err
}
