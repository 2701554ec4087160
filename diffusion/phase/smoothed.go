package phase

import (
	"context"
	"fmt"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/mesh"
	"github.com/tubular/tubular/geometry/reach"
)

// UseTubeOf is MeasureTube for points that may have faces or, unless the scale is 0, UseSmoothed for their shape at it.
func (c *Case) UseTubeOf(ctx context.Context, points cloud.Cloud, faces []mesh.Face, scale float64) error {
	options := reach.Options{Progress: c.Options.Progress, Faces: faces}
	if scale != 0 {
		smoothed, err := reach.Smooth(ctx, points, scale, options)
		if err != nil {
			return err
		}
		return c.UseSmoothed(smoothed)
	}
	measured, err := reach.Measure(ctx, points, options)
	if err != nil {
		c.WithoutRadius(err.Error())
	} else {
		c.UseTube(measured)
	}
	return ctx.Err()
}

// UseSmoothed gives the subject the tube of its shape smoothed at a scale. It fails if that has no radius.
func (c *Case) UseSmoothed(smoothed *reach.Smoothed) error {
	if err := smoothed.Refusal(); err != nil {
		return err
	}
	c.Subject.Shape, c.Subject.Radius, c.Account.Smoothed = smoothed.Shape(), *smoothed.Radius, smoothed
	c.Subject.RadiusName = fmt.Sprintf("smoothed radius at scale %.4g", smoothed.Scale)
	c.Note("The tube is that of the shape smoothed at scale %.4g, and not the shape's own.", smoothed.Scale)
	return nil
}
