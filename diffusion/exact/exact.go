// Package exact holds denoisers that need no training: that of a known shape, and that of a cloud.
//
// Each is the posterior mean D(x, σ) = ∫ y·w(y) dy / ∫ w(y) dy, with w(y) = exp(−‖x − y‖²/2σ²) and
// y uniform on the shape or over the cloud's points. They are what a perfect network would learn.
package exact

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// Quadrature leaves out the points whose weight is below e^−negligible of the largest.
	negligible = 24
	// Where σ is below sharp times the coordinates, rounding swamps the weights, and the
	// posterior mean is the nearest point.
	sharp       = 1e-7
	chunkPoints = 64
)

// OfShape returns the denoiser of the uniform law on a known shape. It is right to about 1e-7 of
// the shape's size, and its cost does not grow as σ falls.
func OfShape(known shape.Known) diffusion.Denoiser {
	d := shapeDenoiser{known: known}
	switch form := known.Form.(type) {
	case shape.Sphere:
		d.mean = sphere(form).mean
	case shape.Ellipse:
		d.mean = ellipse(form).mean
	case shape.Torus:
		d.mean = torus(form).mean
	case shape.Arcs:
		d.mean = arcs(form.Pieces()).mean
	}
	return d
}

type shapeDenoiser struct {
	known shape.Known
	// mean replaces the nearest point, in foot, by the posterior mean. gap is x's distance from it.
	mean func(foot, x []float64, gap, sigma float64)
}

func (d shapeDenoiser) Dim() int { return d.known.Dim() }

func (d shapeDenoiser) Denoise(dst, x cloud.Cloud, sigma float64) error {
	if err := check(d, x, sigma); err != nil {
		return err
	}
	own := d.known.Form.Dim()
	clear(dst.Coords)
	return parallel.For(context.Background(), x.Len(), chunkPoints, func(_, from, to int) {
		for i := from; i < to; i++ {
			foot, point := dst.At(i)[:own], x.At(i)[:own]
			gap := d.known.Form.Nearest(foot, point)
			if sigma > sharp*(gap+floats.Norm(foot, math.Inf(1))) {
				d.mean(foot, point, gap, sigma)
			}
		}
	})
}

func check(d diffusion.Denoiser, x cloud.Cloud, sigma float64) error {
	if x.Dim != d.Dim() {
		return fmt.Errorf("the points have %d coordinates, and the denoiser %d", x.Dim, d.Dim())
	}
	if !(sigma > 0) {
		return fmt.Errorf("the noise level must be positive, not %g", sigma)
	}
	return nil
}
