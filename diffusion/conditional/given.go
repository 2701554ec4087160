package conditional

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
)

// mostRanges bounds a row's calls and memory, since each range adds a call to every step.
const mostRanges = 32

var (
	// ErrImpossible says that the model has no row that meets the conditions.
	ErrImpossible = errors.New("the model has no such row")
	// ErrManyRanges says that there are too many ranges to guide a row into.
	ErrManyRanges = fmt.Errorf("rare conditions may hold at most %d ranges", mostRanges)
)

const (
	// Conditions farther out than all but leastReach of the mixture are beyond what its data could have taught it.
	leastReach = 1e-7
	// The outermost cells of a flat model know little of its tails, beyond all but tailReach of it. There the flow
	// starts from tailNoise times the usual noise, which leaves more to the network. Elsewhere that would blur modes together.
	tailReach, tailNoise = 0.02, 4
	// Of trials attempts, at least leastArrivals must arrive. A sample then fails mostAttempts with a chance of about 1e-12.
	trials, leastArrivals, mostAttempts = 128, 12, 300
)

// A Given draws the rows that meet some conditions.
type Given struct {
	// Sample returns the n rows from number first on. A row depends on the seed and its number only.
	Sample Source
	// Calls is the mean number of network calls for a row.
	Calls float64
}

// Given takes at most one condition for each column, and fails with ErrImpossible if no row meets them all.
// A range of angles runs upward from its first bound, so 170:-170 and 170:190 are the same 20°.
func (m *Model) Given(ctx context.Context, conditions []schema.Condition) (*Given, error) {
	if m.inner != nil {
		return m.givenMatrices(ctx, conditions)
	}
	q, holds, isPossible := m.ask(m.asWritten(conditions))
	if !isPossible {
		return nil, ErrImpossible
	}
	var err error
	q.pattern, err = m.newPattern(holds)
	if err != nil {
		return nil, err
	}
	if len(q.held)-q.values > mostRanges {
		return nil, ErrManyRanges
	}
	p := q.propose()
	if !p.isWithinReach() {
		return nil, ErrImpossible
	}
	if p.isInTail() {
		higher := *m
		higher.sigmas = levels(tailNoise*m.sigmas[0], m.sigmas[len(m.sigmas)-1])
		p.Model = &higher
	}
	if err := p.reweigh(ctx); err != nil {
		return nil, err
	}
	_, stray, err := p.draw(ctx, slices.Repeat([]*proposal{p}, trials), diffusion.Streams(0, 0, trials), 1)
	if err != nil {
		return nil, err
	}
	if trials-stray < leastArrivals {
		return nil, ErrImpossible
	}
	calls := len(p.sigmas) * (1 + p.probes())
	if m.radius > 0 {
		calls++
	}
	return &Given{p.sample, float64(calls) * trials / float64(trials-stray)}, nil
}

func (p *proposal) isWithinReach() bool {
	return p.logReach > math.Log(leastReach) && !p.branch.isEmpty()
}

// isInTail reports whether the conditions are rare ones, at one end of a column, in a flat model that has no shape.
func (p *proposal) isInTail() bool {
	cells := p.branches[0].groups[0]
	if cells.source != nil || p.radius > 0 || p.logReach > math.Log(tailReach) {
		return false
	}
	return slices.ContainsFunc(p.held, func(column int) bool {
		var above, below float64
		for _, cell := range cells.terms {
			if cell.mean[column] > p.low[column] {
				above += math.Exp(cell.logWeight)
			}
			if cell.mean[column] < p.high[column] {
				below += math.Exp(cell.logWeight)
			}
		}
		return min(above, below) < tailReach
	})
}

// ask returns the question of the conditions, without its pattern, and whether each leaves its column any value.
func (m *Model) ask(conditions []schema.Condition) (q question, holds []hold, isPossible bool) {
	holds = slices.Repeat([]hold{open}, len(m.layout.Extents))
	q.low, q.high = make([]float64, len(holds)), make([]float64, len(holds))
	for column, extent := range m.layout.Extents {
		q.low[column], q.high[column] = extent.Low, extent.High
	}
	isPossible = true
	for _, c := range conditions {
		low, high := m.bounds(c)
		q.low[c.Column], q.high[c.Column], holds[c.Column] = low, high, ranged
		if low == high {
			holds[c.Column] = fixed
		}
		isPossible = isPossible && low <= high && !math.IsInf(low, 1) && !math.IsInf(high, -1)
	}
	return q, holds, isPossible
}

// Test returns a function that reports whether a row meets the conditions, read as Given reads them.
func (m *Model) Test(conditions []schema.Condition) func(row []float64) bool {
	q, _, _ := m.ask(conditions)
	q.pattern = &pattern{Model: m}
	for _, c := range conditions {
		q.held = append(q.held, c.Column)
	}
	return q.meets
}

func (p *proposal) sample(ctx context.Context, seed uint64, first, n int) (cloud.Cloud, error) {
	rows, stray, err := p.draw(ctx, slices.Repeat([]*proposal{p}, n), diffusion.Streams(seed, first, n), mostAttempts)
	if err == nil && stray > 0 {
		err = errors.New("the model can barely meet the conditions; widen them")
	}
	return rows, err
}
