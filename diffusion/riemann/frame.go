package riemann

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/kernel"
)

// A frame is a component's local coordinates on some of the blocks, and its principal axes in them.
// The component's atoms that are normal on the same blocks share it, and the work of placing a point in it.
type frame struct {
	mean []float64
	// isNormal has an entry for each block. The normal ones are flats, which are lines and circles, and spheres.
	isNormal       []bool
	flats, spheres []block
	// bodyVariances rise. axes has the principal axis of each as a row, and transposed as a column,
	// in rows that are padded for the vector kernels.
	bodyVariances, axes, transposed []float64
}

func padded(n int) int { return (n + kernel.Lanes - 1) / kernel.Lanes * kernel.Lanes }

// frames holds those of one component.
type frames []*frame

// find returns the component's frame on the chosen blocks, and first makes it if there is none.
func (all *frames) find(p process, c Component, choose func(block int) bool) (*frame, error) {
	f := &frame{mean: c.Mean, isNormal: make([]bool, len(p.blocks))}
	for i, b := range p.blocks {
		if f.isNormal[i] = choose(i); f.isNormal[i] && b.kind == space.Sphere {
			f.spheres = append(f.spheres, b)
		} else if f.isNormal[i] {
			f.flats = append(f.flats, b)
		}
	}
	if i := slices.IndexFunc(*all, func(known *frame) bool { return slices.Equal(known.isNormal, f.isNormal) }); i >= 0 {
		return (*all)[i], nil
	}
	*all = append(*all, f)
	return f, f.findAxes(c.Covariance)
}

// findAxes diagonalises the covariance within the normal blocks' tangent space at the mean.
func (f *frame) findAxes(covariance []float64) error {
	width := len(f.mean)
	var basis []float64
	for _, b := range slices.Concat(f.flats, f.spheres) {
		basis = append(basis, b.tangentBasis(f.mean)...)
	}
	rank := len(basis) / width
	if rank == 0 {
		return nil
	}
	tangents := mat.NewDense(rank, width, basis)
	var within, vectors, axes mat.Dense
	within.Product(tangents, mat.NewDense(width, width, covariance), tangents.T())
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(rank, within.RawMatrix().Data), true) || !(eigen.RawValues()[0] > 0) {
		return errors.New("its covariance is not positive definite")
	}
	eigen.VectorsTo(&vectors)
	axes.Mul(vectors.T(), tangents)
	f.bodyVariances, f.axes, f.transposed = eigen.Values(nil), make([]float64, rank*padded(width)), make([]float64, width*padded(rank))
	for j := range rank {
		for i, value := range axes.RawRowView(j) {
			f.axis(j)[i], f.transposed[i*padded(rank)+j] = value, value
		}
	}
	return nil
}

func (f *frame) axis(j int) []float64 { return f.axes[j*padded(len(f.mean)):][:len(f.mean)] }

// tangentBasis lists orthonormal vectors of the whole space that span the block's tangent space
// at x. On a sphere they are the other axes under the reflection that takes the first to ∓x.
func (b block) tangentBasis(x []float64) []float64 {
	basis := make([]float64, int(b.dim())*len(x))
	if b.kind != space.Sphere {
		basis[b.from] = 1
		return basis
	}
	mirror := append([]float64(nil), b.of(x)...)
	mirror[0] += math.Copysign(1, mirror[0])
	for i := 1; i < len(mirror); i++ {
		vector := b.of(basis[(i-1)*len(x):])
		floats.ScaleTo(vector, -2*mirror[i]/floats.Dot(mirror, mirror), mirror)
		vector[i]++
	}
	return basis
}

// farthest is the distance on a sphere beyond which a normal atom counts as zero. The atom is
// negligible there, and its coordinates break down at π.
const farthest = 3

// A placement is a point as a frame sees it.
type placement struct {
	// in is the frame, or nil if the rest is out of date.
	in *frame
	// local holds the local coordinates u, and along the same on the principal axes.
	local, along []float64
	// polar has an entry for each of the frame's spheres.
	polar []polar
	// logVolume is the sum of (n−1)/2·log(r/sin r) over them.
	logVolume float64
}

// A polar is a point's distance r from a mean on a sphere, with r/sin r, and with
// (1 − r·cot r)/r² and (r²/sin² r − 1)/r², which both start at ⅓.
type polar struct{ r, stretch, cotangent, sine float64 }

// place reports whether x is within the frame's range.
func (p *placement) place(f *frame, x []float64) bool {
	p.in, p.logVolume = nil, 0
	for i := range f.flats {
		b := &f.flats[i]
		p.local[b.from] = b.offset(x, f.mean)
	}
	for i := range f.spheres {
		b := &f.spheres[i]
		r, stretch, cosine := b.localise(p.local, x, f.mean)
		switch square := r * r; {
		case r > farthest:
			return false
		case r < 0.15:
			p.polar[i] = polar{r, stretch, 1./3 + square*(1./45+square*2/945), 1./3 + square*(1./15+square*2/189)}
			p.logVolume += (b.dim() - 1) / 2 * square * (1./6 + square/180)
		default:
			p.polar[i] = polar{r, stretch, (1 - stretch*cosine) / square, (stretch*stretch - 1) / square}
			p.logVolume += (b.dim() - 1) / 2 * math.Log(stretch)
		}
	}
	if along := p.along[:padded(len(f.bodyVariances))]; len(along) > 0 {
		clear(along)
		kernel.Combine(along, p.local, f.transposed, len(along))
	}
	p.in = f
	return true
}

// localise writes the block's part of Log(mean, x), and returns r, r/sin r and cos r for a sphere.
func (b *block) localise(local, x, mean []float64) (distance, stretch, cosine float64) {
	if b.kind != space.Sphere {
		local[b.from] = b.offset(x, mean)
		return 0, 1, 1
	}
	local, x, mean = local[b.from:b.to], x[b.from:b.to], mean[b.from:b.to]
	var square float64
	for i, value := range x {
		cosine += value * mean[i]
	}
	for i, value := range x {
		local[i] = value - cosine*mean[i]
		square += local[i] * local[i]
	}
	sine := math.Sqrt(square) + 1e-100
	if stretch = 1 + square*(1./6+square*(3./40+square*15/336)); square > 0.01 || cosine < 0 {
		stretch = math.Atan2(sine, cosine) / sine
	}
	for i := range local {
		local[i] *= stretch
	}
	return stretch * sine, stretch, cosine
}

// offset is Log(mean, x) on a line or a circle.
func (b *block) offset(x, mean []float64) float64 {
	d := x[b.from] - mean[b.from]
	if b.kind == space.Torus {
		return wrapOnce(d)
	}
	return d
}

// wrapOnce is space.Wrap for the difference of two wrapped angles, and quicker.
func wrapOnce(angle float64) float64 {
	if math.Abs(angle) > math.Pi {
		return angle - math.Copysign(2*math.Pi, angle)
	}
	return angle
}
