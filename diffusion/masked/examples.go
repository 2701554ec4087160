package masked

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/parallel"
)

// Examples are partly hidden rows, and what the network should have predicted of the hidden cells.
type Examples struct {
	Features cloud.Cloud
	// Lows and Widths give, for each component of each number, the cell that holds the true value, in the
	// component's frame. Rarities holds one over the cell's share of its column.
	Lows, Widths, Rarities cloud.Cloud
	// Weights has each number's share of a row's loss, and Labels each true label's. A row's sum to 1.
	Weights, Labels cloud.Cloud
}

const (
	// maskRows is the number of rows that share a mask, and so a regression.
	maskRows = 8
	// orderedShare of the masks are those that sampling meets, and nextShare of their loss is on the
	// column that it draws next. The others hide cells at random, for conditions and gaps.
	orderedShare, nextShare = 0.5, 0.7
)

// Training draws n examples from the training rows.
func (f *Fitted) Training(n int, random *rand.Rand) Examples {
	return f.examples(n, random, func(random *rand.Rand) (*Gaussian, func() []float64) {
		fold := random.IntN(min(folds, f.rows.Len()))
		count := (f.rows.Len() - fold + folds - 1) / folds
		return f.withoutFold[fold], func() []float64 { return f.rows.At(fold + folds*random.IntN(count)) }
	})
}

// Validation draws n examples from other rows.
func (f *Fitted) Validation(rows cloud.Cloud, n int, random *rand.Rand) Examples {
	return f.examples(n, random, func(random *rand.Rand) (*Gaussian, func() []float64) {
		return f.Gaussian, func() []float64 { return rows.At(random.IntN(rows.Len())) }
	})
}

// A source gives a Gaussian, and rows that it was not fitted to.
type source func(*rand.Rand) (*Gaussian, func() []float64)

func (f *Fitted) examples(n int, random *rand.Rand, from source) Examples {
	const chunk = 8 * maskRows
	numbers := len(f.Marginals)
	e := Examples{
		Features: cloud.New(n, f.features), Lows: cloud.New(n, Components*numbers), Widths: cloud.New(n, Components*numbers),
		Rarities: cloud.New(n, numbers), Weights: cloud.New(n, numbers), Labels: cloud.New(n, len(f.Frequencies)),
	}
	seed := random.Uint64()
	_ = parallel.For(context.Background(), n, chunk, func(_, first, end int) {
		random, s := rand.New(rand.NewPCG(seed, uint64(first))), &f.newStates(1)[0]
		var r regression
		for i := first; i < end; i += maskRows {
			gaussian, nextRow := from(random)
			shown, hidden, ordered := f.drawMask(random)
			for k := i; k < min(i+maskRows, end); k++ {
				row := nextRow()
				f.forget(s)
				for _, column := range shown {
					f.reveal(s, column, row[column])
				}
				f.regress(s, gaussian, &r)
				copy(e.Features.At(k), s.features)
				f.setTargets(e, k, s, row, hidden, ordered)
			}
		}
	})
	return e
}

func (f *Fitted) drawMask(random *rand.Rand) (shown, hidden []int, ordered bool) {
	order, least := f.Order, min(f.leading, len(f.Order)-1)
	if ordered = random.Float64() < orderedShare; !ordered {
		order, least = random.Perm(len(order)), 0
	}
	count := least + random.IntN(len(order)-least)
	return order[:count], order[count:], ordered
}

func (f *Fitted) setTargets(e Examples, i int, s *state, row []float64, hidden []int, ordered bool) {
	hidden = slices.DeleteFunc(slices.Clone(hidden), func(column int) bool { return math.IsNaN(row[column]) })
	for k, column := range hidden {
		weight := 1 / float64(len(hidden))
		if ordered {
			weight *= 1 - nextShare
		}
		if ordered && k == 0 {
			weight += nextShare
		}
		at, value := f.slots[column], row[column]
		if at.labels > 0 {
			e.Labels.At(i)[at.index+int(value)] = weight
			continue
		}
		m := &f.Marginals[at.index]
		value = m.unwrap(value)
		low, high := m.edges(value, value)
		for space, frame := range f.frames(s, column) {
			from, to := frame.place(low), frame.place(high)
			for c := range Components / 2 {
				at := at.index*Components + space*Components/2 + c
				e.Lows.At(i)[at], e.Widths.At(i)[at] = min(max(from, -farthest), farthest), min(to-from, farthest)
			}
		}
		// Outside the knots a cell has no share, and the smooth scale's stands in.
		share := max(interpolate(m.Knots, m.Shares, high)-interpolate(m.Knots, m.Shares, low), min(1e-4*(high-low)*m.slope(value), sliver))
		e.Weights.At(i)[at.index], e.Rarities.At(i)[at.index] = weight, 1/max(share, sliver*sliver)
	}
}
