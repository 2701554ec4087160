package jacobian

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// precision is the relative error assumed in a denoiser's answer: that of a float32 network, whose layers
// add up a hundred roundings. On trained networks, a tenth or ten times this moves an eigenvalue by about 0.001.
const precision = 1e-5

// Jacobians are those of one denoiser at some points, at one noise level.
type Jacobians struct {
	ctx         context.Context
	denoiser    diffusion.Denoiser
	x, denoised cloud.Cloud
	sigma       float64
}

// At makes one call of the denoiser. Each product with the Jacobians then takes one more.
func At(ctx context.Context, denoiser diffusion.Denoiser, x cloud.Cloud, sigma float64) (*Jacobians, error) {
	j := &Jacobians{ctx: ctx, denoiser: denoiser, x: x, sigma: sigma}
	var err error
	j.denoised, err = j.denoise(x)
	return j, err
}

// Denoised is the denoiser's answer at each point.
func (j *Jacobians) Denoised() cloud.Cloud { return j.denoised }

func (j *Jacobians) denoise(x cloud.Cloud) (cloud.Cloud, error) {
	if err := j.ctx.Err(); err != nil {
		return cloud.Cloud{}, err
	}
	denoised := cloud.New(x.Len(), x.Dim)
	if err := j.denoiser.Denoise(denoised, x, j.sigma); err != nil {
		return cloud.Cloud{}, err
	}
	if sum := floats.Sum(denoised.Coords); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return cloud.Cloud{}, errors.New("the denoiser returned a value that is not finite")
	}
	return denoised, nil
}

// step is the length h of the difference at point i. J changes over a length σ, which costs a relative
// error of h/σ, and rounding costs precision·size/h. Their geometric mean makes the two equal.
// A network works with numbers of about 1, however near the origin the point is.
func (j *Jacobians) step(i int) float64 {
	size := max(length(j.x.At(i)), length(j.denoised.At(i)), j.sigma, 1)
	return math.Sqrt(precision * size * j.sigma)
}

// Times multiplies each point's Jacobian by that point's vector.
func (j *Jacobians) Times(vectors cloud.Cloud) (cloud.Cloud, error) {
	moved, factors := j.x.Clone(), make([]float64, j.x.Len())
	for i, v := range vectors.Rows() {
		factors[i] = length(v) / j.step(i)
		if factors[i] > 0 {
			kernel.Axpy(moved.At(i), 1/factors[i], v)
		}
	}
	products, err := j.denoise(moved)
	if err != nil {
		return cloud.Cloud{}, err
	}
	floats.Sub(products.Coords, j.denoised.Coords)
	for i, factor := range factors {
		floats.Scale(factor, products.At(i))
	}
	return products, nil
}

func length(v []float64) float64 { return math.Sqrt(kernel.Dot(v, v)) }

// signs draws a vector of ±1 from each point's stream.
func signs(streams []*rand.Rand, dim int) cloud.Cloud {
	vectors := cloud.New(len(streams), dim)
	for i, v := range vectors.Rows() {
		var bits uint64
		for k := range v {
			if k%64 == 0 {
				bits = streams[i].Uint64()
			}
			v[k] = float64(bits>>(k%64)&1)*2 - 1
		}
	}
	return vectors
}

// normals draws a standard normal vector from each point's stream.
func normals(streams []*rand.Rand, dim int) cloud.Cloud {
	return noised(cloud.New(len(streams), dim), 1, streams)
}

// A basis holds orthonormal vectors for each point: entry k has the kth of every point's.
// A point whose vectors have run out has zeros.
type basis []cloud.Cloud

// remove takes out of v its parts along point i's vectors.
func (b basis) remove(i int, v []float64) {
	for _, vectors := range b {
		kernel.Axpy(v, -kernel.Dot(v, vectors.At(i)), vectors.At(i))
	}
}

// extend adds the new direction in each point's vector, which it overwrites.
func (b basis) extend(vectors cloud.Cloud) basis {
	// What is left below this share of a vector is rounding, and need not be orthogonal.
	const negligible = 1e-9
	for i, v := range vectors.Rows() {
		before := length(v)
		b.remove(i, v)
		b.remove(i, v)
		after := length(v)
		if after > negligible*before {
			floats.Scale(1/after, v)
		} else {
			clear(v)
		}
	}
	return append(b, vectors)
}

// inBlocks hands work the points a few at a time, each with the stream of its number, so that memory is
// bounded and a point's result does not depend on the others.
func inBlocks(points cloud.Cloud, seed uint64, work func(first int, block cloud.Cloud, streams []*rand.Rand) error) error {
	// A block is held some tens of times over.
	const blockNumbers = 1 << 18
	rows := max(blockNumbers/points.Dim, 1)
	for first := 0; first < points.Len(); first += rows {
		block := points.Slice(first, min(first+rows, points.Len()))
		if err := work(first, block, diffusion.Streams(seed, first, block.Len())); err != nil {
			return err
		}
	}
	return nil
}

// noised adds noise of level sigma to each point, from its own stream.
func noised(points cloud.Cloud, sigma float64, streams []*rand.Rand) cloud.Cloud {
	x := points.Clone()
	for i, point := range x.Rows() {
		for k := range point {
			point[k] += sigma * streams[i].NormFloat64()
		}
	}
	return x
}
