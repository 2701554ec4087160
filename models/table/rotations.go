package table

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
)

// The network of cells learns each quaternion as the body writes it, with w ≥ 0, and is asked only about such rows.

// A quaternion lists its columns of the table, w first.
type quaternion []int

func quaternionsOf(layout *space.Layout, bodyColumns []int) (all []quaternion) {
	for k := 0; layout != nil && k < len(layout.Spans); k++ {
		if span := layout.Spans[k]; span.Signed {
			columns := bodyColumns[span.From:span.To]
			all = append(all, slices.Concat(columns[span.Scalar()-span.From:], columns[:span.Scalar()-span.From]))
		}
	}
	return all
}

func (q quaternion) turn(row []float64) {
	for _, column := range q {
		row[column] = 0 - row[column] // a plain minus would make 0 into −0
	}
}

// isTurned goes by w or, where that is 0, by the next part that is not.
func (q quaternion) isTurned(row []float64) bool {
	first := slices.IndexFunc(q, func(column int) bool { return row[column] != 0 })
	return first >= 0 && row[q[first]] < 0
}

// WithUsualSigns returns the rows with w ≥ 0 in each quaternion of a body, which has those columns and that layout.
func WithUsualSigns(rows cloud.Cloud, layout *space.Layout, bodyColumns []int) cloud.Cloud {
	for _, q := range quaternionsOf(layout, bodyColumns) {
		rows = rows.Clone()
		for _, row := range rows.Rows() {
			if q.isTurned(row) {
				q.turn(row)
			}
		}
	}
	return rows
}

// AsWritten implements models.Composite.
func (m *model) AsWritten(rows cloud.Cloud) cloud.Cloud {
	return WithUsualSigns(rows, m.layout, m.own.BodyColumns)
}

// asLearned is AsWritten, and gives a quaternion whose w is a gap the sign that makes its row likelier.
func (m *model) asLearned(ctx context.Context, rows cloud.Cloud) (cloud.Cloud, error) {
	cells, err := m.masked()
	if err != nil {
		return rows, err
	}
	rows = m.AsWritten(rows)
	for _, q := range quaternionsOf(m.layout, m.own.BodyColumns) {
		var doubtful []int
		for i, row := range rows.Rows() {
			if math.IsNaN(row[q[0]]) {
				doubtful = append(doubtful, i)
			}
		}
		if doubtful == nil {
			continue
		}
		both := rows.Pick(slices.Concat(doubtful, doubtful))
		for k := range doubtful {
			q.turn(both.At(len(doubtful) + k))
		}
		logDensity, err := cells.LogConditional(ctx, both, nil)
		if err != nil {
			return rows, err
		}
		for k, i := range doubtful {
			if logDensity[len(doubtful)+k] > logDensity[k] {
				q.turn(rows.At(i))
			}
		}
	}
	return rows, nil
}

// restoreSigns gives the quaternions of filled rows, so many for each of the rows, the signs that those had.
func (m *model) restoreSigns(filled, rows cloud.Cloud, each int) {
	for _, q := range quaternionsOf(m.layout, m.own.BodyColumns) {
		for k, row := range filled.Rows() {
			isOpposite := func(column int) bool { return row[column]*rows.At(k / each)[column] < 0 }
			if slices.ContainsFunc(q, isOpposite) {
				q.turn(row)
			}
		}
	}
}

// mirror turns the conditions on each quaternion whose w must be negative, and lists those quaternions.
func (m *model) mirror(conditions []schema.Condition) (mirrored []schema.Condition, turned []quaternion) {
	mirrored = slices.Clone(conditions)
	for _, q := range quaternionsOf(m.layout, m.own.BodyColumns) {
		if !slices.ContainsFunc(conditions, func(c schema.Condition) bool { return c.Column == q[0] && c.Low < 0 && c.High <= 0 }) {
			continue
		}
		turned = append(turned, q)
		for i, c := range conditions {
			if slices.Contains(q, c.Column) {
				mirrored[i].Low, mirrored[i].High = -c.High, -c.Low
			}
		}
	}
	return mirrored, turned
}

// turning gives the samples' quaternions the other sign.
func turning(sample draw, turned []quaternion) draw {
	return func(ctx context.Context, seed uint64, first, n int) (cloud.Cloud, error) {
		rows, err := sample(ctx, seed, first, n)
		for _, q := range turned {
			for _, row := range rows.Rows() {
				q.turn(row)
			}
		}
		return rows, err
	}
}

// centreQuaternions fills each quaternion that is all gaps in the rows with the mean of some draws, brought to one sign.
// The cells' own means would cancel round a half turn, where w ≥ 0 splits a cluster in two.
func (m *model) centreQuaternions(ctx context.Context, filled, rows cloud.Cloud) error {
	const draws = 64
	for _, q := range quaternionsOf(m.layout, m.own.BodyColumns) {
		for i, row := range rows.Rows() {
			if slices.ContainsFunc(q, func(column int) bool { return !math.IsNaN(row[column]) }) {
				continue
			}
			drawn, err := m.Complete(ctx, rows.Slice(i, i+1), draws, 0, 0)
			if err != nil {
				return err
			}
			own, _ := BodyRows(drawn, q)
			for k, part := range space.MeanQuaternion(own) {
				filled.At(i)[q[k]] = part
			}
			if q.isTurned(filled.At(i)) {
				q.turn(filled.At(i))
			}
		}
	}
	return nil
}
