package implicit

// Function is a map F from R^d to R^m with its derivatives. Many goroutines call it at once.
type Function interface {
	// Size returns m and d.
	Size() (equations, variables int)
	// Evaluate overwrites the jet's Value and Jacobian, and its Hessians too if second is set.
	Evaluate(x []float64, jet *Jet, second bool)
}

// Jet holds F and its derivatives at a point, row by row.
type Jet struct {
	Value    []float64 // m
	Jacobian []float64 // m × d
	Hessians []float64 // m × d × d
	scratch  []float64
}

// NewJet returns a jet of the right size for f.
func NewJet(f Function) *Jet {
	m, d := f.Size()
	return &Jet{Value: make([]float64, m), Jacobian: make([]float64, m*d), Hessians: make([]float64, m*d*d)}
}

// Scratch lends a Function n numbers of working memory, with whatever they last held.
func (j *Jet) Scratch(n int) []float64 {
	if len(j.scratch) < n {
		j.scratch = make([]float64, n)
	}
	return j.scratch[:n]
}

// Range is a closed interval. NaN ends stand for no values at all.
type Range struct{ Low, High float64 }

// furthestFrom is how far the range extends from v.
func (r Range) furthestFrom(v float64) float64 { return max(r.High-v, v-r.Low) }

// Bounds is to a cell what a Jet is to a point.
type Bounds struct {
	Value, Jacobian, Hessians []Range
	scratch                   []Range
}

// NewBounds returns bounds of the right size for f.
func NewBounds(f Function) *Bounds {
	m, d := f.Size()
	return &Bounds{Value: make([]Range, m), Jacobian: make([]Range, m*d), Hessians: make([]Range, m*d*d)}
}

// Scratch lends a Function n ranges of working memory, with whatever they last held.
func (b *Bounds) Scratch(n int) []Range {
	if len(b.scratch) < n {
		b.scratch = make([]Range, n)
	}
	return b.scratch[:n]
}

// Bounded is a Function that can bound itself over a cell, as interval arithmetic does.
type Bounded interface {
	Function
	// Bound encloses the derivatives up to the given order, from 0 to 2, wherever in the cell they are defined.
	Bound(cell []Range, bounds *Bounds, order int)
	// Cost is roughly the number of operations in one evaluation.
	Cost() int
}
