// Package patch fits a piece of a manifold as polynomial heights over a tangent plane, and says how
// well the points fix it.
//
// In units of the patch's radius, the coefficients of degree j ≥ 3 have a normal prior of deviation
// amplitude·ρ^(j−1), as the Taylor series of a surface that is analytic out to 1/ρ would. The
// roughness ρ maximises the marginal likelihood. Terms that the points cannot fix then widen the
// posterior where a low degree would have biased the fit, so one model serves clean and noisy data.
package patch

import (
	"math"
	"slices"
)

// MaxDim is the largest dimension that a patch can have.
const MaxDim = 10

// Basis lists the monomials in some variables up to a degree, lowest degree first: 1, then each variable.
type Basis struct {
	dim, degree int
	terms       []term
	// slopes[a][i] is the derivative of term i in variable a.
	slopes [][]slope
	// A Gram matrix has far fewer distinct entries than cells. runs lists those products of two terms,
	// and productOf holds the number of that of terms i and j at i·len(terms) + j.
	products  int
	runs      []run
	productOf []int
}

// slope is power times the term lower.
type slope struct {
	power float64
	lower int
}

// run stands for the products of one term with count others in a row.
type run struct{ factor, first, count int }

type term struct {
	powers [MaxDim]uint8
	degree int
	// The term is terms[parent] times a variable.
	parent, variable int
	// multinomial counts the orderings of the factors. As a prior variance it favours no direction.
	multinomial float64
}

// DegreeFor is the highest degree that keeps a patch of the dimension below about 70 terms.
func DegreeFor(dim int) int {
	return [MaxDim + 1]int{0, 10, 8, 5, 4, 3, 2, 2, 2, 2, 2}[dim]
}

// NewBasis returns the monomials in dim variables, from 1 to MaxDim, of at most the degree.
func NewBasis(dim, degree int) *Basis {
	b := &Basis{dim: dim, degree: degree, terms: []term{{multinomial: 1}}}
	for parent := 0; b.terms[parent].degree < degree; parent++ {
		for variable := b.terms[parent].variable; variable < dim; variable++ {
			t := b.terms[parent]
			t.parent, t.variable = parent, variable
			t.degree++
			t.powers[variable]++
			t.multinomial *= float64(t.degree) / float64(t.powers[variable])
			b.terms = append(b.terms, t)
		}
	}
	b.slopes = make([][]slope, dim)
	for a := range dim {
		for _, t := range b.terms {
			power := float64(t.powers[a])
			t.powers[a]--
			lower := slices.IndexFunc(b.terms, func(other term) bool { return other.powers == t.powers })
			b.slopes[a] = append(b.slopes[a], slope{power, max(0, lower)})
		}
	}
	b.listProducts()
	return b
}

func (b *Basis) listProducts() {
	seen := map[[MaxDim]uint8]int{}
	b.productOf = make([]int, len(b.terms)*len(b.terms))
	for i := range b.terms {
		for j := i; j < len(b.terms); j++ {
			powers := b.terms[i].powers
			for a := range b.dim {
				powers[a] += b.terms[j].powers[a]
			}
			if _, known := seen[powers]; !known {
				seen[powers] = b.products
				b.products++
				if last := len(b.runs) - 1; last < 0 || b.runs[last].factor != i || b.runs[last].first+b.runs[last].count != j {
					b.runs = append(b.runs, run{factor: i, first: j})
				}
				b.runs[len(b.runs)-1].count++
			}
			b.productOf[i*len(b.terms)+j], b.productOf[j*len(b.terms)+i] = seen[powers], seen[powers]
		}
	}
}

// QuadraticTerms is the number of monomials of degree at most 2 in dim variables.
func QuadraticTerms(dim int) int { return (dim + 1) * (dim + 2) / 2 }

// lowerTerms is the number of terms below the highest degree.
func (b *Basis) lowerTerms() int { return b.terms[len(b.terms)-1].parent + 1 }

// evaluate sets dst to the monomials at u.
func (b *Basis) evaluate(dst, u []float64) {
	dst[0] = 1
	for i := 1; i < len(b.terms); i++ {
		dst[i] = dst[b.terms[i].parent] * u[b.terms[i].variable]
	}
}

// differentiate turns the monomials' values, or any derivative of them, into its derivative in variable a.
func (b *Basis) differentiate(dst, values []float64, a int) {
	dst = dst[:len(b.slopes[a])]
	for i, s := range b.slopes[a] {
		dst[i] = s.power * values[s.lower]
	}
}

// slack is the typical residual that the first omitted degree leaves: Chebyshev's polynomial
// of that degree shows that the others absorb all but 2^−degree of it.
func (b *Basis) slack(radius, roughness float64) float64 {
	return radius * math.Hypot(precisionFloor, amplitude*math.Pow(roughness/2, float64(b.degree)))
}
