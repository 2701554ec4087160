package implicit

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// basis is a list of terms, 1 first, that is closed under differentiation.
type basis struct {
	variables, degree int
	// products[t] says that term t is an earlier term times a coordinate.
	products []product
	// round adds ‖x‖² as the next term, and each row ω of frequencies then adds cos ω·x and sin ω·x.
	round       bool
	frequencies cloud.Cloud
	// slopes[axis] lists the terms whose derivative along that axis is not 0.
	slopes [][]slope
}

type product struct{ earlier, axis int }

// slope says that a term's derivative is factor × the term lower.
type slope struct {
	term, lower int
	factor      float64
}

// monomialCount is the size of the basis of all monomials up to a degree.
func monomialCount(variables, degree int) int {
	count := 1
	for i := 1; i <= degree; i++ {
		count = count * (variables + i) / i
	}
	return count
}

func monomials(variables, degree int) *basis {
	b := &basis{variables: variables, degree: degree, products: []product{{}}, slopes: make([][]slope, variables)}
	// A monomial is named by the sorted list of its factors' axes.
	factors, index := [][]int{{}}, map[string]int{"[]": 0}
	for earlier := 0; earlier < len(factors) && len(factors[earlier]) < degree; earlier++ {
		for axis := b.products[earlier].axis; axis < variables; axis++ {
			axes := append(slices.Clone(factors[earlier]), axis)
			index[fmt.Sprint(axes)] = len(factors)
			factors, b.products = append(factors, axes), append(b.products, product{earlier, axis})
		}
	}
	for term, axes := range factors {
		for i, axis := range axes {
			if i > 0 && axis == axes[i-1] {
				b.slopes[axis][len(b.slopes[axis])-1].factor++
				continue
			}
			lower := index[fmt.Sprint(slices.Concat(axes[:i], axes[i+1:]))]
			b.slopes[axis] = append(b.slopes[axis], slope{term, lower, 1})
		}
	}
	return b
}

// spheres is the basis 1, x₁, …, x_d, ‖x‖².
func spheres(variables int) *basis {
	b := monomials(variables, 1)
	b.round, b.degree = true, 2
	for axis := range variables {
		b.slopes[axis] = append(b.slopes[axis], slope{variables + 1, axis + 1, 2})
	}
	return b
}

// waves is the basis of spheres followed by a cosine and a sine for each frequency.
func waves(frequencies cloud.Cloud) *basis {
	b := spheres(frequencies.Dim)
	for i, frequency := range frequencies.Rows() {
		cosine := frequencies.Dim + 2 + 2*i
		for axis, omega := range frequency {
			b.slopes[axis] = append(b.slopes[axis], slope{cosine, cosine + 1, -omega}, slope{cosine + 1, cosine, omega})
		}
	}
	b.frequencies = frequencies
	return b
}

func (b *basis) size() int {
	if b.round {
		return len(b.products) + 1 + 2*b.frequencies.Len()
	}
	return len(b.products)
}

// expand sets terms to the basis at x.
func (b *basis) expand(terms, x []float64) []float64 {
	terms[0] = 1
	for t, p := range b.products[1:] {
		terms[t+1] = terms[p.earlier] * x[p.axis]
	}
	if b.round {
		terms[len(b.products)] = floats.Dot(x, x)
	}
	for i := range b.frequencies.Len() {
		cosine := len(b.products) + 1 + 2*i
		terms[cosine+1], terms[cosine] = math.Sincos(floats.Dot(b.frequencies.At(i), x))
	}
	return terms
}

// differentiate sets dst to the coefficients of a sum's derivative along an axis.
func (b *basis) differentiate(dst, coefficients []float64, axis int) []float64 {
	clear(dst)
	for _, s := range b.slopes[axis] {
		dst[s.lower] += s.factor * coefficients[s.term]
	}
	return dst
}

// expansion holds equations in a basis, as a row of coefficients for each.
type expansion struct {
	*basis
	coefficients []float64
}

func (f expansion) Size() (equations, variables int) {
	return len(f.coefficients) / f.size(), f.variables
}

// blurred returns G + (σ²/2)·ΔG, the mean of each equation G under Gaussian noise of variance σ².
// If G vanishes on average over noisy points, the result vanishes on the clean ones.
func (f expansion) blurred(variance float64) expansion {
	size := f.size()
	result, once, twice := slices.Clone(f.coefficients), vector(size), vector(size)
	for i := range len(result) / size {
		for axis := range f.variables {
			f.differentiate(twice, f.differentiate(once, row(f.coefficients, i, size), axis), axis)
			for t, c := range twice {
				result[i*size+t] += variance / 2 * c
			}
		}
	}
	return expansion{f.basis, result}
}
