package masked

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
)

// A value lies in a valley if it is less likely than valleyDepth times a peak on each side of it.
// Two equal normal modes have such a valley from about 4 standard deviations apart.
const valleyDepth = 0.25

// Impute returns the rows with the best single value in each gap, given the known cells.
// Where those values would together lie between modes, the row takes one mode.
func (m Model) Impute(ctx context.Context, rows cloud.Cloud) (cloud.Cloud, error) {
	filled := rows.Clone()
	return filled, m.inBlocks(ctx, rows.Len(), blockRows, func(b *block, from int) error {
		return b.impute(filled.Slice(from, from+len(b.states)))
	})
}

func (b *block) impute(rows cloud.Cloud) error {
	var gapped []int
	for i := range b.states {
		b.revealRow(i, rows.At(i))
		if floats.HasNaN(rows.At(i)) {
			gapped = append(gapped, i)
		}
	}
	if gapped == nil {
		return nil
	}
	gaps, hasModes := make([]int, rows.Len()), make([]bool, rows.Len())
	err := b.predict(gapped, func(i int, lawOf func(int) law) {
		for column, value := range rows.At(i) {
			if math.IsNaN(value) {
				best, isOneOfMany := lawOf(column).best()
				rows.At(i)[column], gaps[i], hasModes[i] = best, gaps[i]+1, hasModes[i] || isOneOfMany
			}
		}
	})
	if err != nil {
		return err
	}
	// Each gap sees the earlier ones, so that all take the same mode, and a hollow that no one column shows is found.
	return b.unmask(b.Order, func(i, _ int) bool { return gaps[i] > 1 }, func(i, column int, l law) float64 {
		hasModes[i] = hasModes[i] || l.sideOfValley(rows.At(i)[column]) != nil
		if hasModes[i] {
			rows.At(i)[column], _ = l.best()
		}
		return rows.At(i)[column]
	})
}

// best is the likeliest label, or a number's mean. A mean in a valley gives way to that of the likelier side.
func (l law) best() (value float64, isOneOfMany bool) {
	if l.isLabel() {
		return float64(floats.MaxIdx(l.weights)), false
	}
	mean := l.mean()
	l.weights = l.sideOfValley(mean)
	if l.weights == nil {
		return mean, false
	}
	value, _ = l.best()
	return value, true
}

// sideOfValley gives the weights of the components on the likelier side of a value, or nil if that lies in no valley.
func (l law) sideOfValley(value float64) []float64 {
	if l.isLabel() {
		return nil
	}
	marginal, quartile := l.frames[0], logit(0.75)
	var window float64
	for k, weight := range l.weights {
		window += weight * (l.at(k, quartile) - l.at(k, -quartile)) / 2
	}
	chanceNear := func(place float64) float64 {
		var chances [Components]float64
		return l.chances(chances[:], schema.Condition{Low: place - window, High: place + window})
	}
	value = marginal.unwrap(value)
	var sides [2][Components]float64
	var peaks [2]float64
	for k, weight := range l.weights {
		median, side := l.at(k, 0), 0
		offset := median - value
		if marginal.Turn > 0 {
			offset = math.Remainder(offset, marginal.Turn)
		}
		if offset > 0 {
			side = 1
		}
		if weight > 0 {
			sides[side][k], peaks[side] = weight, max(peaks[side], chanceNear(median))
		}
	}
	if !(chanceNear(value) < valleyDepth*min(peaks[0], peaks[1])) {
		return nil
	}
	likelier := sides[0][:]
	if floats.Sum(sides[1][:]) > floats.Sum(likelier) {
		likelier = sides[1][:]
	}
	floats.Scale(1/floats.Sum(likelier), likelier)
	return likelier
}
