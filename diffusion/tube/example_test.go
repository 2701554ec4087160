package tube_test

import (
	"context"
	"fmt"
	"math"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/exact"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/shape"
)

func ExampleCalibrate() {
	circle, _ := shape.Parse("circle:r=1")
	points, denoiser := circle.Sample(500, diffusion.Stream(1, 0)), exact.OfShape(circle)
	axes, _ := points.PrincipalAxes()
	data := tube.Data{Points: points, Axes: axes, Shape: circle, Radius: circle.Radius()}

	schedule, _ := tube.Calibrate(context.Background(), denoiser, data, 1, nil)
	sample, _ := schedule.Sampler(schedule.Calls).Sample(context.Background(), denoiser, 2, 0, 1)
	fmt.Printf("%d calls end at a radius of %.3f\n", schedule.Calls, math.Hypot(sample.Coords[0], sample.Coords[1]))
	// Output: 2 calls end at a radius of 1.000
}
