package masked

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/maphash"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/parallel"
)

// A Model is an encoding and its network. In its rows, NaN is a gap, and an angle may lie in any turn.
type Model struct {
	*Encoding
	// Network writes a row of outputs for each row of features. Several goroutines call it at once.
	Network func(outputs, features cloud.Cloud) error
}

// blockRows is the number of rows that one core takes through the network together.
const blockRows = 256

// A block is some rows on their way to being known.
type block struct {
	Model
	ctx               context.Context
	states            []state
	features, outputs cloud.Cloud
	regression        regression
	// The rest is scratch space.
	weights []float64
	bytes   []byte
	seed    maphash.Seed
	seen    map[uint64]int
}

func (m Model) newBlock(ctx context.Context, n int) *block {
	return &block{
		Model: m, ctx: ctx, states: m.newStates(n), features: cloud.New(n, m.Features()), outputs: cloud.New(n, m.Outputs()),
		weights: make([]float64, Components+len(m.Frequencies)), seed: maphash.MakeSeed(), seen: make(map[uint64]int, n),
	}
}

// inBlocks hands over n rows, a block at a time, on all cores.
func (m Model) inBlocks(ctx context.Context, n, size int, work func(b *block, first int) error) error {
	failures := make([]error, parallel.Workers())
	err := parallel.For(ctx, n, size, func(worker, from, to int) {
		if failures[worker] == nil {
			failures[worker] = work(m.newBlock(ctx, to-from), from)
		}
	})
	if err != nil {
		return err
	}
	return errors.Join(failures...)
}

func (b *block) revealRow(i int, row []float64) {
	for column, value := range row {
		b.reveal(&b.states[i], column, value)
	}
}

// predict calls the network on the listed rows, and hands over a way to each one's laws. A law lasts until the next is asked for.
func (b *block) predict(rows []int, use func(i int, lawOf func(column int) law)) error {
	if err := b.ctx.Err(); err != nil {
		return err
	}
	distinct, places := b.distinct(rows)
	features, outputs := b.features.Head(len(distinct)), b.outputs.Head(len(distinct))
	for k, i := range distinct {
		b.regress(&b.states[i], b.Gaussian, &b.regression)
		copy(features.At(k), b.states[i].features)
	}
	if err := b.Network(outputs, features); err != nil {
		return err
	}
	if sum := floats.Sum(outputs.Coords); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return errors.New("the network's answer is not finite")
	}
	var place int
	lawOf := func(column int) law { return b.lawOf(&b.states[distinct[place]], column, outputs.At(place), b.weights) }
	for k, i := range rows {
		place = places[k]
		use(i, lawOf)
	}
	return nil
}

// distinct lists one of each set of equal rows, and gives each row's place in that list. Rows are
// alike while only their labels and given cells are known, which saves a third of a typical table's calls.
func (b *block) distinct(rows []int) (distinct, places []int) {
	places = make([]int, len(rows))
	clear(b.seen)
	for k, i := range rows {
		b.bytes, _ = binary.Append(b.bytes[:0], binary.NativeEndian, b.states[i].row)
		hash := maphash.Bytes(b.seed, b.bytes)
		place, seen := b.seen[hash]
		if !seen {
			place, distinct = len(distinct), append(distinct, i)
			b.seen[hash] = place
		}
		places[k] = place
	}
	return distinct, places
}

// unmask reveals, one call at a time, the first column of order that is hidden in each row and wanted.
// settle gives its value.
func (b *block) unmask(order []int, wanted func(i, column int) bool, settle func(i, column int, l law) float64) error {
	next := func(i int) int {
		return slices.IndexFunc(order, func(column int) bool { return math.IsNaN(b.states[i].row[column]) && wanted(i, column) })
	}
	rows := firstIndices(len(b.states))
	for {
		if rows = slices.DeleteFunc(rows, func(i int) bool { return next(i) < 0 }); len(rows) == 0 {
			return nil
		}
		err := b.predict(rows, func(i int, lawOf func(int) law) {
			s, column := &b.states[i], order[next(i)]
			b.reveal(s, column, settle(i, column, lawOf(column)))
		})
		if err != nil {
			return err
		}
	}
}

func everyCell(_, _ int) bool { return true }

// complete draws every hidden cell, and writes the rows.
func (b *block) complete(dst cloud.Cloud, streams []*rand.Rand) error {
	err := b.unmask(b.Order, everyCell, func(i, _ int, l law) float64 { return l.draw(streams[i]) })
	for i := range b.states {
		copy(dst.At(i), b.states[i].row)
	}
	return err
}

// Complete returns so many copies of each row, with the gaps drawn. Row i counts as number first + i.
func (m Model) Complete(ctx context.Context, rows cloud.Cloud, draws int, seed uint64, first int) (cloud.Cloud, error) {
	drawn := cloud.New(rows.Len()*draws, rows.Dim)
	return drawn, m.inBlocks(ctx, drawn.Len(), blockRows, func(b *block, from int) error {
		for i := range b.states {
			b.revealRow(i, rows.At((from+i)/draws))
		}
		return b.complete(drawn.Slice(from, from+len(b.states)), diffusion.Streams(seed, first*draws+from, len(b.states)))
	})
}

// LogConditional is the log-density of each row's other cells, given those in the listed columns.
func (m Model) LogConditional(ctx context.Context, rows cloud.Cloud, given []int) ([]float64, error) {
	logDensity := make([]float64, rows.Len())
	return logDensity, m.inBlocks(ctx, rows.Len(), blockRows, func(b *block, from int) error {
		for i := range b.states {
			for _, column := range given {
				b.reveal(&b.states[i], column, rows.At(from + i)[column])
			}
		}
		hasValue := func(i, column int) bool { return !math.IsNaN(rows.At(from + i)[column]) }
		return b.unmask(b.Order, hasValue, func(i, column int, l law) float64 {
			value := rows.At(from + i)[column]
			logDensity[from+i] += l.logDensity(value)
			return value
		})
	})
}
