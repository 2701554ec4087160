package table

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
)

// closed ends an open range of angles where the column's way of writing them does.
func (m *model) closed(c schema.Condition) schema.Condition {
	k := slices.Index(m.own.BodyColumns, c.Column)
	if m.layout == nil || k < 0 || !m.layout.Extents[k].Periodic {
		return c
	}
	if math.IsInf(c.Low, -1) {
		c.Low = m.layout.Extents[k].Low
	}
	if math.IsInf(c.High, 1) {
		c.High = m.layout.Extents[k].High
	}
	return c
}

// settled moves each sample onto a curved body's space, by the cells that are under no condition.
func (m *model) settled(sample draw, conditions []schema.Condition) draw {
	isOpen := func(_, column int) bool {
		isGiven := slices.ContainsFunc(conditions, func(c schema.Condition) bool { return c.Column == column })
		return !isGiven || m.own.Types[column].Turn > 0
	}
	return func(ctx context.Context, seed uint64, first, n int) (cloud.Cloud, error) {
		rows, err := sample(ctx, seed, first, n)
		if err == nil {
			m.settle(rows, isOpen)
		}
		return rows, err
	}
}

// settle moves rows that the masked network drew onto a curved body's space, by their open cells.
func (m *model) settle(rows cloud.Cloud, isOpen func(i, column int) bool) {
	if m.layout == nil {
		return
	}
	cells, point := make([]float64, len(m.own.BodyColumns)), make([]float64, m.layout.Space.Width())
	for i, row := range rows.Rows() {
		for k, column := range m.own.BodyColumns {
			cells[k] = row[column]
		}
		onto(m.layout, cells, point, func(k int) bool { return isOpen(i, m.own.BodyColumns[k]) })
		for k, column := range m.own.BodyColumns {
			row[column] = cells[k]
		}
	}
}

// onto changes the open cells so that they write a point of the space, where the others allow one. point is scratch space.
func onto(layout *space.Layout, cells, point []float64, isOpen func(k int) bool) {
	for k, extent := range layout.Extents {
		if isOpen(k) {
			cells[k] = min(max(extent.Write(cells[k]), extent.Low), extent.High)
		}
	}
	for _, span := range layout.Spans {
		if span.Matrix {
			span.SettleMatrix(cells, isOpen)
		}
		loose := span.Loose(isOpen)
		if loose == nil {
			continue
		}
		moved := slices.Clone(cells)
		span.Settle(moved, loose)
		if !floats.HasNaN(moved) {
			copy(cells, moved)
		}
	}
	// What is still amiss lies just outside a ball, whose rim is no part of it.
	const mostTries, shrink = 100, 0.995
	for try := 0; try < mostTries && layout.Read(point, cells) != nil; try++ {
		for _, span := range layout.Spans {
			for k := span.From; k < span.To && span.InBall(); k++ {
				if isOpen(k) {
					cells[k] *= shrink
				}
			}
		}
	}
}
