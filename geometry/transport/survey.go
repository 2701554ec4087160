package transport

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// A survey proposes so many arcs for each source and for each sink.
	perSource = 6
	perSink   = 4
	// unreachable is the reduced cost of the columns that pad a row.
	unreachable = 1e300
)

// duals are prices at the sources and sinks. An arc's reduced cost is its cost less both its prices.
// When none is negative, the mean prices add up to a lower bound on the cost of every plan.
type duals struct{ source, sink []float64 }

// survey holds what one pass over all pairs learns: the least reduced costs of each source, in
// order, and of each sink, each tagged with the arc's other end (see kernel.TrackMinima).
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
		keepLeast(&found.ofSource[row], inRow[:])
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

// keepLeast fills least with the least values, in order.
func keepLeast(least *[perSource]float64, values []float64) {
	for k := range least {
		least[k] = math.Inf(1)
	}
	for _, v := range values {
		k := perSource - 1
		if v >= least[k] {
			continue
		}
		for ; k > 0 && v < least[k-1]; k-- {
			least[k] = least[k-1]
		}
		least[k] = v
	}
}

func isArc(reducedCost float64) bool { return reducedCost < unreachable/2 }

// extend turns the prices of the first sources into feasible prices for n sources and m sinks: each
// sink, then each source, takes the highest price that it can. spread is the mean reduced cost of
// a source's last candidate.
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
		spread += (least[min(perSource, m)-1] - least[0]) / float64(n)
	}
	return prices, spread, nil
}
