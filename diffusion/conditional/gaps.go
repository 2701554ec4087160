package conditional

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
)

const (
	// gapAttempts is few, because a row that lies off the model never arrives, and must still be filled.
	gapAttempts = 3
	// The mean of meanDraws draws has a squared error 1/64 above that of the true mean.
	meanDraws = 64
	// batchNumbers bounds the numbers in the points that go to the network at once.
	batchNumbers = 1 << 15
)

func (m *Model) checkColumns(rows cloud.Cloud) error {
	if rows.Len() > 0 && rows.Dim != len(m.layout.Extents) {
		return fmt.Errorf("the rows have %d columns, and the model %d", rows.Dim, len(m.layout.Extents))
	}
	return nil
}

// eachPattern hands over the rows' known cells as questions, in batches of at most so many that have the same
// gaps, with the rows' numbers.
func (m *Model) eachPattern(rows cloud.Cloud, batch int, work func(numbers []int, questions []question) error) error {
	if err := m.checkColumns(rows); err != nil {
		return err
	}
	var keys []string
	numbers := map[string][]int{}
	for i, row := range rows.Rows() {
		_, holds, isPossible := m.ask(cellsOf(row))
		if !isPossible {
			return &space.RowError{Row: i, Problem: "a value lies outside its column's range; correct it, or make it a gap"}
		}
		key := string(holds)
		if numbers[key] == nil {
			keys = append(keys, key)
		}
		numbers[key] = append(numbers[key], i)
	}
	for _, key := range keys {
		p, err := m.newPattern([]hold(key))
		if err != nil {
			return err
		}
		for some := range slices.Chunk(numbers[key], batch) {
			questions := make([]question, len(some))
			for j, i := range some {
				questions[j], _, _ = m.ask(cellsOf(rows.At(i)))
				questions[j].pattern = p
			}
			if err := work(some, questions); err != nil {
				return err
			}
		}
	}
	return nil
}

func cellsOf(row []float64) (cells []schema.Condition) {
	for column, value := range row {
		if !math.IsNaN(value) {
			cells = append(cells, schema.Condition{Column: column, Low: value, High: value})
		}
	}
	return cells
}

// fill hands use so many completions of each row that has a gap.
func (m *Model) fill(
	ctx context.Context, rows cloud.Cloud, draws int,
	streamsOf func(i int) []*rand.Rand, use func(i int, q *question, drawn cloud.Cloud),
) error {
	batch := max(1, batchNumbers/(draws*m.standard.Width()))
	return m.eachPattern(rows, batch, func(numbers []int, questions []question) error {
		p := questions[0].pattern
		if p.values == rows.Dim {
			return nil
		}
		var proposals []*proposal
		var streams []*rand.Rand
		for j, q := range questions {
			proposals = append(proposals, slices.Repeat([]*proposal{q.propose()}, draws)...)
			streams = append(streams, streamsOf(numbers[j])...)
		}
		drawn, _, err := p.draw(ctx, proposals, streams, gapAttempts)
		if err != nil {
			return err
		}
		for j, i := range numbers {
			own := drawn.Slice(j*draws, (j+1)*draws)
			if floats.HasNaN(own.Coords) {
				return &space.RowError{Row: i, Problem: "no point of the model has its cells; correct them, or make them gaps"}
			}
			use(i, &questions[j], own)
		}
		return nil
	})
}

// fillGaps copies cells to the gaps of a row.
func fillGaps(row, cells []float64) {
	for column, value := range row {
		if math.IsNaN(value) {
			row[column] = cells[column]
		}
	}
}

// Complete returns so many copies of each row, one after another, with the gaps, which are NaN, drawn given the
// other cells. Row i counts as number first + i, and its draws depend only on that and the seed.
func (m *Model) Complete(ctx context.Context, rows cloud.Cloud, draws int, seed uint64, first int) (cloud.Cloud, error) {
	if draws < 1 {
		return cloud.Cloud{}, fmt.Errorf("the number of draws must be at least 1, not %d", draws)
	}
	completed := cloud.New(rows.Len()*draws, rows.Dim)
	for k := range completed.Len() {
		copy(completed.At(k), rows.At(k/draws))
	}
	if m.inner != nil {
		return completed, m.completeMatrices(ctx, completed, draws, seed, first)
	}
	streamsOf := func(i int) []*rand.Rand { return diffusion.Streams(diffusion.Stream(seed, first+i).Uint64(), 0, draws) }
	return completed, m.fill(ctx, rows, draws, streamsOf, func(i int, _ *question, drawn cloud.Cloud) {
		for k, row := range drawn.Rows() {
			fillGaps(completed.At(i*draws+k), row)
		}
	})
}

// Impute returns the rows with the mean of some draws in each gap. An angle's mean is circular, and coordinates of a
// sphere or a hyperboloid are moved onto it. A mean that lies between modes gives way to one of them.
// A row's result depends on that row only.
func (m *Model) Impute(ctx context.Context, rows cloud.Cloud) (cloud.Cloud, error) {
	imputed := rows.Clone()
	if m.inner != nil {
		return imputed, m.imputeMatrices(ctx, imputed)
	}
	streamsOf := func(int) []*rand.Rand { return diffusion.Streams(0, 0, meanDraws) }
	return imputed, m.fill(ctx, rows, meanDraws, streamsOf, func(i int, q *question, drawn cloud.Cloud) {
		fillGaps(imputed.At(i), q.best(rows.At(i), drawn))
	})
}

func (m *Model) mean(rows cloud.Cloud) []float64 {
	mean, angles := rows.Mean(), make([]float64, rows.Len())
	for column, extent := range m.layout.Extents {
		if !extent.Periodic {
			continue
		}
		radians := 2 * math.Pi / (extent.High - extent.Low)
		for i := range angles {
			angles[i] = radians * rows.At(i)[column]
		}
		mean[column] = extent.Write(stat.CircularMean(angles, nil) / radians)
	}
	return mean
}
