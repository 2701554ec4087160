package implicit

import (
	"slices"
	"sync"

	"github.com/tubular/tubular/internal/kernel"
)

// tabulated is an expansion as a Function. Its derivatives are sums of the same terms, so each part
// of a jet is the terms times a table with a row for each term that it needs.
type tabulated struct {
	expansion
	jacobian []float64
	hessians func() []float64
}

func (f expansion) tabulate() tabulated {
	return tabulated{f, f.table(1), sync.OnceValue(func() []float64 { return f.table(2) })}
}

// table has a column for each derivative of the order, in the order of a Jet.
func (f expansion) table(order int) []float64 {
	size, terms := f.size(), f.size()
	columns, d := f.Size()
	for range order {
		terms, columns = f.termsOfDerivatives(terms), columns*d
	}
	table, column, derived := vector(terms*columns), 0, vector(order*size)
	var add func(coefficients []float64, order int)
	add = func(coefficients []float64, order int) {
		if order == 0 {
			for term, coefficient := range coefficients[:terms] {
				table[term*columns+column] = coefficient
			}
			column++
			return
		}
		for axis := range d {
			add(f.differentiate(row(derived, order-1, size), coefficients, axis), order-1)
		}
	}
	for coefficients := range slices.Chunk(f.coefficients, size) {
		add(coefficients, order)
	}
	return table
}

// termsOfDerivatives is how many of the first terms make up the derivatives of the first count.
func (b *basis) termsOfDerivatives(count int) (needed int) {
	for _, s := range slices.Concat(b.slopes...) {
		if s.term < count {
			needed = max(needed, s.lower+1)
		}
	}
	return needed
}

func (t tabulated) Evaluate(x []float64, jet *Jet, second bool) {
	terms := t.expand(jet.Scratch(t.size()), x)
	apply(jet.Value, t.coefficients, terms)
	lookUp := func(dst, table []float64) {
		clear(dst)
		kernel.Combine(dst, terms[:len(table)/len(dst)], table, len(dst))
	}
	if lookUp(jet.Jacobian, t.jacobian); second {
		lookUp(jet.Hessians, t.hessians())
	}
}
