package masked

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
)

const (
	// pilotRows try out the ranges of a query.
	pilotRows = 512
	// A sample picks among so many candidates for each that is of use, at most mostCandidates. Resampling
	// from K that are of use is off by about 1/K.
	usefulCandidates, mostCandidates = 8, 64
)

// A Query draws rows that meet some conditions. Values are shown to the network from the start. Ranges are
// drawn first, each from its truncated law, which is exact for one. For several, each sample is picked from
// a few candidates by the product of their chances.
type Query struct {
	Model
	values []float64
	ranges []schema.Condition
	// Candidates is the number that each sample is picked from.
	Candidates int
	// Chance is that of the ranges, given the values.
	Chance float64
}

// Possible narrows a condition to the values that the column can take, and reports whether any is left.
// It also returns all that it can take. A range of angles may start in any turn, and needs both its ends.
func (m Model) Possible(c schema.Condition) (narrowed, whole schema.Condition, ok bool) {
	at, column := m.slots[c.Column], m.Columns[c.Column]
	if at.labels > 0 {
		return c, schema.Condition{Labels: firstIndices(at.labels)}, len(c.Labels) > 0
	}
	whole = m.Marginals[at.index].whole(column)
	if column.Turn > 0 {
		return c, whole, m.Marginals[at.index].arcs(c, whole) != nil
	}
	if step := column.Step; step > 0 && c.Low < c.High {
		// The margin keeps a bound that is on the grid, but for rounding.
		const margin = 1e-6
		c.Low, c.High = step*math.Ceil(c.Low/step-margin), step*math.Floor(c.High/step+margin)
		ok = c.Low <= c.High && c.Low <= whole.High+step/2 && c.High >= whole.Low-step/2
		c.Low, c.High = column.Round(max(c.Low, whole.Low)), column.Round(min(c.High, whole.High))
		return c, whole, ok
	}
	c.Low, c.High = max(c.Low, whole.Low), min(c.High, whole.High)
	return c, whole, c.Low <= c.High
}

// Ask prepares a query of conditions that are Possible, and narrowed.
func (m Model) Ask(ctx context.Context, conditions []schema.Condition) (Query, error) {
	q := Query{Model: m, values: slices.Repeat([]float64{math.NaN()}, len(m.Columns)), Candidates: 1, Chance: 1}
	for _, c := range conditions {
		if value, isOne := c.Value(); isOne {
			q.values[c.Column] = value
		} else {
			q.ranges = append(q.ranges, c)
		}
	}
	// The tightest range is best drawn first, and the evenness of the pilot's weights tells which that is.
	best, bestUse := q, -1.0
	for first := range q.ranges {
		trial := q
		trial.ranges = slices.Concat(q.ranges[first:], q.ranges[:first])
		weights, err := trial.propose(m.newBlock(ctx, pilotRows), diffusion.Streams(0, 0, pilotRows), 1)
		if err != nil {
			return q, err
		}
		trial.Chance = floats.Sum(weights) / pilotRows
		use := trial.Chance * trial.Chance * pilotRows / max(floats.Dot(weights, weights), math.SmallestNonzeroFloat64)
		if len(q.ranges) > 1 {
			trial.Candidates = int(min(math.Ceil(usefulCandidates/use), mostCandidates))
		}
		if use > bestUse {
			best, bestUse = trial, use
		}
	}
	return best, nil
}

// Calls is the number of network calls for each sample.
func (q Query) Calls() int {
	calls := len(q.ranges) * (q.Candidates - 1)
	for _, value := range q.values {
		if math.IsNaN(value) {
			calls++
		}
	}
	return calls
}

// propose draws the ranges in each row of a block, and returns their chances. So many rows share a stream.
func (q Query) propose(b *block, streams []*rand.Rand, sharing int) ([]float64, error) {
	weights, order := slices.Repeat([]float64{1}, len(b.states)), []int{}
	for i := range b.states {
		b.revealRow(i, q.values)
	}
	for _, c := range q.ranges {
		order = append(order, c.Column)
	}
	return weights, b.unmask(order, everyCell, func(i, column int, l law) float64 {
		value, chance := l.drawGiven(q.ranges[slices.Index(order, column)], streams[i/sharing])
		weights[i] *= chance
		return value
	})
}

// Sample returns the n samples from number first on.
func (q Query) Sample(ctx context.Context, seed uint64, first, n int) (cloud.Cloud, error) {
	samples := cloud.New(n, len(q.Columns))
	return samples, q.inBlocks(ctx, n, blockRows, func(b *block, from int) error {
		count := len(b.states)
		streams, candidates := diffusion.Streams(seed, first+from, count), b
		if q.Candidates > 1 {
			candidates = q.newBlock(ctx, count*q.Candidates)
		}
		weights, err := q.propose(candidates, streams, q.Candidates)
		if err != nil {
			return err
		}
		for i := 0; i < count && q.Candidates > 1; i++ {
			own := weights[i*q.Candidates:][:q.Candidates]
			b.states[i] = candidates.states[i*q.Candidates+pick(own, floats.Sum(own)*streams[i].Float64())]
		}
		return b.complete(samples.Slice(from, from+count), streams)
	})
}
