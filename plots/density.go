package plots

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/figure"
	"github.com/tubular/tubular/plots/view"
)

// MostDensityDots is the number of points that Density draws.
const MostDensityDots = 6000

const densityCells = 20000

// CheckDensity fails, before long work, where Density could not draw a space to path. An empty path passes.
func CheckDensity(path string, s space.Space) error {
	if path == "" {
		return nil
	}
	if !slices.ContainsFunc(s.Parts(), func(p space.Part) bool { return p.Dim > 1 }) {
		return fmt.Errorf("--plot needs a factor of two or more dimensions, and %s has none; leave it out", s)
	}
	return figure.CheckPath(path)
}

// Density draws a surface's density beside the points and as many samples. On a larger
// space it draws the points and the samples, two coordinates at a time.
func Density(ctx context.Context, path string, model models.Curved, points cloud.Cloud, progress func(string, float64)) error {
	diffusion, _, err := model.Diffusion()
	if err != nil {
		return err
	}
	points = points.Pick(evenIndices(points.Len(), MostDensityDots))
	start, err := diffusion.FindStart()
	if err != nil {
		return err
	}
	samples, err := diffusion.SampleFrom(ctx, start, start.Steps, 0, 0, points.Len())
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
		density, err = surface.Sketch(ctx, int(math.Sqrt(densityCells/surface.Aspect)), progress)
	} else {
		side := int(math.Sqrt(densityCells))
		density, err = view.Of(diffusion.Chart.Space, points)[0].Density(ctx, diffusion, side, side, progress)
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
