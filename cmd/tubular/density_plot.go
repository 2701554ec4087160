package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/figure"
	"github.com/tubular/tubular/models"
)

const (
	densityCells               = 20000
	mostDensityDots, mostViews = 6000, 4
)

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
func plotDensity(cmd *cobra.Command, path string, model *models.Model, points cloud.Cloud) error {
	progress := newProgress(cmd)
	defer progress.clear()
	diffusion, _, err := model.Diffusion()
	if err != nil {
		return err
	}
	points = evenly(points, mostDensityDots)
	samples, err := diffusion.SampleODE(cmd.Context(), riemann.ODESteps, 0, 0, points.Len())
	if err != nil {
		return err
	}
	views := viewsOf(diffusion.Chart.Space, points)
	views = views[:min(len(views), mostViews)]
	var panels []figure.Drawer
	for _, v := range views {
		panels = append(panels, v.dots("data", points, 1), v.dots("samples", samples, 0))
	}
	if diffusion.Chart.Space.Dim() > 2 {
		return figure.Save(path, figure.Grid(2, panels...), 720, vg.Length(300*len(views)))
	}
	density, err := views[0].density(cmd.Context(), diffusion, progress.update)
	if err != nil {
		return err
	}
	if views[0].aspect > 1 {
		return figure.Save(path, figure.Grid(1, density, panels[0], panels[1]), 680, 1020)
	}
	return figure.Save(path, figure.Grid(3, density, panels[0], panels[1]), 1200, 380)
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

func (v view) dots(name string, points cloud.Cloud, colour int) *figure.Chart {
	chart := v.chart(name)
	xs, ys := v.flattenAll(points)
	chart.Dots("", xs, ys, 0.8, figure.Plain(figure.Faint(figure.Colour(colour), 0.5)))
	v.frame(chart)
	return chart
}

func (v view) density(ctx context.Context, model riemann.Model, progress func(string, float64)) (figure.Drawer, error) {
	rows := int(math.Sqrt(densityCells / v.aspect))
	columns := densityCells / rows
	points, point := cloud.Cloud{Dim: model.Chart.Space.Width()}, make([]float64, model.Chart.Space.Width())
	var cells []int
	for cell := range rows * columns {
		x := v.left + (v.right-v.left)*(float64(cell%columns)+0.5)/float64(columns)
		y := v.bottom + (v.top-v.bottom)*(float64(cell/columns)+0.5)/float64(rows)
		if v.lift(point, x, y) {
			cells, points.Coords = append(cells, cell), append(points.Coords, point...)
		}
	}
	logDensity, err := model.SketchLogLikelihood(ctx, points, progress)
	if err != nil {
		return nil, err
	}
	// The colours span the top 10 nats; the very peak is left out, as it may be one sharp spike.
	high := stat.Quantile(0.9995, stat.Empirical, slices.Sorted(slices.Values(logDensity)), nil)
	scale := figure.Sequential(min(high-1, max(high-10, floats.Min(logDensity))), high)
	values := slices.Repeat([]float64{math.Inf(-1)}, rows*columns)
	for i, cell := range cells {
		values[cell] = logDensity[i]
	}
	chart := v.chart("density")
	chart.Raster(values, columns, v.left, v.right, v.bottom, v.top, scale)
	v.frame(chart)
	return figure.WithColourBar(chart, scale, "log-density (nats)"), nil
}
