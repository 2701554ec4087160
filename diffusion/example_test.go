package diffusion_test

import (
	"context"
	"fmt"
	"math"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/exact"
	"github.com/tubular/tubular/geometry/shape"
)

// Any sampler runs any denoiser. With a circle's exact one, samples end on the circle.
func ExampleSampler() {
	circle, _ := shape.Parse("circle:r=2")
	for _, plan := range []diffusion.Plan{
		diffusion.DDPM(diffusion.StepLevels(1000, 1000)),
		diffusion.DDIM(diffusion.StepLevels(1000, 100)),
		diffusion.DPMSolver(diffusion.KarrasLevels(157, 0.01, 20)),
	} {
		sampler := diffusion.Sampler{Start: diffusion.StandardStart(2), Plan: plan}
		samples, _ := sampler.Sample(context.Background(), exact.OfShape(circle), 1, 0, 1)
		fmt.Printf("%d calls: %.3f from the centre\n", len(plan), math.Hypot(samples.At(0)[0], samples.At(0)[1]))
	}
	// Output:
	// 1000 calls: 2.000 from the centre
	// 100 calls: 2.000 from the centre
	// 20 calls: 2.000 from the centre
}
