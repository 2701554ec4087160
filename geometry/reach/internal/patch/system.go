package patch

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/kernel"
)

// system is a Cholesky factor U of a symmetric matrix A = UᵀU, with right-hand sides in the columns
// after it. Rows are padded for the vector kernels; at these sizes that is several times faster
// than a general library.
type system struct {
	size, stride int
	cells        []float64
	weights      []float64
}

func padded(n int) int { return (n + kernel.Lanes - 1) / kernel.Lanes * kernel.Lanes }

func newSystem(size, sides int) system {
	stride := padded(size + sides)
	return system{size: size, stride: stride, cells: make([]float64, size*stride), weights: make([]float64, size)}
}

func (s *system) row(j int) []float64 { return s.cells[j*s.stride : (j+1)*s.stride] }

// above returns minus the part of column j above the diagonal.
func (s *system) above(j int) []float64 {
	weights := s.weights[:j]
	for k := range weights {
		weights[k] = -s.cells[k*s.stride+j]
	}
	return weights
}

// factorise replaces the upper triangle of A by U, and each right-hand side b by U⁻ᵀb.
// It returns log det A, which is NaN where A is not positive definite.
func (s *system) factorise() (logDet float64) {
	product := 1.0
	for j := range s.size {
		row, from := s.row(j), j/kernel.Lanes*kernel.Lanes
		kernel.Combine(row[from:], s.above(j), s.cells[from:], s.stride)
		pivot := row[j]
		if !(pivot > 0) {
			return math.NaN()
		}
		clear(row[from:j])
		floats.Scale(1/math.Sqrt(pivot), row[j:])
		if product *= pivot; j%8 == 7 {
			logDet, product = logDet+math.Log(product), 1
		}
	}
	return logDet + math.Log(product)
}

// solve sets dst to A⁻¹b for right-hand side number side.
func (s *system) solve(dst []float64, side int) {
	for j := s.size - 1; j >= 0; j-- {
		row := s.row(j)
		dst[j] = (row[s.size+side] - kernel.Dot(row[j+1:s.size], dst[j+1:])) / row[j]
	}
}

// inverseDiagonal sets dst to the diagonal of A⁻¹. It builds the triangle U⁻ᵀ in a zero matrix with
// rows as long as dst.
func (s *system) inverseDiagonal(dst, zeros []float64) {
	clear(dst)
	width := len(dst)
	for j := range s.size {
		row := zeros[j*width:][:padded(j+1)]
		row[j] = 1
		kernel.Combine(row, s.above(j), zeros, width)
		floats.Scale(1/s.cells[j*s.stride+j], row)
		kernel.AddSquares(dst[:len(row)], row)
	}
}

// quadraticForms sets dst[i] to gᵀA⁻¹g for each column g of a matrix with rows as long as dst,
// which it overwrites.
func (s *system) quadraticForms(dst, columns []float64) {
	clear(dst)
	width := len(dst)
	for j := range s.size {
		row := columns[j*width : (j+1)*width]
		kernel.Combine(row, s.above(j), columns, width)
		floats.Scale(1/s.cells[j*s.stride+j], row)
		kernel.AddSquares(dst, row)
	}
}
