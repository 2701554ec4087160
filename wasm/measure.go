//go:build js && wasm

package main

import (
	"context"

	"github.com/tubular/tubular/geometry/pointfile"
	_ "github.com/tubular/tubular/geometry/pointfile/moreformats" // Files may be .npz, safetensors and the like.
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/tubemetrics"
	"github.com/tubular/tubular/wasm/internal/scene"
)

func init() {
	jobs["measure"] = measureFile
	jobs["equation"] = measureEquations
}

// measureFile does the work of `tubular radius FILE -o FILE`, and of `tubular tube` for the file's own points.
// It emits "cloud", "radius", "scales", "picture", "csv" and "tube".
func measureFile(r request) error {
	s, err := r.subject()
	if err != nil {
		return err
	}
	view, err := scene.New(s.table.Points)
	if err != nil {
		return err
	}
	if err := view.AddFaces(s.table.Faces); err != nil {
		return err
	}
	err = r.emit("cloud", map[string]any{"scene": view, "file": s.table.Account})
	if err != nil {
		return err
	}
	if err := s.measure(r); err != nil {
		return err
	}
	err = r.emit("radius", struct {
		*reach.Result
		pointfile.Account
	}{s.result, s.table.Account})
	if err != nil {
		return err
	}
	smoothed, err := s.emitScales(r)
	if err != nil {
		return err
	}
	if smoothed != nil && smoothed.Radius != nil {
		return s.describeSmoothed(r, view, smoothed)
	}
	return s.describePoints(r, view)
}

// emitScales reports the curve of smoothed radii that data without a radius has, and returns the shape at the request's scale.
func (s *subject) emitScales(r request) (*reach.Smoothed, error) {
	if !s.hasCurve {
		if err := s.result.AddSmoothed(context.Background(), s.table.Points, 0, s.options(r)); err != nil {
			return nil, err
		}
		s.hasCurve = true
	}
	smoothed, err := s.atScale(r)
	if err != nil {
		return nil, err
	}
	followsScale := smoothed != nil && smoothed.Radius != nil && smoothed.FollowsScale()
	return smoothed, r.emit("scales", map[string]any{"curve": s.result.Smoothed, "chosen": smoothed, "follows_scale": followsScale})
}

func (s *subject) describePoints(r request, view *scene.Scene) error {
	locals, err := s.result.PerPoint(context.Background())
	if err != nil {
		return err
	}
	var fields pointfile.Fields
	fields.Names, fields.Values = reach.LocalTable(locals)
	if err := s.emitLocals(r, view, locals, view.MarkCloud(s.result, locals), fields); err != nil {
		return err
	}
	_, err = r.emitTube(tubemetrics.OfCloud(s.result), s.table)
	return err
}

func (s *subject) describeSmoothed(r request, view *scene.Scene, smoothed *reach.Smoothed) error {
	locals, err := smoothed.At(context.Background(), s.table.Points)
	if err != nil {
		return err
	}
	var fields pointfile.Fields
	fields.Names, fields.Values = reach.SmoothedTable(locals)
	if err := s.emitLocals(r, view, locals, view.MarkSmoothed(smoothed, locals), fields); err != nil {
		return err
	}
	tube, err := tubemetrics.OfSmoothed(smoothed)
	if err != nil {
		return err
	}
	_, err = r.emitTube(tube, s.table)
	return err
}

func (s *subject) emitLocals(r request, view *scene.Scene, locals []reach.Local, marks scene.Marks, fields pointfile.Fields) error {
	if err := r.emitPicture(view.Shade(func(point int) float64 { return locals[point].Radius }), marks); err != nil {
		return err
	}
	fields.Points, fields.Axes = s.table.Points, s.table.Columns
	return fields.Write(csvEmitter{r}, ".csv")
}

func (r request) emitPicture(scale *scene.Scale, marks scene.Marks) error {
	return r.emit("picture", map[string]any{"scale": scale, "marks": marks})
}

// measureEquations does the work of `tubular radius --equation`. It emits "radius" and then, unless the
// zero set has no regular point, "cloud", "picture" and "csv".
func measureEquations(r request) error {
	s, err := r.subject()
	if err != nil {
		return err
	}
	if err := r.emit("radius", s.result); err != nil || s.table.Points.Len() == 0 {
		return err
	}
	view, err := scene.New(s.table.Points)
	if err != nil {
		return err
	}
	if err := r.emit("cloud", map[string]any{"scene": view}); err != nil {
		return err
	}
	shades := view.Shade(func(point int) float64 { return s.sample.Radii[point] })
	if err := r.emitPicture(shades, view.MarkZeroSet(s.result, s.set)); err != nil {
		return err
	}
	return r.emitCSV(reach.SampleTable(s.sample))
}
