package view

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// The cells resolve a density if the mixture's sum misses the mass in their box by less than this share of it,
	// and the sketch's by less than its own error in nats.
	massTolerance, sketchError = 0.02, 0.04
	// cellBlur is the deviation, in cells, at which any density's values on a grid sum to within 0.4% of its mass.
	cellBlur = 0.6
)

// A surface is a diffusion on the two dimensions that a view shows.
type surface struct {
	whole, mixtureOnly riemann.Model
	// samples are rows of the mixture.
	samples  cloud.Cloud
	progress func(string, float64)
}

// sketch finds the density at the middles of a grid that frames its mass. Where detail falls between those, so that
// they miss the mass, it blurs a density of angles to the size of a cell, and gives nil for any other.
func (s surface) sketch(ctx context.Context, unframed View, rows int) (*Density, error) {
	v := unframed.Frame(s.samples)
	d, err := s.sharp(ctx, v, rows)
	if err == nil && d == nil && v.canBlur() {
		if !v.globe {
			v = unframed.around(s.samples, unframed.squareBox) // noise is as wide on one angle as on the other
		}
		d, err = v.sketchOf(ctx, s.whole, rows, v.blur(rows), s.progress)
	}
	if d == nil {
		return nil, err
	}
	// The mass of a frame that holds nearly all is known. What is still amiss comes from the sketch's own error,
	// the wedges round a pole, or a grid so coarse that the blur leaves its box.
	if share := v.share(s.samples); share >= leastFramed && math.Abs(d.Mass-share) > massTolerance/4 {
		floats.AddConst(math.Log(share/d.Mass), d.Values)
		d.summarise()
	}
	return d, nil
}

// sharp is the density without blur, or nil where the cells do not resolve it.
func (s surface) sharp(ctx context.Context, v View, rows int) (*Density, error) {
	// A region may hold too few samples to tell its mass, so there the model's finest detail is asked first.
	if v.fixed && math.Pow(v.blur(rows)*degree, 2) <= s.whole.Finest {
		return v.sketchOf(ctx, s.whole, rows, 0, s.progress)
	}
	// The mixture has a closed form, and shows at little cost where sharp values have no hope.
	d, err := v.sketchOf(ctx, s.mixtureOnly, rows, 0, nil)
	share := v.share(s.samples)
	if err != nil || !(math.Abs(d.Mass-share) < massTolerance*share) {
		return nil, err
	}
	d, err = v.sketchOf(ctx, s.whole, rows, 0, s.progress)
	// The network moves mass into and out of a region, so the mixture's share says little of that.
	if err != nil || share >= leastFramed && !(math.Abs(math.Log(d.Mass/share)) < sketchError) {
		return nil, err
	}
	return d, nil
}

// canBlur reports whether both axes are in degrees, as the noise is.
func (v View) canBlur() bool { return v.globe || v.periodic == [2]bool{true, true} }

// blur is the deviation, in degrees, that lets a grid's cells hold the mass.
func (v View) blur(rows int) float64 {
	widest := v.parallel(min(max(0, v.Bottom), v.Top)) * (v.Right - v.Left) / float64(v.columns(rows))
	return cellBlur * max(widest, (v.Top-v.Bottom)/float64(rows))
}

// sketchOf is a model's density in the view's box, after a blur in degrees.
func (v View) sketchOf(
	ctx context.Context, model riemann.Model, rows int, blur float64, progress func(string, float64),
) (*Density, error) {
	d := v.newDensity(v.Grid(rows, v.columns(rows), model.Chart.Space.Width()))
	width := blur * degree
	logDensity, err := model.SketchLogLikelihood(ctx, d.Points, width*width, progress)
	if err != nil {
		return nil, err
	}
	for i, cell := range d.Cells {
		d.Values[cell] = logDensity[i] + v.logVolume(d.X[cell%len(d.X)], d.Y[cell/len(d.X)])
	}
	d.Blur = blur
	d.summarise()
	return d, nil
}

// logVolume is the log of the surface's volume for each steradian, or each radian and unit.
func (v View) logVolume(x, y float64) float64 {
	switch {
	case v.globe:
		return 2 * math.Log(v.radius)
	case v.disc:
		return 2 * math.Log(2/(1-(x*x+y*y)/(v.radius*v.radius)))
	}
	return math.Log(v.axes[0].radius * v.axes[1].radius)
}
