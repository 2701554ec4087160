package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/view"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/figure"
)

const densityCells, mostDensityDots = 20000, 6000

func checkDensityPlot(path string, s space.Space) error {
	if path == "" {
		return nil
	}
	if !slices.ContainsFunc(s.Parts(), func(p space.Part) bool { return p.Dim > 1 }) {
		return fmt.Errorf("--plot needs a factor of two or more dimensions, and %s has none; leave it out", s)
	}
	return figure.CheckPath(path)
}

// plotDensity draws a surface's density beside the points and as many samples. On a larger
// space it draws the points and the samples, two coordinates at a time.
func plotDensity(cmd *cobra.Command, path string, model models.Curved, points cloud.Cloud) error {
	progress := newProgress(cmd)
	defer progress.clear()
	diffusion, _, err := model.Diffusion()
	if err != nil {
		return err
	}
	points = evenly(points, mostDensityDots)
	start, err := diffusion.FindStart()
	if err != nil {
		return err
	}
	samples, err := diffusion.SampleFrom(cmd.Context(), start, start.Steps, 0, 0, points.Len())
	if err != nil {
		return err
	}
	if diffusion.Chart.Space.Dim() > 2 {
		var panels []figure.Drawer
		for _, v := range view.Of(diffusion.Chart.Space, points) {
			panels = append(panels, v.Dots("data", points, 1), v.Dots("samples", samples, 0))
		}
		return figure.Save(path, figure.Grid(2, panels...), 720, vg.Length(150*len(panels)))
	}
	var density *view.Density
	if surface, unmapped := view.SurfaceOf(model); unmapped == nil {
		density, err = surface.Sketch(cmd.Context(), int(math.Sqrt(densityCells/surface.Aspect)), progress.update)
	} else {
		side := int(math.Sqrt(densityCells))
		density, err = view.Of(diffusion.Chart.Space, points)[0].Density(cmd.Context(), diffusion, side, side, progress.update)
	}
	if err != nil {
		return err
	}
	panels := []figure.Drawer{density.Map(), density.View.Dots("data", points, 1), density.View.Dots("samples", samples, 0)}
	if density.View.Aspect > 1.5 {
		return figure.Save(path, figure.Grid(1, panels...), 680, 1020)
	}
	return figure.Save(path, figure.Grid(3, panels...), 1200, 380)
}

// evenly returns at most n of the points, spread evenly through the cloud.
func evenly(points cloud.Cloud, n int) cloud.Cloud { return points.Pick(evenIndices(points.Len(), n)) }

func evenIndices(total, n int) []int {
	indices := make([]int, min(n, total))
	for i := range indices {
		indices[i] = i * total / len(indices)
	}
	return indices
}
