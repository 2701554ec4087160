package main

import (
	"fmt"
	"path/filepath"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/models"
)

func (r *phaseRun) note(format string, args ...any) {
	r.report.Notes = append(r.report.Notes, fmt.Sprintf(format, args...))
}

func (r *phaseRun) useShape(known shape.Known) {
	r.subject = phase.OfShape(known)
	r.report.Subject, r.report.Denoiser = fmt.Sprintf("%s in R^%d", known, known.Dim()), "exact"
	r.report.Radius = new(known.Radius())
	if known.HasEdges() {
		r.note("The shape has edges, so its radius is that of the interior.")
	}
}

func (r *phaseRun) useFile(path string) error {
	table, err := readPoints(r.cmd, path)
	if err != nil {
		return err
	}
	if r.subject, err = phase.OfCloud(table.Points, *r.seed); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	r.report.Subject, r.report.Denoiser = filepath.Base(path), "kernel"
	if n := table.Points.Len(); n > phase.KernelPoints {
		r.note("The kernel denoiser holds %d of the %d points, picked at random.", phase.KernelPoints, n)
	}
	return r.measureTube(table.Points)
}

// measureTube gives the subject the shape and radius of the points, if they support one.
func (r *phaseRun) measureTube(points cloud.Cloud) error {
	measured, err := measureCloud(r.cmd, points)
	switch {
	case err != nil:
		// Points that cannot be measured still have transitions.
		r.withoutRadius(err.Error())
		return r.cmd.Context().Err()
	case measured.Radius == nil:
		r.withoutRadius("the data is " + string(measured.Verdict))
	default:
		r.subject.Shape, r.subject.Radius, r.subject.Components = measured.Shape(), *measured.Radius, measured.Pieces()
		r.report.Radius = measured.Radius
		if measured.Edges {
			r.note("The data has edges, so its radius is that of the interior.")
		}
	}
	return nil
}

func (r *phaseRun) withoutRadius(cause string) {
	if len(r.options.TubeRadii) > 0 {
		r.note("No injectivity radius is resolved (%s), so the chosen tubes lie round the points themselves.", cause)
		return
	}
	r.note("No injectivity radius is resolved (%s), so there is no tube; choose one with --tube RADIUS.", cause)
}

func (r *phaseRun) useModel(model *models.Model) error {
	if model.Autoencoder != nil {
		return r.useLatentModel(model)
	}
	denoiser, err := model.Denoiser()
	if err != nil {
		return err
	}
	if err := phase.CheckDim(model.Dimension); err != nil {
		return err
	}
	switch {
	case r.data != "":
		err = r.useTrainingFile(model)
	case model.Geometry != nil && model.Geometry.Shape != "":
		err = r.useTrainingShape(model)
	default:
		err = r.useOwnSamples(model, denoiser)
	}
	r.subject.Denoiser, r.subject.Center, r.subject.Scale = denoiser, model.Center, model.Scale
	r.report.Subject, r.report.Denoiser = model.Name, "network"
	return err
}

func (r *phaseRun) useTrainingFile(model *models.Model) error {
	table, err := readPoints(r.cmd, r.data)
	if err != nil {
		return err
	}
	if err := alignColumns(r.cmd, table, r.data, model.Dimension, model.Columns, model.Name); err != nil {
		return err
	}
	r.subject = phase.Subject{Draw: phase.Resample(table.Points), Shape: shape.OfPoints(table.Points)}
	return r.measureTube(table.Points)
}

func (r *phaseRun) useTrainingShape(model *models.Model) error {
	known, err := shape.Parse(model.Geometry.Shape)
	if err == nil {
		known, err = known.In(model.Dimension)
	}
	if err != nil {
		return fmt.Errorf("the model's record of its shape is damaged: %w", err)
	}
	r.useShape(known)
	return nil
}

// useOwnSamples stands finely solved samples in for the data, which a model folder does not keep.
func (r *phaseRun) useOwnSamples(model *models.Model, denoiser diffusion.Denoiser) error {
	const count, calls = 10_000, 40
	levels := diffusion.KarrasLevels(diffusion.SigmaAt(diffusion.Steps), model.Sampler.Finest, calls)
	sampler := diffusion.Sampler{Start: diffusion.StandardStart(model.Dimension), Plan: diffusion.DPMSolver(levels)}
	// Another seed keeps them independent of the late starts.
	samples, err := sampler.Sample(r.cmd.Context(), denoiser, *r.seed+1, 0, count)
	if err != nil {
		return err
	}
	samples = model.ToData(samples)
	r.subject = phase.Subject{Draw: phase.Resample(samples), Shape: shape.OfPoints(samples)}
	r.note("The model's own samples stand in for its data, so distances leave out the model's error; give the data with --data FILE.")
	if model.Geometry == nil || model.Geometry.Radius == nil {
		r.withoutRadius("training found none")
		return nil
	}
	r.subject.Radius, r.report.Radius = *model.Geometry.Radius, model.Geometry.Radius
	fitted, err := measureCloud(r.cmd, samples)
	if err == nil && fitted.Verdict == reach.Resolved {
		r.subject.Shape, r.subject.Components = fitted.Shape(), fitted.Pieces()
	}
	return r.cmd.Context().Err()
}
