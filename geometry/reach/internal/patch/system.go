package patch

import (
	"math"

	"github.com/tubular/tubular/internal/kernel"
)

// system is a Cholesky factor U of a symmetric matrix A = UᵀU, with right-hand sides in the columns
// after it. Its rows come in whole panels and are padded for the vector kernels; at these sizes that
// is several times faster than a general library.
type system struct {
	size, stride int
	cells        []float64
	// corners holds the blocks on the diagonal of U, one a panel.
	corners []kernel.Triangle
}

func padded(n int) int { return (n + kernel.Lanes - 1) / kernel.Lanes * kernel.Lanes }

func panels(rows int) int { return (rows + kernel.Panel - 1) / kernel.Panel }

func newSystem(size, sides int) system {
	stride := padded(size + sides)
	return system{size: size, stride: stride, cells: make([]float64, panels(size)*kernel.Panel*stride), corners: make([]kernel.Triangle, panels(size))}
}

func (s *system) row(j int) []float64 { return s.cells[j*s.stride : (j+1)*s.stride] }

// factorise replaces the part of A above the diagonal by U's, and each right-hand side b by U⁻ᵀb.
// It returns log det A, which is NaN where A is not positive definite.
func (s *system) factorise() (logDet float64) {
	product := 1.0
	for panel := range s.corners {
		first := panel * kernel.Panel
		from := first / kernel.Lanes * kernel.Lanes
		rest := kernel.Matrix{Cells: s.cells[from:], Width: s.stride - from, Stride: s.stride}
		rest.Eliminate(first, s.cells[first:], s.stride)
		product *= s.factoriseCorner(panel)
		rest.Substitute(first, &s.corners[panel])
		if panel%2 == 1 {
			logDet, product = logDet+math.Log(product), 1
		}
	}
	return logDet + math.Log(product)
}

// factoriseCorner sets a panel's corner, once the rows above are eliminated, and returns its determinant or NaN.
func (s *system) factoriseCorner(panel int) float64 {
	corner, first, determinant := &s.corners[panel], panel*kernel.Panel, 1.0
	rows := min(kernel.Panel, s.size-first)
	for r := range rows {
		copy(corner[r][:], s.row(first + r)[first:first+kernel.Panel])
	}
	for r := range rows {
		pivot := corner[r][r]
		if !(pivot > 0) {
			return math.NaN()
		}
		determinant *= pivot
		// The next pivot waits for a division, but not for the root.
		inverse, root := 1/pivot, math.Sqrt(pivot)
		corner[r][r] = inverse * root
		for c := r + 1; c < rows; c++ {
			for k := c; k < rows; k++ {
				corner[c][k] -= corner[r][c] * corner[r][k] * inverse
			}
			corner[r][c] *= inverse * root
		}
	}
	return determinant
}

// solve sets dst to A⁻¹b for right-hand side number side.
func (s *system) solve(dst []float64, side int) {
	for j := s.size - 1; j >= 0; j-- {
		row, even, odd := s.row(j), 0.0, 0.0
		// The latest unknown comes last, so that the rest of the sum need not wait for it.
		u, x := row[j+1:s.size], dst[j+1:s.size]
		k := len(u) - 1
		for ; k > 0; k -= 2 {
			even, odd = even+u[k]*x[k], odd+u[k-1]*x[k-1]
		}
		if k == 0 {
			odd += u[0] * x[0]
		}
		dst[j] = (row[s.size+side] - even - odd) * s.corners[j/kernel.Panel][j%kernel.Panel][j%kernel.Panel]
	}
}

// inverseDiagonal sets dst to the diagonal of A⁻¹. It builds the triangle U⁻ᵀ in a zero matrix with
// rows as long as dst.
func (s *system) inverseDiagonal(dst, zeros []float64) {
	for j := range s.size {
		zeros[j*len(dst)+j] = 1
	}
	s.whiten(dst, zeros, padded)
}

// quadraticForms sets dst[i] to gᵀA⁻¹g for each column g of a matrix with rows as long as dst,
// which it overwrites.
func (s *system) quadraticForms(dst, columns []float64) {
	s.whiten(dst, columns, func(int) int { return len(dst) })
}

// whiten replaces each column g by U⁻ᵀg, and sets dst to their squared lengths. The matrix has whole
// panels, and width says how many columns its first rows use.
func (s *system) whiten(dst, columns []float64, width func(rows int) int) {
	for panel := range s.corners {
		first := panel * kernel.Panel
		used := kernel.Matrix{Cells: columns, Width: width(first + kernel.Panel), Stride: len(dst)}
		used.Eliminate(first, s.cells[first:], s.stride)
		used.Substitute(first, &s.corners[panel])
	}
	clear(dst)
	kernel.AddSquares(dst, columns[:s.size*len(dst)])
}
