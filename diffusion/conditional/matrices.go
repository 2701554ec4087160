package conditional

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
)

// The nine cells of a rotation matrix obey six equations, so no Gaussian in them will do. A model with matrices
// passes each question on to its inner model, whose rows have quaternions in their place.

var (
	// ErrPartOfMatrix says that conditions give values to some cells of a rotation matrix, and not to all.
	ErrPartOfMatrix = errors.New("a rotation matrix takes values for all nine cells, or ranges for any")
	// ErrRareMatrix says that ranges of a matrix's cells hold too few rows to be met by rejection.
	ErrRareMatrix = errors.New("ranges of a rotation matrix's cells must hold one row in 1,000; widen them")
)

const (
	// matrixCandidates rows of the mixture are searched for the one nearest to the known cells of a matrix.
	matrixCandidates = 256
	// Ranges of a matrix's cells are met by rejection, if so many of matrixTrials rows meet them.
	matrixTrials, leastMatrixHits = 4096, 4
)

// toInner writes a row as the inner model does. A matrix with a gap becomes four gaps, and is listed by its span's number.
func (m *Model) toInner(dst, row []float64) (partial []int, _ error) {
	for k, span := range m.layout.Spans {
		own := m.inner.layout.Spans[k].Of(dst)
		switch {
		case !span.Matrix:
			copy(own, span.Of(row))
		case floats.HasNaN(span.Of(row)):
			copy(own, slices.Repeat([]float64{math.NaN()}, len(own)))
			if cellsOf(span.Of(row)) != nil {
				partial = append(partial, k)
			}
		default:
			if err := span.ReadMatrix(own, row); err != nil {
				return nil, err
			}
		}
	}
	return partial, nil
}

// fromInner writes the inner model's rows as the model's own.
func (m *Model) fromInner(inner cloud.Cloud) cloud.Cloud {
	rows := cloud.New(inner.Len(), len(m.layout.Extents))
	for i, row := range rows.Rows() {
		for k, span := range m.layout.Spans {
			own := m.inner.layout.Spans[k].Of(inner.At(i))
			if span.Matrix {
				span.WriteMatrix(row, own)
			} else {
				copy(span.Of(row), own)
			}
		}
	}
	return rows
}

// innerRows writes rows as the inner model does, and draws the rest of each matrix that has some gaps.
// Without streamOf, such a matrix is an error.
func (m *Model) innerRows(ctx context.Context, rows cloud.Cloud, streamOf func(i int) *rand.Rand) (cloud.Cloud, error) {
	if err := m.checkColumns(rows); err != nil {
		return cloud.Cloud{}, err
	}
	inner, partial := cloud.New(rows.Len(), len(m.inner.layout.Extents)), make([][]int, rows.Len())
	for i, row := range rows.Rows() {
		var err error
		partial[i], err = m.toInner(inner.At(i), row)
		if err == nil && partial[i] != nil && streamOf == nil {
			err = errors.New("a rotation matrix is scored or given whole; name all nine of its cells, or none")
		}
		if err != nil {
			return inner, &space.RowError{Row: i, Problem: err.Error()}
		}
	}
	d := m.inner.newDrawer()
	return inner, m.inner.eachPattern(inner, 1, func(numbers []int, questions []question) error {
		i := numbers[0]
		if partial[i] == nil {
			return ctx.Err()
		}
		stream := streamOf(i)
		w := d.weigh(questions[0].propose(), matrixCandidates, stream)
		candidates := w.rows.Pick(newLottery(w.logWeights).spread(matrixCandidates)).Rows()
		for _, k := range partial[i] {
			if !m.fitMatrix(inner.At(i), rows.At(i), k, candidates, stream) {
				return &space.RowError{Row: i, Problem: "no rotation matrix has its cells; correct them, or make them gaps"}
			}
		}
		return ctx.Err()
	})
}

// fitMatrix moves onto the known cells of a matrix the candidate that is nearest to them, or failing that any rotation.
func (m *Model) fitMatrix(inner, row []float64, k int, candidates [][]float64, random *rand.Rand) bool {
	const starts = 16
	span, short := m.layout.Spans[k], m.inner.layout.Spans[k]
	misses := make([]float64, len(candidates))
	for j, candidate := range candidates {
		misses[j] = span.MatrixMiss(short.Of(candidate), row)
	}
	q := short.Of(inner)
	copy(q, short.Of(candidates[floats.MinIdx(misses)]))
	for range starts {
		if span.FitMatrix(q, row) {
			return true
		}
		m.standard.Parts()[k].Alone().SamplePrior(q, 1, random)
	}
	return false
}

// fillMatrices fills the rows' gaps, in place, by a function that fills those of the inner model's rows.
func (m *Model) fillMatrices(
	ctx context.Context, rows cloud.Cloud, streamOf func(i int) *rand.Rand, fill func(inner cloud.Cloud) (cloud.Cloud, error),
) error {
	inner, err := m.innerRows(ctx, rows, streamOf)
	if err != nil {
		return err
	}
	inner, err = fill(inner)
	if err != nil {
		return err
	}
	for i, row := range m.fromInner(inner).Rows() {
		fillGaps(rows.At(i), row)
	}
	return nil
}

func (m *Model) imputeMatrices(ctx context.Context, rows cloud.Cloud) error {
	streamOf := func(int) *rand.Rand { return diffusion.Stream(0, -1) }
	return m.fillMatrices(ctx, rows, streamOf, func(inner cloud.Cloud) (cloud.Cloud, error) { return m.inner.Impute(ctx, inner) })
}

// completeMatrices takes so many copies of each row, as Complete returns them.
func (m *Model) completeMatrices(ctx context.Context, copies cloud.Cloud, draws int, seed uint64, first int) error {
	seedOf := func(k int) uint64 { return diffusion.Stream(seed, first+k/draws).Uint64() }
	streamOf := func(k int) *rand.Rand { return diffusion.Stream(seedOf(k), -1-k%draws) }
	err := m.fillMatrices(ctx, copies, streamOf, func(inner cloud.Cloud) (cloud.Cloud, error) {
		streamsOf := func(k int) []*rand.Rand { return diffusion.Streams(seedOf(k), k%draws, 1) }
		use := func(k int, _ *question, drawn cloud.Cloud) { fillGaps(inner.At(k), drawn.At(0)) }
		return inner, m.inner.fill(ctx, inner, 1, streamsOf, use)
	})
	if failure, ok := errors.AsType[*space.RowError](err); ok {
		failure.Row /= draws
	}
	return err
}

func (m *Model) logConditionalOfMatrices(ctx context.Context, rows, known cloud.Cloud) ([]float64, error) {
	rows, err := m.innerRows(ctx, rows, nil)
	if err != nil {
		return nil, err
	}
	known, err = m.innerRows(ctx, known, nil)
	if err != nil {
		return nil, err
	}
	return m.inner.logRatio(ctx, rows, known)
}

// innerConditions sorts conditions into the inner model's, and the ranges of matrices' cells.
// values has the value of each column that has one.
func (m *Model) innerConditions(conditions []schema.Condition) (inner, ranges []schema.Condition, values []float64, _ error) {
	values = slices.Repeat([]float64{math.NaN()}, len(m.layout.Extents))
	for _, c := range conditions {
		k := slices.IndexFunc(m.layout.Spans, func(s space.Span) bool { return c.Column < s.To })
		switch {
		case !m.layout.Spans[k].Matrix:
			c.Column += m.inner.layout.Spans[k].From - m.layout.Spans[k].From
			inner = append(inner, c)
		case c.Low == c.High:
			values[c.Column] = c.Low
		default:
			ranges = append(ranges, c)
		}
	}
	row := make([]float64, len(m.inner.layout.Extents))
	partial, err := m.toInner(row, values)
	if err != nil {
		return nil, nil, nil, ErrImpossible
	}
	if partial != nil {
		return nil, nil, nil, ErrPartOfMatrix
	}
	return append(inner, cellsOf(row)...), ranges, values, nil
}

func (m *Model) givenMatrices(ctx context.Context, conditions []schema.Condition) (*Given, error) {
	own, ranges, values, err := m.innerConditions(conditions)
	if err != nil {
		return nil, err
	}
	inner, err := m.inner.Given(ctx, own)
	if err != nil {
		return nil, err
	}
	given := &Given{Calls: inner.Calls, Sample: func(ctx context.Context, seed uint64, first, n int) (cloud.Cloud, error) {
		drawn, err := inner.Sample(ctx, seed, first, n)
		rows := cloud.Cloud{Dim: len(values), Coords: slices.Repeat(values, drawn.Len())}
		for i, row := range m.fromInner(drawn).Rows() {
			fillGaps(rows.At(i), row)
		}
		return rows, err
	}}
	if ranges == nil {
		return given, nil
	}
	trial, err := given.Sample(ctx, 0, 0, matrixTrials)
	if err != nil {
		return nil, err
	}
	meets := m.Test(ranges)
	hits := len(slices.DeleteFunc(trial.Rows(), func(row []float64) bool { return !meets(row) }))
	if hits < leastMatrixHits {
		return nil, ErrRareMatrix
	}
	chance := float64(hits) / matrixTrials
	return &Given{Calls: given.Calls / chance, Sample: Reject(given.Sample, meets, chance)}, nil
}
