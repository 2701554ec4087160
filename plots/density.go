package plots

import (
	"context"
	"fmt"

	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/figure"
	"github.com/tubular/tubular/plots/view"
)

// MostDensityDots is the number of points that Density draws.
const MostDensityDots = 6000

// CheckDensity fails, before long work, where Density could not draw a space to path. An empty path passes.
func CheckDensity(path string, s space.Space) error {
	if path == "" {
		return nil
	}
	if s.Dim() < 2 {
		return fmt.Errorf("--plot needs two or more dimensions, and %s has one; leave it out", s)
	}
	return figure.CheckPath(path)
}

// Density draws a surface's density beside the points and as many samples. On a larger
// space it draws the points and the samples, two columns at a time.
func Density(ctx context.Context, path string, model models.Curved, points cloud.Cloud, progress func(string, float64)) error {
	columns := view.ColumnsOf(model)
	data := columns.Rows(points.Pick(evenIndices(points.Len(), MostDensityDots)))
	sampler, err := model.NewSampler(models.Request{})
	if err != nil {
		return err
	}
	samples, err := sampler.Sample(ctx, 0, data.Len())
	if err != nil {
		return err
	}
	if columns.Curved.Space.Dim() > 2 {
		views, err := columns.Views(view.Choice{})
		if err != nil {
			return err
		}
		var panels []figure.Drawer
		for _, v := range views {
			v = v.Frame(data)
			panels = append(panels, v.Dots("data", data, 1), v.Dots("samples", samples, 0))
		}
		return figure.Save(path, figure.Grid(2, panels...), 800, vg.Length(160*len(panels)))
	}
	plan, err := view.NewPlan(model, view.Choice{})
	if err != nil {
		return err
	}
	density, err := plan.Density(ctx, view.DefaultRows, 0, progress)
	if err != nil {
		return err
	}
	panels := []figure.Drawer{density.Map(), density.View.Dots("data", data, 1), density.View.Dots("samples", samples, 0)}
	if density.View.Aspect > 1.5 {
		return figure.Save(path, figure.Grid(1, panels...), 680, 1020)
	}
	return figure.Save(path, figure.Grid(3, panels...), 1300, 380)
}
