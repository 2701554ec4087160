package riemann

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/kernel"
)

// A frame is a component's local coordinates on some of the blocks, and its principal axes in them.
// The component's atoms that are normal on the same blocks share it, and the work of placing a point in it.
type frame struct {
	mean []float64
	// isNormal has an entry for each block. The normal ones are flat or curved.
	isNormal      []bool
	flats, curved []*space.Block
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
		f.isNormal[i] = choose(i)
		if f.isNormal[i] && b.Bend != nil {
			f.curved = append(f.curved, b)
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
	for _, b := range slices.Concat(f.flats, f.curved) {
		basis = append(basis, tangentBasis(b, f.mean)...)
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

// tangentBasis lists orthonormal vectors of the whole space that span the block's tangent space at x.
func tangentBasis(b *space.Block, x []float64) []float64 {
	basis, own := make([]float64, int(b.Dim)*len(x)), [][]float64{{1}}
	if b.Bend != nil {
		own = b.Bend.Basis(b.Of(x))
	}
	for i, vector := range own {
		copy(b.Of(basis[i*len(x):]), vector)
	}
	return basis
}

// A placement is a point as a frame sees it.
type placement struct {
	// in is the frame, or nil if the rest is out of date.
	in *frame
	// local holds the local coordinates u, and along the same on the principal axes.
	local, along []float64
	// polar has an entry for each of the frame's curved blocks, and logFactor is the sum of theirs.
	polar     []space.Polar
	logFactor float64
}

// place reports whether x is within the frame's range.
func (p *placement) place(f *frame, x []float64) bool {
	p.in, p.logFactor = nil, 0
	for _, b := range f.flats {
		p.local[b.From] = b.Offset(x, f.mean)
	}
	for i, b := range f.curved {
		if !b.Bend.Place(&p.polar[i], b.Of(p.local), b.Of(x), b.Of(f.mean)) {
			return false
		}
		p.logFactor += p.polar[i].LogFactor
	}
	if along := p.along[:padded(len(f.bodyVariances))]; len(along) > 0 {
		clear(along)
		kernel.Combine(along, p.local, f.transposed, len(along))
	}
	p.in = f
	return true
}
