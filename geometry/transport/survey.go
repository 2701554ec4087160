package transport

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// A survey proposes so many arcs for each source and for each sink. Of a source's, the first
	// cheapest are its best; the rest reach a little further, and let mass move in long strides.
	perSource = 8
	cheapest  = 4
	perSink   = 4
	// unreachable is the reduced cost of the columns that pad a row.
	unreachable = 1e300
)

// duals are prices at the sources and sinks. An arc's reduced cost is its cost less both its prices.
// When none is negative, the mean prices add up to a lower bound on the cost of every plan.
type duals struct{ source, sink []float64 }

// survey holds what one pass over all pairs learns: low reduced costs at each source, least
// first, and at each sink, each tagged with the arc's other end (see kernel.TrackMinima).
type survey struct {
	ofSource [][perSource]float64
	ofSink   [perSink][]float64
}

func (c *costTable) survey(ctx context.Context, prices duals) (survey, error) {
	width := kernel.Padded(len(prices.sink))
	offsets := slices.Repeat([]float64{-unreachable}, width)
	copy(offsets, prices.sink)
	found := survey{ofSource: make([][perSource]float64, len(prices.source))}
	minima := make([][perSink][]float64, parallel.Workers())
	err := c.eachRow(ctx, len(prices.source), width, func(worker, row int, costs []float64) {
		inColumn := &minima[worker][row%perSink]
		if *inColumn == nil {
			*inColumn = slices.Repeat([]float64{unreachable}, width)
		}
		var inRow [kernel.Tile]float64
		kernel.TrackMinima(&inRow, *inColumn, costs, offsets, prices.source[row], row)
		found.ofSource[row] = shortlist(&inRow)
	})
	for k := range found.ofSink {
		least := slices.Repeat([]float64{unreachable}, width)
		for _, ofWorker := range minima {
			for j, v := range ofWorker[k] {
				least[j] = min(least[j], v)
			}
		}
		found.ofSink[k] = least[:len(prices.sink)]
	}
	return found, err
}

// shortlist takes the cheapest of a row's minima, in order, and a few more from evenly spaced lanes.
func shortlist(minima *[kernel.Tile]float64) (list [perSource]float64) {
	for k := range cheapest {
		list[k] = math.Inf(1)
	}
	for _, v := range minima {
		k := cheapest - 1
		if v >= list[k] {
			continue
		}
		for ; k > 0 && v < list[k-1]; k-- {
			list[k] = list[k-1]
		}
		list[k] = v
	}
	// Digits of a reduced cost vary the lanes from one survey to the next, and repeatably.
	first := int(math.Float64bits(list[cheapest-1]) / kernel.TagLimit % kernel.Tile)
	for k := cheapest; k < perSource; k++ {
		list[k] = minima[(first+k*kernel.Tile/(perSource-cheapest))%kernel.Tile]
	}
	return list
}

func isArc(reducedCost float64) bool { return reducedCost < unreachable/2 }

// extend turns the prices of the first sources into feasible prices for n sources and m sinks: each
// sink, then each source, takes the highest price that it can. spread is the mean reduced cost of
// the last of a source's cheapest arcs.
func (c *costTable) extend(ctx context.Context, known []float64, n, m int) (prices duals, spread float64, err error) {
	prices = duals{source: make([]float64, n), sink: make([]float64, m)}
	found, err := c.survey(ctx, duals{source: known, sink: prices.sink})
	if err != nil {
		return duals{}, 0, err
	}
	for j := range prices.sink {
		prices.sink[j] = unreachable
		for _, least := range found.ofSink {
			prices.sink[j] = min(prices.sink[j], least[j])
		}
	}
	if found, err = c.survey(ctx, prices); err != nil {
		return duals{}, 0, err
	}
	for i, least := range found.ofSource {
		prices.source[i] = least[0]
		spread += (least[min(cheapest, m)-1] - least[0]) / float64(n)
	}
	return prices, spread, nil
}
