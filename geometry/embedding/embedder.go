package embedding

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/internal/unionfind"
	"github.com/tubular/tubular/geometry/metric"
	"github.com/tubular/tubular/geometry/neighbours"
)

// An embedder takes a metric through the stages of Embed.
type embedder struct {
	metric.Metric
	signature
	dim    int
	random *rand.Rand
	tell   func(stage string, done float64)

	// unit is about the mean distance.
	unit float64
	// chosen holds each node's point, and nodeOf each point's node. Points that coincide share a node.
	chosen, nodeOf []int
	nearest        metric.Graph
}

func (e *embedder) progress(stage string) func(done float64) {
	if e.tell == nil {
		return func(float64) {}
	}
	e.tell(stage, 0)
	return func(done float64) { e.tell(stage, done) }
}

// chooseNodes sets the unit, and shuffles the distinct points into nodes.
func (e *embedder) chooseNodes(ctx context.Context) (err error) {
	const unitSources = 8
	n, order := e.Len(), e.random.Perm(e.Len())
	means := make([]float64, min(n, unitSources))
	err = eachRow(ctx, e, order[:len(means)], e.progress("finding neighbours"), func(k int, distances []float64) {
		means[k] = floats.Sum(distances) / float64(n*len(means))
	})
	if err != nil {
		return err
	}
	e.unit = floats.Sum(means)
	if err := checkUnit(e.unit); err != nil {
		return err
	}
	e.nearest, err = e.Nearest(ctx, nearCount)
	if err != nil {
		return err
	}
	twins := unionfind.New(n)
	for i, list := range e.nearest {
		for _, to := range list {
			if to.Distance <= twinDistance*e.unit {
				twins.Join(i, to.Index)
			}
		}
	}
	// Numbering makes each entry its set's root.
	if len(twins.Number(func(int) bool { return true })) < 2 {
		return checkUnit(0)
	}
	e.chosen, e.nodeOf = slices.DeleteFunc(order, func(i int) bool { return int(twins[i]) != i }), make([]int, n)
	for node, i := range e.chosen {
		e.nodeOf[i] = node
	}
	for i, root := range twins {
		e.nodeOf[i] = e.nodeOf[root]
	}
	return nil
}

// choose runs the race and its final, and returns the winner, which holds a sample of the nodes.
func (e *embedder) choose(ctx context.Context) (*layout, error) {
	size := min(len(e.chosen), finalShare*raceSize(e.dim))
	sample, err := measurePairs(ctx, e, e.chosen[:size], size, e.progress("measuring a sample"))
	if err != nil {
		return nil, err
	}
	sample.divide(e.unit)
	s := search{sample.first(raceSize(e.dim)), e.factors(e.unit), e.dim, e.random}
	field, err := s.run(ctx, e.progress("comparing spaces and starts"))
	if err != nil {
		return nil, err
	}
	for _, l := range field {
		l.grow(sample, e.random)
	}
	s.pairs = sample
	challengers, err := s.challengers(field)
	if err != nil {
		return nil, err
	}
	field = append(field, challengers...)
	if err := race(ctx, field, sample, sprint); err != nil {
		return nil, err
	}
	field = field[:min(len(field), 2)]
	if err := race(ctx, field, sample, lap); err != nil {
		return nil, err
	}
	if e.asked == nil {
		return field[0].tidy(), nil
	}
	return field[0], nil
}

// finish adds the other nodes to a layout, and fits them all.
func (e *embedder) finish(ctx context.Context, l *layout) error {
	all, err := measurePairs(ctx, e, e.chosen, landmarksFor(len(e.chosen), e.dim), e.progress("measuring from landmarks"))
	if err != nil {
		return err
	}
	if all.landmarks < all.nodes {
		all.near = e.localPairs(all.landmarks)
	}
	all.divide(e.unit)
	l.grow(all, e.random)
	stages, progress, steps := polishFor(all.count()), e.progress("fitting"), 0
	return l.polish(ctx, all, stages, func() {
		steps++
		progress(float64(steps) / float64(stepsOf(stages)))
	})
}

// localPairs joins each node to its nearest, unless one is a landmark, whose pairs are all there already.
func (e *embedder) localPairs(landmarks int) metric.Graph {
	lists := make(metric.Graph, len(e.chosen))
	for node := landmarks; node < len(lists); node++ {
		for _, to := range e.nearest[e.chosen[node]] {
			if other := e.nodeOf[to.Index]; other >= landmarks && e.chosen[other] == to.Index {
				lists[node] = append(lists[node], neighbours.Neighbour{Index: other, Distance: to.Distance})
			}
		}
	}
	return lists.Join(func(int, int) bool { return true })
}
