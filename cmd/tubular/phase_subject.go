package main

import (
	"fmt"
	"path/filepath"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots"
	"github.com/tubular/tubular/plots/phasereport"
)

// stripStarts are the starts of the paper's strips of images.
var stripStarts = []int{1000, 500, 200, 100, 50, 1}

func (r *phaseRun) useFile(path string) error {
	table, err := readPoints(r.cmd, path)
	if err != nil {
		return err
	}
	if err := r.UseCloud(filepath.Base(path), table.Points); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return r.MeasureTube(r.cmd.Context(), table.Points)
}

func (r *phaseRun) useModel(model models.Model) error {
	if _, err := models.PhaseSubject(model); err != nil {
		return err
	}
	var points cloud.Cloud
	if r.data != "" {
		data, err := readFor(r.cmd, model, r.data)
		if err != nil {
			return err
		}
		points = data.Points
	}
	if err := models.PreparePhase(r.cmd.Context(), model, &r.Case, points); err != nil || model.Schema().Image == nil {
		return err
	}
	return r.drawStrips(model)
}

// drawStrips decodes the same particles from each start.
func (r *phaseRun) drawStrips(model models.Model) (err error) {
	const across = 16
	images := cloud.Cloud{Dim: model.Info().Dimension}
	for _, start := range stripStarts {
		sampler, err := model.NewSampler(models.Request{Start: start})
		if err != nil {
			return err
		}
		strip, err := sampler.Sample(r.cmd.Context(), *r.seed, across)
		if err != nil {
			return err
		}
		images.Coords = append(images.Coords, strip.Coords...)
	}
	r.report.StripStarts = stripStarts
	r.report.Strips, err = plots.Images(phasereport.StripsFile, images, *model.Schema().Image, across)
	return err
}
