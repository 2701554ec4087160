package phase

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/exact"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

// MaxKernelPoints is the most points that the kernel denoiser of OfCloud keeps.
const MaxKernelPoints = 2000

// These are the processor seconds of a known shape's denoiser, of noising and moving one coordinate, and of
// each point and each number that a kernel denoiser holds.
const shapeSeconds, numberSeconds, kernelPointSeconds, kernelNumberSeconds = 1e-6, 2e-8, 2e-9, 4e-10

// A Subject is a denoiser and the data that it models.
type Subject struct {
	// Denoiser works in model units, where data = Center + Scale·x. All else is in the data's units.
	Denoiser diffusion.Denoiser
	Center   []float64
	Scale    float64
	// Schedule holds the denoiser's steps. Nil is the DDPM's.
	Schedule diffusion.NoiseSchedule
	// CallSeconds estimates the processor time to denoise one point, for Options.Budget.
	CallSeconds float64
	// Draw returns n independent points of the data.
	Draw func(n int, random *rand.Rand) cloud.Cloud
	// Sample holds the points that Draw picks from, where they are only a sample of what the denoiser models.
	Sample cloud.Cloud
	// Kernel holds the points of a kernel denoiser, in the data's units.
	Kernel cloud.Cloud
	// Images says that the coordinates are pixels, which samples keep from 0 to 1.
	Images bool
	// RadiusName is what to call a Radius that is not the injectivity radius.
	RadiusName string
	// Shape is the set that the data lies on. Radius is its injectivity radius, or 0
	// where that is unknown. Components are its pieces, largest first.
	Shape      shape.Shape
	Radius     float64
	Components []shape.Component
}

// OfShape is a known shape under its exact denoiser, in the shape's own units as in the paper.
func OfShape(known shape.Known) Subject {
	return Subject{
		Denoiser: exact.OfShape(known), Center: make([]float64, known.Dim()), Scale: 1,
		CallSeconds: shapeSeconds + numberSeconds*float64(known.Dim()),
		Draw:        known.Sample, Shape: known, Radius: known.Radius(), Components: known.Components(),
	}
}

// OfCloud is a cloud under its kernel denoiser, centred and scaled as a trained model would be.
// A large cloud is thinned at random to MaxKernelPoints. Its shape is the points themselves, with
// no radius, until the caller sets better.
func OfCloud(points cloud.Cloud, seed uint64) (Subject, error) {
	if err := CheckDim(points.Dim); err != nil {
		return Subject{}, err
	}
	// Enough axes are sought together for the first to come out well.
	const sought = 32
	axes, err := axesOf(context.Background(), points, sought)
	if err != nil {
		return Subject{}, err
	}
	if axes.Spread[0] == 0 {
		return Subject{}, errors.New("all the points are the same; give at least two different ones")
	}
	kept := points.Subset(MaxKernelPoints, diffusion.Stream(seed, int(forKernel)))
	subject := OfKernel(kept, axes.Mean, axes.Spread[0])
	subject.Shape = shape.OfPoints(points)
	return subject, nil
}

// OfKernel makes a subject of OfCloud again, without its shape, from its Kernel, Center and Scale.
func OfKernel(points cloud.Cloud, center []float64, scale float64) Subject {
	subject := Subject{Kernel: points, Center: center, Scale: scale, Draw: points.Resample}
	subject.Denoiser = exact.OfCloud(subject.toModel(points))
	dim := float64(points.Dim)
	subject.CallSeconds = numberSeconds*dim + float64(points.Len())*(kernelPointSeconds+kernelNumberSeconds*dim)
	return subject
}

func (s Subject) toModel(data cloud.Cloud) cloud.Cloud {
	x := data.Clone()
	for k, v := range x.Coords {
		x.Coords[k] = (v - s.Center[k%x.Dim]) / s.Scale
	}
	return x
}

// clip keeps images, in model units, within the range of a pixel.
func (s Subject) clip(images cloud.Cloud) {
	for _, image := range images.Rows() {
		for j, v := range image {
			image[j] = min(max(v, -s.Center[j]/s.Scale), (1-s.Center[j])/s.Scale)
		}
	}
}

// toData writes factor·x, a point in model units, to dst in the data's units.
func (s Subject) toData(dst []float64, factor float64, x []float64) {
	for j, v := range x {
		dst[j] = s.Center[j] + s.Scale*factor*v
	}
}
