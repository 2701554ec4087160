package conditional

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/schema"
)

// A hold is what a question does with a column.
type hold byte

const (
	fixed hold = iota
	ranged
	open
)

// A pattern is the work that all questions with the same holds share.
type pattern struct {
	*Model
	holds []hold
	// held lists the fixed columns, of which there are so many values, and then the ranged.
	held   []int
	values int
	// loose has, for each span, the tied columns that follow from the others.
	loose [][]int
	// chains has an entry for each group of each branch.
	chains [][]chain
}

// A chain draws a group's columns one by one, each given those before: the fixed, the ranged, then the rest.
type chain struct {
	*group
	order []int
	// steps counts the columns that the conditions bear on.
	steps int
	// roots has, for each term, the lower Cholesky factor of its covariance in that order.
	roots []mat.TriDense
}

func (m *Model) newPattern(holds []hold) (*pattern, error) {
	p := &pattern{Model: m, holds: holds}
	for _, wanted := range []hold{fixed, ranged} {
		p.values = len(p.held)
		for column, h := range holds {
			if h == wanted {
				p.held = append(p.held, column)
			}
		}
	}
	// A loose column is drawn freely. If it has a range, that is checked afterwards.
	drawn := slices.Clone(holds)
	for _, span := range m.layout.Spans {
		loose := span.Loose(func(column int) bool { return holds[column] == open })
		if loose == nil {
			loose = span.Loose(func(column int) bool { return holds[column] == ranged })
			loose = loose[:min(len(loose), 1)]
		}
		for _, column := range loose {
			drawn[column] = open
		}
		p.loose = append(p.loose, loose)
	}
	p.chains = make([][]chain, len(m.branches))
	for b, branch := range m.branches {
		for g := range branch.groups {
			c, err := newChain(&branch.groups[g], drawn)
			if err != nil {
				return nil, err
			}
			p.chains[b] = append(p.chains[b], c)
		}
	}
	return p, nil
}

func newChain(g *group, holds []hold) (chain, error) {
	// jitter, a share of each variance, outweighs rounding in a term that is nearly singular.
	const jitter = 1e-12
	c := chain{group: g, roots: make([]mat.TriDense, len(g.terms))}
	for column := g.from; column < g.to; column++ {
		c.order = append(c.order, column)
		if holds[column] != open {
			c.steps++
		}
	}
	slices.SortStableFunc(c.order, func(a, b int) int { return int(holds[a]) - int(holds[b]) })
	ordered := mat.NewSymDense(len(c.order), nil)
	var cholesky mat.Cholesky
	for k, t := range g.terms {
		for i, a := range c.order {
			for j, b := range c.order[:i+1] {
				ordered.SetSym(i, j, t.covariance.At(a-g.from, b-g.from))
			}
			ordered.SetSym(i, i, (1+jitter)*ordered.At(i, i))
		}
		if !cholesky.Factorize(ordered) {
			return c, errors.New("a term of the model's mixture has no spread; train the model again")
		}
		cholesky.LTo(&c.roots[k])
	}
	return c, nil
}

// A question holds each column between two bounds. Those of an angle may lie outside its extent.
type question struct {
	*pattern
	low, high []float64
}

// bounds returns a condition's bounds within its column's extent. They are out of order where it allows nothing.
// A range of angles runs upward from its first bound, so 170:-170 and 170:190 are the same 20°.
func (m *Model) bounds(c schema.Condition) (low, high float64) {
	extent := m.layout.Extents[c.Column]
	turn := extent.High - extent.Low
	if !extent.Periodic || max(math.Abs(c.Low), math.Abs(c.High)) > turn {
		return max(c.Low, extent.Low), min(c.High, extent.High)
	}
	if c.Low > c.High {
		return c.Low, c.High + turn*math.Ceil((c.Low-c.High)/turn)
	}
	return c.Low, min(c.High, c.Low+turn)
}

// nearest returns the value nearest to this one that the question allows, as its column writes it.
func (q *question) nearest(column int, value float64) float64 {
	extent, low, high := q.layout.Extents[column], q.low[column], q.high[column]
	return extent.Write(min(max(extent.Near(value, (low+high)/2), low), high))
}

func (q *question) allows(column int, value float64) bool {
	value = q.layout.Extents[column].Near(value, (q.low[column]+q.high[column])/2)
	return value >= q.low[column] && value <= q.high[column]
}

// meets reports whether a row meets all the conditions.
func (q *question) meets(row []float64) bool {
	return !slices.ContainsFunc(q.held, func(column int) bool { return !q.allows(column, row[column]) })
}

// finish moves a row that all but meets the conditions onto them, and reports whether it could.
func (q *question) finish(row []float64) bool {
	q.turn(row)
	for _, column := range q.held {
		row[column] = q.nearest(column, row[column])
	}
	for k, span := range q.layout.Spans {
		if q.loose[k] != nil {
			span.Settle(row, q.loose[k])
		}
		if span.Signed && q.overshoots(k, row) {
			return false
		}
	}
	return q.meets(row) && !slices.ContainsFunc(row, math.IsNaN)
}
