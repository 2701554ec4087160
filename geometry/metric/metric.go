package metric

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/parallel"
)

// A Metric is the symmetric distances between some points. Its methods are safe for concurrent calls.
type Metric interface {
	Len() int
	// From sets dst[j] to the distance from point i to point j, for every j.
	From(dst []float64, i int)
	// Nearest lists up to count other points for each, nearest first.
	Nearest(ctx context.Context, count int) (Graph, error)
}

// listsAtOnce is the number of points that a core takes at a time.
const listsAtOnce = 64

// Straight measures a cloud along straight lines.
type Straight struct{ cloud.Cloud }

// From implements Metric.
func (s Straight) From(dst []float64, i int) {
	for j := range dst {
		dst[j] = floats.Distance(s.At(i), s.At(j), 2)
	}
}

// Nearest implements Metric.
func (s Straight) Nearest(ctx context.Context, count int) (Graph, error) {
	index, lists := neighbours.New(s.Cloud), make(Graph, s.Len())
	err := parallel.For(ctx, len(lists), listsAtOnce, func(_, from, to int) {
		searcher := index.NewSearcher()
		for i := from; i < to; i++ {
			lists[i] = othersThan(i, searcher.Nearest(s.At(i), count+1), count)
		}
	})
	return lists, err
}

// othersThan copies the first count of a list, without point i.
func othersThan(i int, list []neighbours.Neighbour, count int) []neighbours.Neighbour {
	others := make([]neighbours.Neighbour, 0, min(count, len(list)))
	for _, to := range list {
		if to.Index != i && len(others) < count {
			others = append(others, to)
		}
	}
	return others
}
