package jacobian

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/dimension"
)

// ByJacobian is the method of a dimension that is read from a denoiser.
const ByJacobian = "the denoiser's Jacobian"

// DefaultProducts make a trace exact in up to 24 coordinates, and at a rank of up to 8 in any number.
const DefaultProducts = 24

// A Reader reads dimensions from a denoiser.
type Reader struct {
	Denoiser diffusion.Denoiser
	// Unit is the length of one of the denoiser's units in those of a curve's scales, or 0 for 1.
	Unit float64
	// Products is the number for each trace, or 0 for DefaultProducts.
	Products int
	// Draws is the number of noise vectors for each point, or 0 for one. With several, a point's error is
	// from their spread, and else it is that of the traces alone.
	Draws int
	Seed  uint64
	// Progress, if set, hears the share done.
	Progress func(stage string, done float64)
}

// Calls is the number of denoiser calls for one point at one scale.
func (r Reader) Calls() int { return 2 * r.draws() * (1 + min(r.products(), r.Denoiser.Dim())) }

func (r Reader) draws() int { return max(r.Draws, 1) }

func (r Reader) products() int { return max(cmp.Or(r.Products, DefaultProducts), LeastProducts) }

// Curve gives the mean local dimension of the clean points at each rising noise level, and the
// plateau in that. The points and the levels are in the denoiser's units.
func (r Reader) Curve(ctx context.Context, clean cloud.Cloud, levels []float64) (*dimension.Result, error) {
	if clean.Len() == 0 || len(levels) == 0 {
		return nil, errors.New("a dimension needs at least one point and one noise level")
	}
	scales := make([]dimension.Scale, len(levels))
	for k, sigma := range levels {
		locals, err := r.locals(ctx, clean, sigma, func(done float64) {
			r.progress("reading the dimension at each scale", (float64(k)+done)/float64(len(levels)))
		})
		if err != nil {
			return nil, err
		}
		values := make([]float64, len(locals))
		for i, local := range locals {
			values[i] = local.Value
		}
		mean := locals[0]
		if len(locals) > 1 {
			mean = meanOf(values)
		}
		scales[k] = dimension.Scale{Scale: cmp.Or(r.Unit, 1) * sigma, Dimension: mean.Value, Stderr: mean.Error}
	}
	result := dimension.OfNoiseCurve(ByJacobian, scales, clean.Dim)
	result.PointsUsed = clean.Len()
	return result, nil
}

// Locals gives the dimension of the data round each clean point, at the scale sigma: the mean trace
// of the Jacobian at point ± σ·noise.
// Over the data, the mean is the denoiser's squared error divided by σ².
//
// Kamkari et al. ("A Geometric View of Data Complexity: Efficient Local Intrinsic Dimension Estimation with
// Diffusion Models") take the trace at the clean point, and add ‖D − x‖²/σ². That term is right for an exact
// denoiser, but it squares a network's error, or a point's own distance from the shape, and divides it by σ².
// It has no place at a noised point, where it would count the normals. A network was trained at noised
// points only, and at a clean image its trace is often negative. Opposite noises
// cancel the first order of the curvature's 1/(1 − δκ).
func (r Reader) Locals(ctx context.Context, clean cloud.Cloud, sigma float64) ([]Estimate, error) {
	return r.locals(ctx, clean, sigma, func(done float64) { r.progress("reading the dimension at each point", done) })
}

func (r Reader) locals(ctx context.Context, clean cloud.Cloud, sigma float64, progress func(done float64)) ([]Estimate, error) {
	dimensions := make([]Estimate, clean.Len())
	err := inBlocks(clean, r.Seed, func(first int, block cloud.Cloud, streams []*rand.Rand) error {
		progress(float64(first) / float64(clean.Len()))
		means := cloud.New(block.Len(), r.draws())
		for draw := range r.draws() {
			pairs, err := r.pair(ctx, block, sigma, streams)
			if err != nil {
				return err
			}
			for i, pair := range pairs {
				means.At(i)[draw], dimensions[first+i] = pair.Value, pair
			}
		}
		if r.draws() > 1 {
			for i, values := range means.Rows() {
				dimensions[first+i] = meanOf(values)
			}
		}
		return nil
	})
	return dimensions, err
}

// pair is the mean trace at each point plus and minus one draw of noise.
func (r Reader) pair(ctx context.Context, clean cloud.Cloud, sigma float64, streams []*rand.Rand) ([]Estimate, error) {
	x, mirrored := noised(clean, sigma, streams), clean.Clone()
	floats.Add(mirrored.Coords, clean.Coords)
	floats.Sub(mirrored.Coords, x.Coords)
	means := make([]Estimate, clean.Len())
	for _, side := range []cloud.Cloud{x, mirrored} {
		j, err := At(ctx, r.Denoiser, side, sigma)
		if err != nil {
			return nil, err
		}
		traces, err := j.Trace(streams, r.products())
		if err != nil {
			return nil, err
		}
		for i, trace := range traces {
			means[i] = Estimate{means[i].Value + trace.Value/2, math.Hypot(means[i].Error, trace.Error/2)}
		}
	}
	return means, nil
}

func (r Reader) progress(stage string, done float64) {
	if r.Progress != nil {
		r.Progress(stage, done)
	}
}
